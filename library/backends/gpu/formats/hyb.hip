#include "backends/gpu/formats/hyb.hpp"

#include "backends/gpu/formats/coo.hpp"
#include "backends/gpu/primitives/divisor.hpp"
#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/gpu/primitives/scan.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

constexpr int64_t unused_slot = -1;

SPROCKET_DEVICE int64_t length_of(index_array offsets, int64_t row)
{
    return offsets.get(row + 1) - offsets.get(row);
}

__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::for_each::threads, tuning::for_each::resident)
    longest_row_kernel(index_array offsets, int64_t rows, unsigned long long* longest)
{
    constexpr int threads = tuning::for_each::threads;
    int64_t own = 0;
    for (int64_t row = block_index() * threads + thread_index(); row < rows; row += block_count() * threads) {
        own = greater(own, length_of(offsets, row));
    }
    own = wave_reduce(own, [](int64_t a, int64_t b) { return greater(a, b); });
    if (lane_index() == 0) {
        atomicMax(longest, static_cast<unsigned long long>(own));
    }
}

/// Items run through a panel of slots of all rows before the next, each taking a few slots of one row: neighbouring
/// threads write neighbouring slots, and a thread reads neighbouring entries.
template <class Word>
struct fill_slots {
    static constexpr int panel = tuning::items_of<Word>(8);

    csr_view a;
    hyb_view h;
    divisor rows;

    SPROCKET_DEVICE void operator()(int64_t item) const
    {
        const auto [panels_before, row] = rows.divide(item);
        const int64_t first_slot = panels_before * panel;
        const int64_t first = a.offsets.get(row) + first_slot;
        const int stored = count_before(a.offsets.get(row + 1), first, panel);
        int64_t columns[panel];
        Word words[panel];
        SPROCKET_UNROLL
        for (int k = 0; k < panel; ++k) {
            columns[k] = k < stored ? a.indices.get(first + k) : unused_slot - h.ell_indices.base;
            words[k] = k < stored ? a.values.get<Word>(first + k) : Word{};
        }
        SPROCKET_UNROLL
        for (int k = 0; k < panel; ++k) {
            if (first_slot + k < h.width) {
                h.ell_indices.set((first_slot + k) * a.rows + row, columns[k]);
                h.ell_values.set((first_slot + k) * a.rows + row, words[k]);
            }
        }
    }
};

template <class Word>
struct fill_rest {
    csr_view a;
    index_array rest_offsets;
    hyb_view h;

    SPROCKET_DEVICE void operator()(int64_t entry, int64_t row) const
    {
        const int64_t from = a.offsets.get(row) + h.width + entry - rest_offsets.get(row);
        const int64_t column = a.indices.get(from);
        h.rest.values.set(entry, a.values.get<Word>(from));
        h.rest.row_indices.set(entry, row);
        h.rest.column_indices.set(entry, column);
    }
};

template <class Word>
struct join_parts {
    hyb_view h;
    index_array rest_offsets;
    csr_view c;

    SPROCKET_DEVICE void operator()(int64_t entry, int64_t row) const
    {
        const int64_t in_rest = rest_offsets.get(row + 1) - (c.offsets.get(row + 1) - entry);
        const bool in_slot = in_rest < rest_offsets.get(row);
        const int64_t from = in_slot ? (entry - c.offsets.get(row)) * c.rows + row : in_rest;
        const int64_t column = in_slot ? h.ell_indices.get(from) : h.rest.column_indices.get(from);
        c.values.set(entry, in_slot ? h.ell_values.get<Word>(from) : h.rest.values.get<Word>(from));
        c.indices.set(entry, column);
    }
};

struct from_hyb_layout {
    index_array rest_offsets;
    prefix_sum scan;

    from_hyb_layout(workspace& memory, const csr_view& c)
        : rest_offsets(memory.take_indices(c.rows + 1, c.offsets.wide)), scan(memory, c.rows + 1, c.offsets.wide)
    {
    }
};

} // namespace

int64_t longest_row(context& ctx, const csr_view& a)
{
    constexpr int threads = tuning::for_each::threads;
    unsigned long long longest = 0;
    const device_memory on_device = ctx.allocate(sizeof longest);
    ctx.clear(on_device.get(), sizeof longest);
    launch(ctx, longest_row_kernel, resident_grid(ctx, divide_up(a.rows, threads), threads), a.offsets, a.rows,
           static_cast<unsigned long long*>(on_device.get()));
    ctx.read(&longest, on_device.get(), sizeof longest);
    return static_cast<int64_t>(longest);
}

void count_beyond_width(context& ctx, const csr_view& a, int64_t width, index_array rest_offsets)
{
    const scratch<prefix_sum> scan(ctx, nullptr, a.rows + 1, rest_offsets.wide);
    for_each(ctx, a.rows + 1, [=] __device__(int64_t row) {
        rest_offsets.without_base().set(row, row < a.rows ? greater<int64_t>(length_of(a.offsets, row) - width, 0) : 0);
    });
    (*scan)(ctx, rest_offsets, a.rows + 1);
}

void to_hyb(context& ctx, const csr_view& a, index_array rest_offsets, const hyb_view& h)
{
    with_typed_word(a.values.type, [&](auto word) {
        using Word = decltype(word);
        for_each<1>(ctx, divide_up(h.width, fill_slots<Word>::panel) * a.rows, fill_slots<Word>{a, h, divisor(a.rows)});
        for_each_entry(ctx, {rest_offsets, a.rows}, h.rest.entries, fill_rest<Word>{a, rest_offsets, h});
    });
}

void from_hyb(context& ctx, const hyb_view& h, const csr_view& c)
{
    const scratch<from_hyb_layout> work(ctx, nullptr, c);
    const index_array rest_offsets = work->rest_offsets;
    rows_to_offsets(ctx, h.rest.row_indices, h.rest.entries, c.rows, rest_offsets);
    for_each<1>(ctx, c.rows + 1, [=] __device__(int64_t row) {
        const auto unused = [&](int64_t slot) {
            return h.ell_indices.without_base().get(slot * c.rows + row) == unused_slot;
        };
        c.offsets.without_base().set(
            row, row < c.rows ? first_where<int64_t>(0, h.width, unused) + length_of(rest_offsets, row) : 0);
    });
    work->scan(ctx, c.offsets, c.rows + 1);
    with_typed_word(c.values.type, [&](auto word) {
        for_each_entry(ctx, {c.offsets, c.rows}, c.counted_on_device(h.width * c.rows + h.rest.entries.bound).entries,
                       join_parts<decltype(word)>{h, rest_offsets, c});
    });
}

} // namespace sprocket::detail
