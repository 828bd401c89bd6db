// The steps on a GPU: a row for each, over the routines of the folders here.
#include "backends/backend.hpp"

#include "backends/gpu/formats/block.hpp"
#include "backends/gpu/formats/coo.hpp"
#include "backends/gpu/formats/slices.hpp"
#include "backends/gpu/formats/to_dense.hpp"
#include "backends/gpu/inspect/inspect.hpp"
#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/gather.hpp"
#include "backends/gpu/primitives/map_values.hpp"
#include "backends/gpu/primitives/pointwise.hpp"
#include "backends/gpu/primitives/scan.hpp"
#include "backends/gpu/primitives/tuning.hpp"
#include "backends/gpu/select/steps.hpp"
#include "backends/gpu/sort/sort.hpp"
#include "backends/gpu/sort/transpose.hpp"
#include "backends/workspace.hpp"

namespace sprocket::detail {

namespace {

/// The source of a step that moves every entry, without those that its target has no room for.
matrix_view fitting_source(const step& work)
{
    matrix_view a = work.in;
    a.entries = lesser(a.entries, work.out.entries);
    return a;
}

void number_values(context& ctx, const matrix_view& a, int64_t first, int64_t increment)
{
    fill_sequence(ctx, as_positions(values_of(a)), a.value_count(), first, increment);
}

std::size_t clear_bytes(const step& work)
{
    return work.out.is_dense() && work.out.entries != 0 ? pack_dense_bytes(work) : 0;
}

void clear(context& ctx, const step& work)
{
    if (work.out.is_dense() && work.out.entries != 0) {
        pack_dense(ctx, {operation::pack_dense, {}, work.out, work.scratch});
    }
    fill_sequence(ctx, work.out.offsets, work.out.segments() + 1, 0, 0);
}

void copy_rows(context& ctx, const step& work)
{
    const matrix_view& a = work.in;
    const matrix_view& c = work.out;
    if (a.offsets && c.offsets) {
        copy_offsets(ctx, a.offsets, c.offsets, a.segments() + 1, c.entries);
    } else if (a.offsets) {
        offsets_to_rows(ctx, a.offsets, a.rows, extent_of(c), c.row_indices);
    } else if (c.offsets) {
        rows_to_offsets(ctx, a.row_indices, extent_of(c), a.rows, c.offsets);
    } else {
        copy_indices(ctx, a.row_indices, c.row_indices, extent_of(c));
    }
}

void scan(context& ctx, const step& work)
{
    const matrix_view& c = work.out;
    (*scratch<prefix_sum>(ctx, work.scratch, c.rows + 1, c.offsets.wide))(ctx, c.offsets, c.rows + 1, c.count);
}

/// A sort whose result lies in the workspace too spends some launches on keeping the two under 16 bytes an entry.
/// Wider values and long rows take routes that would undo the saving.
int64_t ample_entries(const step& work)
{
    const bool has_short_rows = work.in.entries / tuning::longest_mean_row_to_sort <= work.in.rows;
    const bool saves = work.is_interim && bytes_of(work.out.type) == 4 && has_short_rows;
    return saves ? tuning::most_entries_with_ample_scratch : INT64_MAX;
}

/// The row sorts move values of 4 or 8 bytes. Others are gathered afterwards, by positions that went in their place.
class row_sort {
public:
    row_sort(workspace& memory, const step& work) : a_(csr_of(work.in)), sorted_(csr_of(work.out))
    {
        const int bytes = bytes_of(work.out.type);
        gathers_ = bytes != 0 && bytes != 4 && bytes != 8;
        if (gathers_) {
            const value_type positions = work.in.entries < INT32_MAX ? SPROCKET_INT32 : SPROCKET_INT64;
            a_.values = memory.take_values(work.in.entries, positions);
            sorted_.values = memory.take_values(work.in.entries, positions);
        }
        buffer_ = memory.take_bytes(static_cast<int64_t>(sort_rows_bytes(a_, sorted_, ample_entries(work))));
    }

    void run(context& ctx, const step& work) const
    {
        fill_sequence(ctx, as_positions(a_.values), gathers_ ? work.in.entries : 0, 0, 1);
        sort_rows(ctx, a_, sorted_, buffer_, ample_entries(work));
        if (gathers_) {
            gather(ctx, values_of(work.in), as_positions(sorted_.values), sorted_.entries, values_of(work.out));
        }
    }

private:
    csr_view a_;
    csr_view sorted_;
    bool gathers_;
    void* buffer_;
};

/// visit(order_check), for a step that makes blocks of CSR.
template <class Visit>
void with_order_check(context& ctx, const step& work, Visit visit)
{
    if (work.in.known == form::canonical || work.doubt != nullptr) {
        return visit(order_check{static_cast<int64_t*>(work.doubt)});
    }
    const device_memory verdict = ctx.allocate(sizeof(form));
    step look{operation::inspect, work.in};
    look.verdict = verdict.get();
    inspect(ctx, look);
    visit(order_check{nullptr, static_cast<const form*>(look.verdict)});
}

std::size_t blocks_bytes(const step& work)
{
    const block_shape shape = bsr_of(work.out).shape;
    return work.in.kind == structure::blocks ? to_blocks_bytes(bsr_of(work.in), shape)
                                             : to_blocks_bytes(csr_of(work.in), shape);
}

void count_blocks(context& ctx, const step& work)
{
    const bsr_view c = bsr_of(work.out);
    if (work.in.kind == structure::blocks) {
        return count_blocks(ctx, bsr_of(work.in), c, work.out.count, work.scratch);
    }
    with_order_check(ctx, work, [&](order_check order) {
        count_blocks(ctx, csr_of(work.in), c, work.out.count, work.scratch, order);
    });
}

void pack_blocks(context& ctx, const step& work)
{
    const bsr_view c = bsr_of(work.out);
    if (work.in.kind == structure::blocks) {
        return fill_blocks(ctx, bsr_of(work.in), c, work.scratch);
    }
    with_order_check(ctx, work, [&](order_check order) { fill_blocks(ctx, csr_of(work.in), c, work.scratch, order); });
}

std::size_t no_scratch(const step& /*work*/)
{
    return 0;
}

struct routine {
    void (*run)(context&, const step&);
    std::size_t (*bytes)(const step&) = no_scratch;
};

routine routine_for(operation op)
{
    using on = context&;
    using of = const step&;
    switch (op) {
    case operation::inspect: return {inspect, inspect_bytes};
    case operation::gate: return {gate};
    case operation::join: return {join, join_bytes};
    case operation::clear: return {clear, clear_bytes};
    case operation::number: return {[](on ctx, of work) { number_values(ctx, work.out, 0, 1); }};
    case operation::mark_gaps: return {[](on ctx, of work) { number_values(ctx, work.out, value_route::gap, 0); }};
    case operation::copy_rows: return {copy_rows};
    case operation::copy_columns:
        return {[](on ctx, of work) {
            copy_indices(ctx, work.in.column_indices, work.out.column_indices, extent_of(work.out));
        }};
    case operation::map_values: return {map_values, map_values_bytes};
    case operation::scan:
        return {scan, [](of work) { return bytes_for<prefix_sum>(work.out.rows + 1, work.out.offsets.wide); }};
    case operation::pointwise: return {run_pointwise};
    case operation::sort:
        return {
            [](on ctx, of work) { sort_entries(ctx, coo_of(fitting_source(work)), coo_of(work.out), work.scratch); },
            [](of work) { return sort_bytes(coo_of(work.in), coo_of(work.out)); }};
    case operation::sort_rows:
        return {[](on ctx, of work) { scratch<row_sort>(ctx, work.scratch, work)->run(ctx, work); },
                bytes_for<row_sort, step>};
    case operation::transpose:
        return {[](on ctx, of work) { transpose(ctx, csr_of(fitting_source(work)), csr_of(work.out), work.scratch); },
                [](of work) { return transpose_bytes(csr_of(work.in), csr_of(work.out)); }};
    case operation::mark: return {mark, mark_bytes};
    case operation::compact: return {compact};
    case operation::list_marked: return {list_marked};
    case operation::keep_marked: return {keep_marked};
    case operation::count_keys: return {[](on ctx, of work) { count_keys_together(ctx, &work, 1); }};
    case operation::filter_counted: return {filter_counted, filter_bytes};
    case operation::count_per_row: return {count_per_row};
    case operation::count_cells:
        return {[](on ctx, of work) { count_cells(ctx, bsr_of(work.in), work.out.rows, work.out.count); }};
    case operation::unpack_blocks:
        return {[](on ctx, of work) { expand_blocks(ctx, bsr_of(work.in), csr_of(work.out), {}); }};
    case operation::count_slice_entries: return {count_slice_entries, count_slices_bytes};
    case operation::unpack_slices: return {unpack_slices};
    case operation::count_blocks: return {count_blocks, blocks_bytes};
    case operation::pack_blocks: return {pack_blocks, blocks_bytes};
    case operation::count_slots: return {count_slots, count_slices_bytes};
    case operation::pack_slices: return {pack_slices};
    case operation::pack_dense: return {pack_dense, pack_dense_bytes};
    case operation::report: return {report};
    case operation::sort_to_rows:
        return {[](on ctx, of work) {
                    sort_to_rows(ctx, coo_of(fitting_source(work)), csr_of(work.out), work.scratch,
                                 ample_entries(work));
                },
                [](of work) { return sort_to_rows_bytes(coo_of(work.in), csr_of(work.out), ample_entries(work)); }};
    case operation::merge: return {merge, merge_bytes};
    case operation::zero_dropped: return {zero_dropped};
    case operation::n_of_m: return {n_of_m};
    case operation::keep_largest: return {keep_largest, keep_largest_bytes};
    case operation::filter: return {filter, filter_bytes};
    case operation::two_of_four: return {two_of_four};
    case operation::try_regroup:
        return {[](on ctx, of work) {
            try_regroup(ctx, coo_of(work.in), work.out.offsets, static_cast<int64_t*>(work.doubt));
        }};
    }
    throw error(SPROCKET_INTERNAL_ERROR, "a step has no operation");
}

class kernels final : public backend {
public:
    bool has(operation /*op*/) const override { return true; }
    std::size_t scratch_bytes(const step& work) const override { return routine_for(work.op).bytes(work); }
    void run(context& ctx, const step& work) const override { routine_for(work.op).run(ctx, work); }
    form find_form(context& ctx, const matrix_view& a) const override { return detail::find_form(ctx, a); }

    void run_together(context& ctx, const step* steps, int count) const override
    {
        switch (steps->op) {
        case operation::count_keys: return count_keys_together(ctx, steps, count);
        case operation::zero_dropped: return zero_dropped_together(ctx, steps, count);
        default: return backend::run_together(ctx, steps, count);
        }
    }

    sprocket_finding find_defect(context& ctx, const matrix_view& a, sprocket_form wanted, int stride) const override
    {
        return detail::find_defect(ctx, a, wanted, stride);
    }
};

} // namespace

const backend& gpu_backend()
{
    static const kernels only;
    return only;
}

} // namespace sprocket::detail
