// Every selection sets the bits of a mask, and one mover serves them all. A marker is the layout of its own scratch.
#include "backends/gpu/select/steps.hpp"

#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/compact.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/gpu/select/marks.hpp"
#include "backends/gpu/select/row_rules.hpp"
#include "backends/gpu/select/row_select.hpp"
#include "backends/gpu/select/select.hpp"

namespace sprocket::detail {

namespace {

/// These walk the rows, so bit i of a dense matrix's mask is element i, row by row, whatever its order in memory.
bool walks_rows(const selection& keep)
{
    return keep.works_by_row() || keep.by == score::position;
}

ranked_mask mask_for(workspace& memory, const matrix_view& a, const selection& keep)
{
    if (!a.is_dense()) {
        return {memory, a.entries};
    }
    return {memory, walks_rows(keep) ? dense_view::row_major(a.rows, a.columns, a.columns, {}) : dense_of(a)};
}

void mark_keys(context& ctx, const ranked_mask& mask, const matrix_view& a, key_range keys, const tie_marks& ties = {})
{
    a.is_dense() ? mask.mark(ctx, dense_of(a), keys, ties) : mask.mark(ctx, values_of(a), extent_of(a), keys, ties);
}

/// A caller's mask is the non-zero rule on its bytes.
struct by_threshold : marks {
    using marks::marks;

    void operator()(context& ctx, const step& work) const { mark_keys(ctx, *this, work.in, work.keep.keys); }
};

struct by_rank : marks {
    radix_select select;

    by_rank(workspace& memory, const step& work) : marks(memory, work), select(memory, work.in.entries, work.in.type) {}

    const key_window* find(context& ctx, const matrix_view& a, wanted_rank rank) const
    {
        a.is_dense() ? select(ctx, dense_of(a), rank) : select(ctx, values_of(a), extent_of(a), rank);
        return select.result();
    }
};

struct above_rank : by_rank {
    using by_rank::by_rank;

    void operator()(context& ctx, const step& work) const
    {
        key_range keys = work.keep.keys;
        keys.device_threshold = find(ctx, work.in, work.keep.count);
        mark_keys(ctx, *this, work.in, keys);
    }
};

/// Finds the least magnitude to keep. One more read marks all that exceed it and, in a second mask, all that tie with
/// it. Ranking that mask tells which ties are early enough, at the same cost however many there are.
struct largest_overall : by_rank {
    ranked_mask ties;
    tie_marks tied; ///< none where one block does it all

    largest_overall(workspace& memory, const step& work) : by_rank(memory, work), ties(memory, view())
    {
        if (work.in.entries > tuning::most_to_select_in_block || view().across) {
            tied = {select.result(), ties.view()};
        }
    }

    void operator()(context& ctx, const step& work) const
    {
        const matrix_view& a = work.in;
        if (tied.window == nullptr) {
            const auto source =
                a.is_dense() ? element_sequence(dense_of(a)) : element_sequence(values_of(a), extent_of(a));
            return mark_largest_of_few(ctx, source, work.keep.kept(), view());
        }
        mark_keys(ctx, *this, a, {0, UINT64_MAX, &find(ctx, a, work.keep.kept())->greatest}, tied);
        ties.rank(ctx);
    }

    /// Stands in for the mask's own rank(), and lets the early ties in while it counts.
    void rank(context& ctx, index_array total) const { marks::rank(ctx, total, tied); }
};

/// For the selections that walk rows. A dense matrix gets offsets.
struct by_rows : marks {
    index_array offsets;

    by_rows(workspace& memory, const step& work)
        : marks(memory, work),
          offsets(work.in.is_dense() ? memory.take_indices(work.in.rows + 1, true) : work.in.offsets)
    {
    }

    row_source rows_of(context& ctx, const matrix_view& a) const
    {
        if (a.is_dense()) {
            fill_sequence(ctx, offsets, a.rows + 1, 0, a.columns);
        }
        return {{offsets, a.rows},
                a.row_indices,
                a.columns,
                a.column_indices,
                a.is_dense() ? element_sequence(dense_of(a)) : element_sequence(values_of(a), extent_of(a))};
    }
};

struct largest_per_row : by_rows {
    row_select select;

    largest_per_row(workspace& memory, const step& work)
        : by_rows(memory, work), select(memory, work.in.rows, work.in.columns, work.in.entries, work.keep.kept())
    {
    }

    void operator()(context& ctx, const step& work) const
    {
        const row_source a = rows_of(ctx, work.in);
        select(ctx, a.rows, a.values, {work.row_scale, work.column_scale}, view());
    }
};

/// Each entry of a small group is compared with the others. Larger groups are ranked as rows would be, unless most of
/// them are empty.
struct largest_per_group : by_rows {
    int64_t groups; ///< 0 if they are not ranked as rows
    index_array group_offsets;
    row_select select;

    static int64_t groups_to_rank(const matrix_view& a, int64_t group)
    {
        const int64_t in_row = divide_up(a.columns, group);
        const int64_t most = greater(a.entries / tuning::fewest_entries_to_rank_groups, a.rows);
        return group > tuning::largest_compared_group && a.rows <= most / in_row ? a.rows * in_row : 0;
    }

    largest_per_group(workspace& memory, const step& work)
        : by_rows(memory, work), groups(groups_to_rank(work.in, work.keep.group)),
          group_offsets(memory.take_indices(groups + 1, work.in.entries > INT32_MAX)),
          select(memory, groups, lesser(work.keep.group, work.in.columns), groups != 0 ? work.in.entries : 0,
                 work.keep.kept())
    {
    }

    void operator()(context& ctx, const step& work) const
    {
        const row_source a = rows_of(ctx, work.in);
        if (groups == 0) {
            return mark_largest_of_group(ctx, a, work.keep, view());
        }
        find_groups(ctx, a, work.keep.group, group_offsets);
        select(ctx, {group_offsets, groups}, a.values, {}, view());
    }
};

struct near_largest_of_row : by_rows {
    uint64_t* row_keys;

    near_largest_of_row(workspace& memory, const step& work)
        : by_rows(memory, work), row_keys(memory.take<uint64_t>(work.in.rows))
    {
    }

    void operator()(context& ctx, const step& work) const
    {
        mark_relative(ctx, rows_of(ctx, work.in), work.keep.share, row_keys, view());
    }
};

/// For those that need no scratch.
template <void Mark(context&, const row_source&, const selection&, const mask_view&)>
struct by_neighbours : by_rows {
    using by_rows::by_rows;

    void operator()(context& ctx, const step& work) const { Mark(ctx, rows_of(ctx, work.in), work.keep, view()); }
};

struct marker {
    std::size_t (*bytes)(const step&);
    void (*run)(context&, const step&);
};

template <class Layout>
constexpr marker marker_of = {bytes_for<Layout, step>, [](context& ctx, const step& work) {
                                  const scratch<Layout> layout(ctx, work.scratch, work);
                                  (*layout)(ctx, work);
                                  layout->rank(ctx, work.out.count);
                              }};

marker marker_for(const selection& keep)
{
    switch (keep.keeps) {
    case criterion::all: break;
    case criterion::first: return marker_of<by_neighbours<mark_firsts>>;
    case criterion::band: return marker_of<by_neighbours<mark_band>>;
    case criterion::threshold: return marker_of<by_threshold>;
    case criterion::rank: return marker_of<above_rank>;
    case criterion::share: return marker_of<near_largest_of_row>;
    case criterion::count:
        switch (keep.within) {
        case scope::entry:
        case scope::column: break;
        case scope::group: return marker_of<largest_per_group>;
        case scope::row: return marker_of<largest_per_row>;
        case scope::matrix: return marker_of<largest_overall>;
        }
    }
    throw error(SPROCKET_INTERNAL_ERROR, "a selection that drops nothing was given a step");
}

} // namespace

marks::marks(workspace& memory, const step& work) : ranked_mask(mask_for(memory, work.in, work.keep)) {}

std::size_t mark_bytes(const step& work)
{
    return marker_for(work.keep).bytes(work);
}

void mark(context& ctx, const step& work)
{
    marker_for(work.keep).run(ctx, work);
}

void compact(context& ctx, const step& work)
{
    const scratch<marks> mask(ctx, work.scratch, work);
    const matrix_view& a = work.in;
    const matrix_view& c = work.out;
    if (a.is_dense() && c.column_indices) {
        move_marked(ctx, mask->view(), dense_of(a), coo_of(c), c.offsets);
    } else if (c.column_indices) {
        move_marked(ctx, mask->view(), coo_of(a), coo_of(c), a.offsets, c.offsets);
    } else {
        mask->write_offsets(ctx, a.rows, a.offsets, c.offsets, c.entries);
    }
}

/// A thread takes a byte of the mask, so that few ranks are looked up. Each bit that is not set gives an empty row.
void list_marked(context& ctx, const step& work)
{
    const mask_view mask = scratch<marks>(ctx, work.scratch, work)->view();
    for_each<1>(ctx, mask.bits / 8 + 1,
                [=, starts = work.out.offsets, entries = extent_of(work.in)] __device__(int64_t byte) {
                    const int64_t first = byte * 8;
                    const uint32_t set = mask.words<uint8_t>()[byte];
                    int64_t row = mask.rank(first);
                    const int64_t not_set_before = first - row;
                    for (uint32_t bits = set; bits != 0; bits &= bits - 1) {
                        starts.set(row++, first + lowest_bit(bits));
                    }
                    const int empty_rows = count_before(mask.bits + 1, first, 8) - popcount(set);
                    const int64_t first_empty = empty_rows > 0 ? mask.rank(mask.bits) + not_set_before : 0;
                    for (int k = 0; k < empty_rows; ++k) {
                        starts.set(first_empty + k, entries.get());
                    }
                });
}

} // namespace sprocket::detail
