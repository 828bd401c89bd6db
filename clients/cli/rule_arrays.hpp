// The scores, scales and mask of a rule: from their files to the device.
#pragma once

#include "cli/device.hpp"
#include "common/files/matrix.hpp"

#include <optional>
#include <string>
#include <vector>

namespace clients::cli {

/// As the library takes them for one matrix. One that is not given has the type SPROCKET_PATTERN.
struct rule_arrays {
    files::array scores; ///< Laid out as the matrix's values.
    files::array mask;   ///< Likewise, of bools.
    files::array row_scale;
    files::array column_scale; ///< Of the same type as `row_scale`.
};

struct rule_paths {
    std::optional<std::string> scores;
    std::optional<std::string> mask;
    std::optional<std::string> row_scale;
    std::optional<std::string> column_scale;

    bool has_scale() const { return row_scale || column_scale; }
    bool any() const { return scores || mask || has_scale(); }

    /// Refuses a kind of file that cannot serve.
    void check_kinds(bool whole_model) const;

    /// For `a`, which is dense or else sorted by row and without duplicates. The files may have any format, and an
    /// element that one does not store is 0. From a .safetensors file it takes the `tensor` of that name.
    rule_arrays read(const files::matrix& a, const std::optional<std::string>& tensor) const;
};

/// A rule that points at its arrays on a device. On the CPU those are the originals, which must outlive it.
class device_rule {
public:
    device_rule(const device& owner, const sprocket_rule& rule, const rule_arrays& arrays);

    sprocket_rule native;

private:
    std::vector<std::shared_ptr<void>> memory_;
};

/// Whether a float holds every value of `type`.
inline bool fits_float32(sprocket_value_type type)
{
    return files::size_of(type) <= 2 || type == SPROCKET_FLOAT32;
}

} // namespace clients::cli
