// On a CPU, a copy costs as much as the conversion itself, so a rank's own entries stay in its source until they are
// grouped.
#include "backends/cpu/locality.hpp"
#include "backends/cpu/mask.hpp"
#include "backends/cpu/queue.hpp"
#include "backends/cpu/steps.hpp"
#include "backends/cpu/straight_route.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail::cpu {

namespace {

int64_t mark_outside(team crew, const placed_matrix& a, int64_t width, bit_mask mask)
{
    const index_array columns = a.entries.column_indices;
    const int64_t entries = a.entries.entries;
    mask.clear(crew, entries);
    with_index(columns.wide || a.entries.columns > INT32_MAX, [&](auto index) {
        using Index = decltype(index);
        const auto is_outside = [columns, first = static_cast<Index>(-a.left),
                                 last = static_cast<Index>(width - a.left)](int64_t i) {
            return (int{columns.get<Index>(i) < first} | int{columns.get<Index>(i) >= last}) != 0;
        };
        crew.split({0, entries}, [=](range share) { mask.mark(share, is_outside); });
    });
    return mask.rank_all(crew, entries);
}

std::optional<owned_matrix> outside(context& ctx, const placed_matrix& a, int64_t width)
{
    matrix_type type = a.entries;
    const auto is_local = [=](team /*crew*/, bool* found) {
        *found = stays_in_cache(a.entries.column_indices, a.entries.entries);
    };
    if (type.entries == 0 || !wait_for<bool>(ctx, is_local)) {
        return std::nullopt;
    }
    const device_memory marks = ctx.allocate(bytes_for<bit_mask>(type.entries));
    type.entries = wait_for<int64_t>(ctx, [=, mask = bit_mask::in(marks.get())](team crew, int64_t* marked) {
        *marked = mark_outside(crew, a, width, mask);
    });
    if (type.entries > a.entries.entries / 2) {
        return std::nullopt;
    }
    owned_matrix found(ctx, type);
    step moving{operation::compact, a.entries, found.view};
    moving.scratch = marks.get();
    enqueue(ctx, [=](team crew) { compact(crew, moving); });
    return found;
}

void by_column(context& ctx, const placed_matrices& pieces, const csr_view& t)
{
    bool wide = t.offsets.wide || t.indices.wide;
    for (const placed_matrix& piece : pieces) {
        wide = wide || piece.entries.row_indices.wide || piece.entries.column_indices.wide;
    }
    // Where the threads' columns overlap too much for this, one thread does it all.
    const int64_t most_counters = t.rows + t.entries.bound / 4;
    const device_memory counters = ctx.allocate(most_counters * (wide ? 8 : 4));
    enqueue(ctx, [=, room = counters.get(), defect = ctx.defect_flag()](team crew) {
        straight_route route(crew, pieces, t.rows, wide);
        if (route.counters() > most_counters) {
            route = {team(), pieces, t.rows, wide};
        }
        route.write_offsets(room, t.offsets);
        // They differ only if the caller has changed its source since the count.
        t.offsets.get(t.rows) == t.entries.bound ? route.move_entries(room, t) : raise(defect, SPROCKET_BAD_INDEX);
    });
}

} // namespace

} // namespace sprocket::detail::cpu

const sprocket::detail::collecting* sprocket::detail::collecting_of(const context& ctx)
{
    static constexpr collecting on_the_cpu{cpu::outside, cpu::by_column};
    return ctx.runs_kernels() ? nullptr : &on_the_cpu;
}
