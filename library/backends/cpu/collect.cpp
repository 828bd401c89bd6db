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

struct matrix_layout {
    matrix_view view;

    matrix_layout(workspace& memory, const matrix_type& type, bool wide) : view{type}
    {
        const bool has_offsets = type.has_offsets();
        (has_offsets ? view.offsets : view.row_indices) =
            memory.take_indices(has_offsets ? type.rows + 1 : type.entries, wide);
        view.column_indices = memory.take_indices(type.entries, wide);
        view.values = type.type != SPROCKET_PATTERN ? memory.take_values(type.entries, type.type).data : nullptr;
    }
};

owned_matrix allocated(context& ctx, const matrix_type& type)
{
    const bool wide = greater(greater(type.rows, type.columns), type.entries) > INT32_MAX;
    device_memory memory = ctx.allocate(bytes_for<matrix_layout>(type, wide));
    workspace carved(memory.get());
    return {matrix_layout(carved, type, wide).view, std::move(memory)};
}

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
    owned_matrix found = allocated(ctx, type);
    step moving{operation::compact, a.entries, found.view};
    moving.scratch = marks.get();
    enqueue(ctx, [=](team crew) { compact(crew, moving); });
    ctx.wait();
    return found;
}

owned_matrix by_column(context& ctx, const placed_matrices& pieces, int64_t height, int64_t width)
{
    int64_t most = 0;
    bool wide = false;
    for (const placed_matrix& piece : pieces) {
        most += piece.entries.entries;
        wide = wide || piece.entries.row_indices.wide || piece.entries.column_indices.wide;
    }
    owned_matrix t = allocated(ctx, {structure::compressed, width, height, most, pieces[1].entries.type});
    wide = wide || t.view.offsets.wide;
    const device_memory counters = ctx.allocate((greater(most, width) + 1) * (wide ? 8 : 4));
    const auto group = [=, room = counters.get(), to = csr_of(t.view)](team crew, int64_t* entries) {
        straight_route route(crew, pieces, width, wide);
        if (route.counters() > greater(most, width)) {
            route = {team(), pieces, width, wide};
        }
        route.write_offsets(room, to.offsets);
        route.move_entries(room, to);
        *entries = to.offsets.get(width);
    };
    t.view.entries = wait_for<int64_t>(ctx, group);
    return t;
}

} // namespace

} // namespace sprocket::detail::cpu

const sprocket::detail::collecting* sprocket::detail::collecting_of(const context& ctx)
{
    static constexpr collecting on_the_cpu{cpu::outside, cpu::by_column};
    return ctx.runs_kernels() ? nullptr : &on_the_cpu;
}
