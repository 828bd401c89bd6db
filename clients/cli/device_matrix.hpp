// Matrices on the device, and the library's work on them.
#pragma once

#include "common/device.hpp"
#include "common/files/matrix.hpp"

#include <sprocket/sprocket.h>

#include <memory>
#include <string>

namespace clients::cli {

/// Fails if there is no device.
std::string device_name();

/// Fails unless the host can receive `bytes` of a matrix like `layout` from the device.
void require_host_memory(double bytes, const files::matrix& layout);

class device_matrix {
public:
    /// `a` as it is, which must have values.
    static device_matrix upload(const files::matrix& a);

    /// The matrix that `a` stands for, sorted and with its `duplicates` merged. It is CSR, or COO if an offset for each
    /// row would outweigh the entries. Fails if a sum of integers overflows.
    static device_matrix canonical(files::matrix a, sprocket_assembly duplicates);

    /// The result of `rule`, in the format, shape and blocks of `layout`.
    device_matrix convert(sprocket_rule rule, const files::matrix& layout) const;

    /// The result of `rule`, which must not transpose, in this matrix's format.
    device_matrix filter(const sprocket_rule& rule) const { return convert(rule, layout_); }

    const files::matrix& layout() const { return layout_; }
    std::int64_t entries() const { return view_.entries; }
    files::array download_values() const;
    files::matrix download() const;

private:
    using context = std::shared_ptr<sprocket_context>;

    /// Has no arrays yet.
    device_matrix(context owner, const files::matrix& layout, sprocket_value_type values, sprocket_value_type indices);

    void allocate(std::int64_t entries);
    bool is_canonical() const;

    context context_;
    files::matrix layout_; ///< Its arrays stay empty.
    sprocket_value_type index_type_;
    sprocket_matrix view_ = {};
    device_array<char> offsets_;
    device_array<char> row_indices_;
    device_array<char> column_indices_;
    device_array<char> values_;
};

} // namespace clients::cli
