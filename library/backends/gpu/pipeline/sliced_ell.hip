// CSR to and from Sliced-ELL. Entry k of row r of a slice lies at the slice's offset + k * height + r.
#include "backends/gpu/pipeline/stage.hpp"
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

void count_slots(context& ctx, const csr_view& a, slices shape)
{
    for_each<1>(ctx, a.rows, [=] __device__(int64_t row) {
        const int64_t length = a.offsets.get(row + 1) - a.offsets.get(row);
        atomic_max(static_cast<uint64_t*>(shape.offsets.data) + shape.by_height.divide(row).quotient,
                   length * shape.height);
    });
}

void count_entries(context& ctx, const coo_view& a, slices shape, index_array counts)
{
    for_each<1>(ctx, a.rows, [=] __device__(int64_t row) {
        const interval slots = shape.slots_of(row);
        const int64_t width = shape.by_height.divide(slots.last - slots.first + shape.height - 1).quotient;
        counts.set(row, first_where<int64_t>(0, width, [&](int64_t k) {
                       return a.column_indices.get(slots.first + k * shape.height) < 0;
                   }));
    });
}

/// Both directions count into offsets of their own, whose last is the total.
class counted_by_segment : public stage {
protected:
    counted_by_segment(workspace& memory, const any_view& a, const any_view& result)
        : a_(a), segments_(result.segments()), offsets_(memory.take_indices(segments_ + 1, true)),
          scan_(memory, segments_ + 1, true)
    {
        result_ = result;
        result_.entries.on_device = offsets_.from(segments_);
    }

    any_view a_;
    int64_t segments_;
    index_array offsets_;
    prefix_sum scan_;
};

class pack_slices : public counted_by_segment {
public:
    pack_slices(workspace& memory, const any_view& a, const any_view& target) : counted_by_segment(memory, a, target)
    {
        const bool wraps = __builtin_mul_overflow(a.entries.bound, target.slice_height, &result_.entries.bound);
        require(!wraps, "target.slice_height times the entries does not fit 64 bits", SPROCKET_OVERFLOW);
    }

    void count(context& ctx) const override
    {
        ctx.clear(offsets_.data, (segments_ + 1) * sizeof(int64_t));
        count_slots(ctx, a_.csr(), {offsets_, result_.slice_height});
        scan_(ctx, offsets_, segments_ + 1);
    }

    void write(context& ctx, const any_view& to) const override
    {
        copy_offsets(ctx, offsets_, to.offsets, segments_ + 1, to.entries.bound);
        with_word_or_none(to.values.type, [&](auto word) {
            const fill_slot<decltype(word)> fill{a_.csr(), {offsets_, to.slice_height}, to.column_indices, to.values};
            for_each_entry(ctx, {offsets_, segments_}, to.entries, fill);
        });
    }
};

class unpack_slices : public counted_by_segment {
public:
    unpack_slices(workspace& memory, const any_view& a)
        : counted_by_segment(memory, a, a.shaped_as(SPROCKET_CSR, a.entries))
    {
    }

    void count(context& ctx) const override
    {
        ctx.clear(offsets_.from(segments_).data, sizeof(int64_t));
        count_entries(ctx, a_.coo(), {a_.offsets, a_.slice_height}, offsets_);
        scan_(ctx, offsets_, segments_ + 1);
    }

    void write(context& ctx, const any_view& to) const override
    {
        copy_offsets(ctx, offsets_, to.offsets, segments_ + 1, to.entries.bound);
        with_word_or_none(to.values.type, [&](auto word) {
            const fill_entry<decltype(word)> fill{a_.coo(), {a_.offsets, a_.slice_height}, offsets_, to.coo()};
            for_each_entry(ctx, {offsets_, segments_}, to.entries, fill);
        });
    }
};

} // namespace

stage_pointer to_sliced_ell_stage(workspace& memory, const any_view& a, const any_view& target)
{
    return std::make_shared<pack_slices>(memory, a, target);
}

stage_pointer from_sliced_ell_stage(workspace& memory, const any_view& a)
{
    return std::make_shared<unpack_slices>(memory, a);
}

} // namespace sprocket::detail
