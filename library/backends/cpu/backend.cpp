// The steps on the CPU: a row for each, over the routines of this folder.
#include "backends/backend.hpp"

#include "backends/cpu/queue.hpp"
#include "backends/cpu/steps.hpp"
#include "backends/workspace.hpp"

namespace sprocket::detail::cpu {

namespace {

void write_verdict(team crew, const step& work)
{
    const inspection result = inspect(crew, work.in);
    if (work.verdict != nullptr) {
        *static_cast<form*>(work.verdict) = result.found;
    }
    if (result.found == form::unknown) {
        raise(work.defect, result.defect);
    }
}

void clear(team crew, const step& work)
{
    if (work.out.is_dense() && work.out.entries != 0) {
        pack_dense(crew, {operation::pack_dense, {}, work.out});
    }
    fill_sequence(crew, work.out.offsets, work.out.segments() + 1, 0, 0);
}

template <int64_t First, int64_t Increment>
void number(team crew, const step& work)
{
    fill_sequence(crew, as_positions(values_of(work.out)), work.out.value_count(), First, Increment);
}

void copy_columns(team crew, const step& work)
{
    copy_indices(crew, work.in.column_indices, work.out.column_indices, extent_of(work.out).get());
}

void scan(team crew, const step& work)
{
    const matrix_view& c = work.out;
    set_count(c.count, counts_to_offsets(crew, c.offsets, c.rows, c.offsets));
}

void report(team /*crew*/, const step& work)
{
    const int64_t needed = extent_of(work.in).get();
    const bool overflows = needed > work.out.entries;
    if (work.outcome != nullptr) {
        *static_cast<sprocket_outcome*>(work.outcome) = {needed, overflows ? 1 : 0};
    } else if (overflows) {
        // A report of damage stays, since it may be the cause.
        int32_t none = SPROCKET_NO_DEFECT;
        __atomic_compare_exchange_n(static_cast<int32_t*>(work.defect), &none, context::unseen_overflow, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    }
}

void filter(team crew, const step& work)
{
    int64_t kept = 0;
    step counting = work;
    counting.out.count = index_array(&kept);
    mark(crew, counting);
    compact(crew, work);
    set_count(work.out.count, kept);
    if (work.outcome != nullptr) {
        counting.in.count = counting.out.count;
        report(crew, counting);
    }
}

void filter_counted(team crew, const step& work)
{
    step moving = work;
    moving.out.offsets = moving.out.count = {};
    filter(crew, moving);
}

/// For the steps whose source the drop-in does not know to be canonical: see `doubt`.
template <void Run(team, const step&)>
void after_inspection(team crew, const step& work)
{
    step known = work;
    if (work.in.known != form::canonical && work.in.entries != 0) {
        const inspection result = inspect(crew, work.in);
        if (result.found != form::canonical && work.doubt != nullptr) {
            *static_cast<int64_t*>(work.doubt) = 1;
            return;
        }
        known.in.known = result.found;
        if (result.found == form::unknown) {
            raise(work.defect, result.defect);
            known.in.entries = 0;
        }
    }
    Run(crew, known);
}

/// The drop-in's callers allocate what they are told, and it refuses the null pointer that no bytes would give them.
std::size_t token_bytes(const step& /*work*/)
{
    return workspace().buffer_bytes();
}

struct routine {
    void (*run)(team, const step&);
    std::size_t (*bytes)(const step&) = [](const step&) { return std::size_t{0}; };
};

routine routine_for(operation op)
{
    switch (op) {
    case operation::inspect: return {write_verdict};
    case operation::gate: return {gate};
    case operation::join: return {join};
    case operation::clear: return {clear};
    case operation::number: return {number<0, 1>};
    case operation::mark_gaps: return {number<value_route::gap, 0>};
    case operation::copy_rows: return {copy_rows};
    case operation::copy_columns: return {copy_columns};
    case operation::map_values: return {map_values};
    case operation::scan: return {scan};
    case operation::pointwise: return {run_pointwise};
    case operation::sort: return {sort, sort_bytes};
    case operation::sort_rows: return {sort_rows, sort_bytes};
    case operation::transpose: return {transpose, transpose_bytes};
    case operation::mark: return {mark, mark_bytes};
    case operation::compact: return {compact};
    case operation::list_marked: return {list_marked};
    case operation::keep_marked: return {keep_marked};
    case operation::count_keys: return {count_keys};
    case operation::filter_counted: return {filter_counted, mark_bytes};
    case operation::count_per_row: return {count_per_row};
    case operation::count_cells: return {count_cells};
    case operation::unpack_blocks: return {unpack_blocks};
    case operation::count_slice_entries: return {count_slice_entries};
    case operation::unpack_slices: return {unpack_slices};
    case operation::count_blocks: return {after_inspection<count_blocks>, token_bytes};
    case operation::pack_blocks: return {after_inspection<pack_blocks>, token_bytes};
    case operation::count_slots: return {count_slots};
    case operation::pack_slices: return {pack_slices};
    case operation::pack_dense: return {after_inspection<pack_dense>, token_bytes};
    case operation::report: return {report};
    case operation::sort_to_rows:
    case operation::merge:
    case operation::zero_dropped:
    case operation::n_of_m: break;
    case operation::filter: return {filter, mark_bytes};
    case operation::keep_largest:
    case operation::two_of_four:
    case operation::try_regroup: break;
    }
    return {nullptr};
}

class steps final : public backend {
public:
    bool has(operation op) const override { return routine_for(op).run != nullptr; }
    std::size_t scratch_bytes(const step& work) const override { return routine_for(work.op).bytes(work); }

    void run(context& ctx, const step& work) const override
    {
        // As on a GPU, so that a program does not come to depend on more.
        require(greater(work.in.values_per_entry(), work.out.values_per_entry()) <= 1 << 30,
                "a block may have at most 2^30 elements", SPROCKET_NOT_SUPPORTED);
        const routine chosen = routine_for(work.op);
        require(chosen.run != nullptr, "the CPU was given a fast path that it lacks", SPROCKET_INTERNAL_ERROR);
        step bound = work;
        const device_memory pooled = take_unless_given(ctx, bound.scratch, chosen.bytes(work));
        bound.defect = work.defect != nullptr ? work.defect : ctx.defect_flag();
        enqueue(ctx, [=](team crew) { chosen.run(crew, bound); });
    }

    form find_form(context& ctx, const matrix_view& a) const override
    {
        return wait_for<form>(ctx, [=](team crew, form* found) { *found = inspect(crew, a).found; });
    }

    sprocket_finding find_defect(context& ctx, const matrix_view& a, sprocket_form wanted, int stride) const override
    {
        return wait_for<sprocket_finding>(
            ctx, [=](team crew, sprocket_finding* found) { *found = cpu::find_defect(crew, a, wanted, stride); });
    }
};

} // namespace

} // namespace sprocket::detail::cpu

const sprocket::detail::backend& sprocket::detail::cpu_backend()
{
    static const cpu::steps only;
    return only;
}
