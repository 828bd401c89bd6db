// Merging duplicates: the first entry of each run keeps its place, and takes in the values of the rest.
#include "backends/gpu/pipeline/masked_stage.hpp"
#include "backends/gpu/pipeline/route.hpp"
#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/primitives/for_each.hpp"

namespace sprocket::detail {

namespace {

struct mark_distinct {
    index_array offsets;
    index_array columns;
    mask_view mask;

    template <int Items>
    SPROCKET_DEVICE void operator()(wave_slice<Items> slice, const int64_t (&rows)[Items]) const
    {
        bool new_column[Items];
        slice.load(new_column, [&](int64_t i) { return columns.get(i) != columns.get(greater<int64_t>(i - 1, 0)); });
        mask.mark(slice,
                  [&](int round) { return new_column[round] || offsets.get(rows[round]) == slice.position(round); });
    }
};

/// A thread takes a byte of the mask, so that few ranks are looked up.
void list_starts(context& ctx, mask_view mask, extent entries, index_array starts)
{
    for_each<1>(ctx, mask.bits / 8 + 1, [=] __device__(int64_t byte) {
        int64_t run = mask.rank(byte * 8);
        for (uint32_t bits = mask.words<uint8_t>()[byte]; bits != 0; bits &= bits - 1) {
            starts.set(run++, byte * 8 + lowest_bit(bits));
        }
        if (byte == mask.bits / 8) {
            starts.set(run, entries.get());
        }
    });
}

class merge_duplicates : public masked_stage {
public:
    merge_duplicates(workspace& memory, const any_view& a, sprocket_assembly how, index_array starts)
        : masked_stage(memory, a, true, a.shaped_as(SPROCKET_CSR, take_count(memory, a.entries.bound))), how_(how),
          starts_(starts)
    {
    }

    void write(context& ctx, const any_view& to) const override
    {
        masked_stage::write(ctx, to.with_values({}));
        if (to.values.type == SPROCKET_PATTERN) {
            return;
        }
        list_starts(ctx, mask_.view(), a_.entries, starts_);
        if (how_ == SPROCKET_ASSEMBLE_NONE) {
            fill_sequence(ctx, as_positions(to.values), to.entries.bound, 0, 1);
        } else {
            route_values(ctx, {false, {}, starts_, {}, how_}, a_.values, to.entries, 1, to.values);
        }
    }

private:
    void mark(context& ctx) const override
    {
        clear_mask(ctx);
        for_each_slice<int64_t>(ctx, {a_.offsets, a_.rows}, a_.entries,
                                mark_distinct{a_.offsets, a_.column_indices, mask_.view()});
    }

    sprocket_assembly how_;
    index_array starts_;
};

} // namespace

stage_pointer merge_stage(workspace& memory, const any_view& a, sprocket_assembly how, index_array starts)
{
    return std::make_shared<merge_duplicates>(memory, a, how, starts);
}

} // namespace sprocket::detail
