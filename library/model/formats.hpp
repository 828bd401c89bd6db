// The table of formats, and what can be known of a matrix's indices.
#pragma once

#include "model/table.hpp"

#include <sprocket/sprocket.h>

namespace sprocket::detail {

/// Each includes those before it.
enum class form : int32_t {
    unknown,   ///< as the finding of an inspection: damaged
    in_range,  ///< offsets rise from the base to the entries, and indices lie inside the matrix
    grouped,   ///< rows ascend, as they do wherever there are offsets
    sorted,    ///< so do the columns of each row
    canonical, ///< no position occurs twice
};

constexpr const char* name_of(form known)
{
    switch (known) {
    case form::unknown: return "unchecked";
    case form::in_range: return "unordered";
    case form::grouped: return "grouped by row";
    case form::sorted: return "sorted";
    case form::canonical: return "canonical";
    }
    return nullptr;
}

/// How entries lie in memory. A format is one of these, of the matrix or of its transpose.
enum class structure { dense, compressed, coordinates, blocks, slices, packed_2_4, blocked_ell };

struct structure_traits {
    const char* name = nullptr;
    bool has_offsets = false;
    bool has_order = false;       ///< row-major or column-major
    form takes = form::canonical; ///< what entries must be to be stored this way
    /// What the entries are if the indices are sorted, with duplicates. The cells of two blocks at one place are not.
    form if_sorted = form::sorted;
};

constexpr structure_traits traits_of(structure kind)
{
    switch (kind) {
    case structure::dense: return {"dense", false, true, form::canonical};
    case structure::compressed: return {"CSR", true, false, form::grouped};
    case structure::coordinates: return {"COO", false, false, form::grouped};
    case structure::blocks: return {"BSR", true, true, form::canonical, form::grouped};
    case structure::slices: return {"Sliced-ELL", true, false, form::grouped};
    case structure::packed_2_4: return {"packed 2:4"};
    case structure::blocked_ell: return {"Blocked-ELL"};
    }
    return {};
}

struct format_traits {
    const char* name = nullptr;
    structure kind = structure::dense;
    bool is_transposed = false;
};

constexpr format_traits traits_of(sprocket_format format)
{
    switch (format) {
    case SPROCKET_DENSE: return {"dense", structure::dense};
    case SPROCKET_CSR: return {"CSR", structure::compressed};
    case SPROCKET_CSC: return {"CSC", structure::compressed, true};
    case SPROCKET_COO: return {"COO", structure::coordinates};
    case SPROCKET_BSR: return {"BSR", structure::blocks};
    case SPROCKET_SLICED_ELL: return {"Sliced-ELL", structure::slices};
    case SPROCKET_PACKED_2_4: return {"packed 2:4", structure::packed_2_4};
    case SPROCKET_BLOCKED_ELL: return {"Blocked-ELL", structure::blocked_ell};
    }
    return {};
}

constexpr sprocket_format last_format =
    last_row(SPROCKET_DENSE, +[](sprocket_format format) { return traits_of(format).name; });

} // namespace sprocket::detail
