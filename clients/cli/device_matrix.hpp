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

/// Fails with the library's sentence.
void check(sprocket_status status);

class device_matrix {
public:
    /// `a` as it is, which must have values.
    static device_matrix upload(const files::matrix& a);

    /// Dense `a` on `owner`. The CPU works on `a` itself, which must outlive the result.
    static device_matrix borrow(const device& owner, const files::matrix& a);

    /// The matrix that `a` stands for, sorted and with its `duplicates` merged. It is CSR, or COO if an offset for each
    /// row would outweigh the entries. Fails if a sum of integers overflows.
    static device_matrix canonical(files::matrix a, sprocket_assembly duplicates);

    /// The result of `rule`, in the format, shape and blocks of `layout`, with values of `type`.
    device_matrix convert(sprocket_rule rule, const files::matrix& layout, sprocket_value_type type) const;

    /// The result of `rule`, which must not transpose, in this matrix's format.
    device_matrix filter(const sprocket_rule& rule) const { return convert(rule, layout_, view_.value_type); }

    /// The same with true in place of each value that is kept, even if that is zero.
    device_matrix mask(sprocket_rule rule) const;

    /// The values of dense `a` as `type`. Zeros keep their signs.
    static files::array cast(const device& owner, const files::matrix& a, sprocket_value_type type);

    /// Zeroes the elements of dense `a` that `rule` drops. On the CPU this takes no copy.
    static void prune_in_place(const device& owner, files::matrix& a, sprocket_rule rule);

    const device& owner() const { return device_; }
    const sprocket_matrix& view() const { return view_; }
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
    std::unique_ptr<sprocket_plan, void (*)(sprocket_plan*)> plan(sprocket_rule rule,
                                                                  const sprocket_matrix& target) const;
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
