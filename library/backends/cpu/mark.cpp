// Every selection sets the bits of a mask. Bit i of a dense matrix's is element i, row by row.
#include "backends/cpu/elements.hpp"
#include "backends/cpu/mask.hpp"
#include "backends/cpu/steps.hpp"
#include "model/dispatch.hpp"
#include "model/numbers.hpp"

#include <algorithm>
#include <functional>

namespace sprocket::detail::cpu {

namespace {

/// Marks where keeps(value).
template <class Word, class Test>
void mark_values(team crew, elements values, range among, bit_mask mask, Test keeps)
{
    crew.split(among, [=](range share) {
        values.for_each_block<Word>(share, [&](int64_t first, int count, const Word* block) {
            mask.mark({first, first + count}, [=](int64_t i) { return keeps(block[i - first]); });
        });
    });
}

/// The rows of a column-major matrix that are read together, so that each read is a long run of memory.
constexpr int panel_height = 256;

bool runs_down_columns(const matrix_view& a)
{
    return a.is_dense() && a.column_major && a.rows >= 16 && a.columns > 1;
}

/// Tests a tile by columns, and marks it by rows.
template <class Word>
void mark_across(team crew, const dense_view& a, keep_test<Word> keeps, bit_mask mask)
{
    constexpr int width = 64;
    const int64_t tiles_across = divide_up(a.columns, width);
    const auto mark_tile = [=](int64_t tile) {
        const int64_t top = tile / tiles_across * panel_height;
        const int64_t left = tile % tiles_across * width;
        const int rows = count_before(a.rows, top, panel_height);
        const int columns = count_before(a.columns, left, width);
        bool kept[width][panel_height];
        for (int c = 0; c < columns; ++c) {
            const Word* const run = static_cast<const Word*>(a.values.data) + a.position(top, left + c);
            std::transform(run, run + rows, kept[c], keeps);
        }
        for (int r = 0; r < rows; ++r) {
            const int64_t first = (top + r) * a.columns + left;
            mask.mark({first, first + columns}, [&](int64_t i) { return kept[i - first][r]; });
        }
    };
    crew.for_each(divide_up(a.rows, panel_height) * tiles_across, mark_tile,
                  lesser<int64_t>(a.rows, panel_height) * width);
}

template <class Word>
void count_across(team crew, const dense_view& a, keep_test<Word> keeps, index_array counts)
{
    const auto count_panel = [=](int64_t panel) {
        const int64_t top = panel * panel_height;
        const int rows = count_before(a.rows, top, panel_height);
        int64_t kept[panel_height] = {};
        for (int64_t column = 0; column < a.columns; ++column) {
            const Word* const run = static_cast<const Word*>(a.values.data) + a.position(top, column);
            for (int r = 0; r < rows; ++r) {
                kept[r] += keeps(run[r]) ? 1 : 0;
            }
        }
        copy_indices(team(), index_array(kept), counts.from(top), rows);
    };
    crew.for_each(divide_up(a.rows, panel_height), count_panel, panel_height * a.columns);
}

void mark_keys(team crew, const matrix_view& a, key_range keys, bit_mask mask)
{
    with_word(a.type, [&](auto word) {
        using Word = decltype(word);
        const keep_test<Word> keeps(keys, a.type);
        runs_down_columns(a) ? mark_across(crew, dense_of(a), keeps, mask)
                             : mark_values<Word>(crew, elements(a), {0, count_of(a)}, mask, keeps);
    });
}

template <class Word>
void mark_near_largest(team crew, const matrix_view& a, double share, bit_mask mask)
{
    const auto largest_of = [values = elements(a), keys = rank_keys(a.type)](range among) {
        key_of<Word> largest = 0;
        values.for_each_block<Word>(among, [&](int64_t /*first*/, int count, const Word* block) {
            for (int k = 0; k < count; ++k) {
                const key_of<Word> key = keys(block[k]);
                largest = keys.is_nan(key) ? largest : greater(largest, key);
            }
        });
        return largest;
    };
    for_each_row(crew, row_starts::of(a), [=, values = elements(a), type = a.type](team own, int64_t, range entries) {
        const uint64_t largest = own.reduce(entries, largest_of, greater<key_of<Word>>);
        const double least = share == 0 ? 0 : share * magnitude_of(largest, type);
        mark_values<Word>(own, values, entries, mask,
                          [=](Word value) { return magnitude_of(magnitude_key(value, type), type) >= least; });
    });
}

void mark_band(team crew, const matrix_view& a, const selection& keep, bit_mask mask)
{
    const auto holds = [columns = a.columns, lowest = keep.lowest_diagonal,
                        highest = keep.highest_diagonal](int64_t row, int64_t column) {
        return column < columns && column - row >= lowest && column - row <= highest;
    };
    const index_array rows = a.row_indices;
    const index_array columns = a.column_indices;
    if (rows) {
        return crew.split({0, count_of(a)}, [=](range share) {
            mask.mark(share, [&](int64_t i) { return holds(rows.get(i), columns.get(i)); });
        });
    }
    for_each_piece(crew, row_starts::of(a), [=, length = a.columns](int64_t row, range piece) {
        mask.mark(piece, [&](int64_t i) { return holds(row, columns ? columns.get(i) : i - row * length); });
    });
}

/// Marks the entries whose index is not that of the entry before.
void mark_changes(team crew, index_array first, index_array second, int64_t entries, bit_mask mask)
{
    with_index(first.wide || second.wide, [&](auto index) {
        const auto changes = [](index_array in, int64_t i) {
            return int{in.get<decltype(index)>(i) != in.get<decltype(index)>(i - 1)};
        };
        crew.split({1, entries}, [=](range share) {
            mask.mark(share, [=](int64_t i) { return (changes(first, i) | changes(second, i)) != 0; });
        });
    });
}

void mark_firsts(team crew, const matrix_view& a, bool of_position, bit_mask mask)
{
    const int64_t entries = count_of(a);
    if (a.row_indices) {
        mark_changes(crew, a.row_indices, of_position ? a.column_indices : a.row_indices, entries, mask);
        mask.set(0, entries > 0);
        return;
    }
    mark_changes(crew, a.column_indices, a.column_indices, of_position ? entries : 0, mask);
    crew.for_each(a.rows, [=, rows = row_starts::of(a)](int64_t row) { mask.set(rows[row], rows[row] < entries); });
}

} // namespace

std::size_t mark_bytes(const step& work)
{
    return bytes_for<bit_mask>(work.in.entries);
}

void mark(team crew, const step& work)
{
    const matrix_view& a = work.in;
    const selection& keep = work.keep;
    const bit_mask mask = bit_mask::in(work.scratch);
    mask.clear(crew, count_of(a));
    switch (keep.keeps) {
    case criterion::all: break; // which gets no step
    case criterion::first: mark_firsts(crew, a, keep.within == scope::entry, mask); break;
    case criterion::band: mark_band(crew, a, keep, mask); break;
    case criterion::threshold: mark_keys(crew, a, keep.keys, mask); break;
    case criterion::count: mark_largest(crew, a, keep, {work.row_scale, work.column_scale}, mask); break;
    case criterion::share:
        with_word(a.type, [&](auto word) { mark_near_largest<decltype(word)>(crew, a, keep.share, mask); });
        break;
    case criterion::rank:
        mark_keys(crew, a, {greater(keep.keys.least, key_of_rank(crew, a, keep.count) + 1), keep.keys.greatest}, mask);
        break;
    }
    set_count(work.out.count, mask.rank_all(crew, count_of(a)));
}

void count_keys(team crew, const step& work)
{
    // Order does not matter here, so take that of memory.
    const elements values(work.in.is_dense() && work.in.column_major ? work.in.transposed() : work.in);
    auto* const totals = static_cast<int64_t*>(work.out.values);
    with_word(values.type(), [&](auto word) {
        using Word = decltype(word);
        crew.split({0, count_of(work.in)}, [=, keys = rank_keys(values.type()), window = work.digits](range share) {
            int64_t counts[key_digits::most_bins + 1] = {};
            int64_t above = 0;
            values.for_each_block<Word>(share, [&](int64_t /*first*/, int count, const Word* block) {
                for (int k = 0; k < count; ++k) {
                    const uint64_t key = keys(block[k]);
                    above += key > window.greatest() ? 1 : 0;
                    if (key - window.least <= window.greatest() - window.least) {
                        ++counts[(key - window.least) >> window.shift];
                    }
                }
            });
            counts[window.bins] = above;
            for (int bin = 0; bin <= window.bins; ++bin) {
                if (counts[bin] != 0) {
                    __atomic_fetch_add(&totals[bin], counts[bin], __ATOMIC_RELAXED);
                }
            }
        });
    });
}

void count_per_row(team crew, const step& work)
{
    const matrix_view& a = work.in;
    const index_array counts = work.out.offsets;
    with_word(a.type, [&](auto word) {
        using Word = decltype(word);
        const keep_test<Word> keeps(work.keep.keys, a.type);
        if (runs_down_columns(a)) {
            return count_across(crew, dense_of(a), keeps, counts);
        }
        const auto count_kept = [values = elements(a), keeps](range among) {
            int64_t kept = 0;
            values.for_each_block<Word>(among, [&](int64_t /*first*/, int count, const Word* block) {
                kept += std::count_if(block, block + count, keeps);
            });
            return kept;
        };
        for_each_row(crew, row_starts::of(a), [=](team own, int64_t row, range entries) {
            counts.set(row, own.reduce(entries, count_kept, std::plus<>()));
        });
    });
    int64_t total = 0;
    for (int64_t row = 0; row < a.rows; ++row) {
        total += counts.get(row);
    }
    set_count(work.out.count, total);
}

} // namespace sprocket::detail::cpu
