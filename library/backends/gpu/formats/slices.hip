// CSR to and from Sliced-ELL. Entry k of row r of a slice lies at the slice's offset + k * height + r.
#include "backends/gpu/formats/slices.hpp"
#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/divisor.hpp"
#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/gpu/primitives/scan.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

struct slices {
    index_array offsets;
    int64_t height;
    divisor by_height;

    slices(index_array offsets, int64_t height) : offsets(offsets), height(height), by_height(height) {}

    /// The row's first slot, and the end of its slice.
    SPROCKET_DEVICE interval slots_of(int64_t row) const
    {
        const auto [slice, within] = by_height.divide(row);
        return {offsets.get(slice) + within, offsets.get(slice + 1)};
    }
};

template <class Word>
struct fill_slot {
    csr_view a;
    slices shape;
    index_array columns;
    value_array values;

    SPROCKET_DEVICE void operator()(int64_t slot, int64_t slice) const
    {
        const auto [k, within] = shape.by_height.divide(slot - shape.offsets.get(slice));
        const int64_t row = slice * shape.height + within;
        const int64_t entry = a.offsets.get(lesser(row, a.rows)) + k;
        const bool stored = entry < a.offsets.get(lesser(row + 1, a.rows));
        columns.set(slot, stored ? a.indices.get(entry) : -1 - columns.base);
        values.set(slot, stored ? a.values.get<Word>(entry) : Word{});
    }
};

template <class Word>
struct fill_entry {
    coo_view a;
    slices shape;
    index_array offsets;
    coo_view c;

    SPROCKET_DEVICE void operator()(int64_t entry, int64_t row) const
    {
        const int64_t slot = shape.slots_of(row).first + (entry - offsets.get(row)) * shape.height;
        c.column_indices.set(entry, a.column_indices.get(slot));
        c.values.set(entry, a.values.get<Word>(slot));
    }
};

/// Counts for each segment of the result, which become its offsets.
struct segment_counts {
    int64_t size;
    index_array counts;
    prefix_sum scan;

    segment_counts(workspace& memory, const step& work)
        : size(work.out.segments() + 1), counts(memory.take_indices(size, true)), scan(memory, size, true)
    {
    }

    void deliver(context& ctx, const matrix_view& result) const
    {
        scan(ctx, counts, size, result.count);
        copy_indices(ctx, counts, result.offsets, size);
    }
};

} // namespace

std::size_t count_slices_bytes(const step& work)
{
    return bytes_for<segment_counts>(work);
}

void count_slots(context& ctx, const step& work)
{
    const scratch<segment_counts> layout(ctx, work.scratch, work);
    const slices shape{layout->counts, work.out.slice_height};
    ctx.clear(layout->counts.data, layout->size * sizeof(int64_t));
    for_each<1>(ctx, work.in.rows, [=, offsets = work.in.offsets] __device__(int64_t row) {
        const int64_t length = offsets.get(row + 1) - offsets.get(row);
        atomic_max(static_cast<uint64_t*>(shape.offsets.data) + shape.by_height.divide(row).quotient,
                   length * shape.height);
    });
    layout->deliver(ctx, work.out);
}

void pack_slices(context& ctx, const step& work)
{
    const matrix_view& c = work.out;
    with_word_or_none(c.type, [&](auto word) {
        const fill_slot<decltype(word)> fill{
            csr_of(work.in), {c.offsets, c.slice_height}, c.column_indices, values_of(c)};
        for_each_entry(ctx, {c.offsets, c.segments()}, extent_of(c), fill);
    });
}

void count_slice_entries(context& ctx, const step& work)
{
    const scratch<segment_counts> layout(ctx, work.scratch, work);
    const slices shape{work.in.offsets, work.in.slice_height};
    for_each<1>(ctx, work.in.rows,
                [=, columns = work.in.column_indices, counts = layout->counts] __device__(int64_t row) {
                    const interval slots = shape.slots_of(row);
                    const int64_t width = shape.by_height.divide(slots.last - slots.first + shape.height - 1).quotient;
                    counts.set(row, first_where<int64_t>(0, width, [&](int64_t k) {
                                   return columns.get(slots.first + k * shape.height) < 0;
                               }));
                });
    layout->deliver(ctx, work.out);
}

void unpack_slices(context& ctx, const step& work)
{
    const matrix_view& a = work.in;
    const matrix_view& c = work.out;
    with_word_or_none(c.type, [&](auto word) {
        const fill_entry<decltype(word)> fill{coo_of(a), {a.offsets, a.slice_height}, c.offsets, coo_of(c)};
        for_each_entry(ctx, {c.offsets, c.rows}, extent_of(c), fill);
    });
}

} // namespace sprocket::detail
