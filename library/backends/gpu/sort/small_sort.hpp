// A stable sort of few entries in two launches, since at that size launches take most of the time.
//
// The first sorts each tile on the chip. In the second, each entry searches all other tiles for how many entries come
// before it. That is quadratic in the number of tiles, and indifferent to the matrix's shape.
#pragma once

#include "backends/context.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

/// Entries with their rows as indices, as offsets, or in a target neither.
struct sortable_entries {
    coo_view entries;
    index_array offsets;

    static sortable_entries of(const csr_view& a) { return {entries_of(a), a.offsets}; }
};

/// Whether it takes so many entries, if it has to write so many offsets too.
bool is_small_sort(int64_t rows, int64_t columns, int64_t entries, int64_t offsets = 0);

/// Enough for any small sort of up to so many entries.
std::size_t small_sort_bytes(int64_t rows, int64_t columns, int64_t entries, value_type type);

/// By row, then by column. All of `a` is read before any of `sorted` is written, so the two may share arrays.
void small_sort(context& ctx, const sortable_entries& a, const sortable_entries& sorted, void* buffer);

/// Writes all of `t`.
void small_transpose(context& ctx, const csr_view& a, const csr_view& t, void* buffer);

} // namespace sprocket::detail
