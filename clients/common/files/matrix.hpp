// A matrix in host memory, in any format and of any type that a file can hold.
#pragma once

#include "common/files/array.hpp"

#include <array>
#include <cstdint>

namespace clients::files {

enum class format { dense, csr, csc, coo, bsr };

/// In the order of the enumeration, as SciPy and the command spell them.
constexpr std::array<const char*, 5> format_names = {"dense", "csr", "csc", "coo", "bsr"};

/// SciPy's format of diagonals, which is COO in memory.
constexpr const char* diagonals_name = "dia";

inline const char* name_of(format f)
{
    return format_names.at(static_cast<std::size_t>(f));
}

/// The arrays are those of a sprocket_matrix with base 0 and no gaps; offsets and indices have one type, which holds
/// the shape.
struct matrix {
    files::format format = format::coo;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    bool column_major = false; ///< Dense only; the blocks of BSR are row-major.
    std::int64_t block_rows = 1;
    std::int64_t block_columns = 1;
    array offsets = {};
    array row_indices = {};
    array column_indices = {};
    array values = {}; ///< Has a size even for a pattern.
    /// The format in the file, where that is none of ours and this is COO.
    const char* stored_as = nullptr;
    /// Whether SciPy is to load it as a sparse array, whose `*` works by element, or as a sparse matrix.
    bool is_scipy_array = false;

    bool is_diagonals() const { return stored_as != nullptr && std::string_view(stored_as) == diagonals_name; }

    /// Of COO: forgets the entries from `size` on.
    void truncate_entries(std::int64_t size)
    {
        for (array* part : {&row_indices, &column_indices, &values}) {
            part->truncate(size);
        }
    }
};

/// The narrower type that holds the shape and the number of values of `a`.
sprocket_value_type index_type_of(const matrix& a);

/// Fails unless the blocks of `a` tile it exactly. The library lets blocks overhang, but SciPy does not.
void require_whole_blocks(const matrix& a);

/// Fails if `a` holds integers and the duplicates of a position add up to more than their type can hold.
void require_sums_fit(const matrix& a);

/// Calls `visit(row, column, position in a.values)` for each stored entry, or each non-zero element if `a` is dense,
/// in the order of storage.
template <class Visit>
void for_each_entry(const matrix& a, const Visit& visit)
{
    if (a.format == format::coo) {
        for (std::int64_t i = 0; i < a.values.size(); ++i) {
            visit(a.row_indices.integer(i), a.column_indices.integer(i), i);
        }
        return;
    }
    if (a.format == format::dense) {
        for (std::int64_t i = 0; i < a.values.size(); ++i) {
            if (a.values.magnitude(i) != 0) {
                visit(a.column_major ? i % a.rows : i / a.columns, a.column_major ? i / a.rows : i % a.columns, i);
            }
        }
        return;
    }
    std::int64_t position = 0;
    for (std::int64_t line = 0; line + 1 < a.offsets.size(); ++line) {
        for (std::int64_t i = a.offsets.integer(line); i < a.offsets.integer(line + 1); ++i) {
            if (a.format == format::csc) {
                visit(a.row_indices.integer(i), line, i);
                continue;
            }
            // CSR is BSR with blocks of one element.
            for (std::int64_t row = 0; row < a.block_rows; ++row) {
                for (std::int64_t column = 0; column < a.block_columns; ++column) {
                    visit(line * a.block_rows + row, a.column_indices.integer(i) * a.block_columns + column,
                          position++);
                }
            }
        }
    }
}

} // namespace clients::files
