// Matrices on the device, and the library's work on them.
#pragma once

#include "cli/device.hpp"
#include "common/files/matrix.hpp"

#include <sprocket/sprocket.h>

#include <memory>
#include <string>

namespace clients::cli {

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
    struct device_bytes {
        std::shared_ptr<void> memory;
        std::size_t size = 0;
    };

    /// Has no arrays yet.
    device_matrix(device owner, const files::matrix& layout, sprocket_value_type values, sprocket_value_type indices);

    void allocate(std::int64_t entries);
    bool is_canonical() const;
    files::array download_as(sprocket_value_type type, const device_bytes& from) const;

    device device_;
    files::matrix layout_; ///< Its arrays stay empty.
    sprocket_value_type index_type_;
    sprocket_matrix view_ = {};
    device_bytes offsets_;
    device_bytes row_indices_;
    device_bytes column_indices_;
    device_bytes values_;
};

} // namespace clients::cli
