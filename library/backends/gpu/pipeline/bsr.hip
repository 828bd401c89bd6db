// The stages over backends/gpu/formats/block.hpp.
#include "backends/gpu/formats/block.hpp"
#include "backends/gpu/pipeline/stage.hpp"

namespace sprocket::detail {

namespace {

bsr_view blocks_of(const any_view& a)
{
    return {{a.segments(), divide_up(a.columns, a.block_width), a.entries, a.offsets, a.column_indices, a.values},
            {a.block_height, a.block_width, a.column_major}};
}

class pack_blocks : public stage {
public:
    pack_blocks(workspace& memory, const any_view& a, const any_view& target)
        : a_(a.csr()), counted_(blocks_of(target)),
          buffer_(memory.take_bytes(static_cast<int64_t>(to_blocks_bytes(a_, counted_.shape))))
    {
        csr_view& blocks = counted_.blocks;
        const int64_t most =
            blocks.columns > a.entries.bound / blocks.rows ? a.entries.bound : blocks.rows * blocks.columns;
        blocks.entries = most;
        blocks.offsets = memory.take_indices(blocks.rows + 1, most > INT32_MAX);
        result_ = target;
        result_.entries = take_count(memory, most);
    }

    void count(context& ctx) const override { count_blocks(ctx, a_, counted_, result_.entries.on_device, buffer_); }

    void write(context& ctx, const any_view& to) const override
    {
        copy_offsets(ctx, counted_.blocks.offsets, to.offsets, to.segments() + 1, to.entries.bound);
        fill_blocks(ctx, a_, blocks_of(to), buffer_);
    }

private:
    csr_view a_;
    bsr_view counted_;
    void* buffer_;
};

class unpack_blocks : public stage {
public:
    explicit unpack_blocks(const any_view& a) : a_(blocks_of(a))
    {
        result_ = a.shaped_as(SPROCKET_CSR, a.value_count());
        result_.rows = round_up(a.rows, a.block_height);
        result_.columns = round_up(a.columns, a.block_width);
    }

    void write(context& ctx, const any_view& to) const override { expand_blocks(ctx, a_, to.csr(), {}); }

private:
    bsr_view a_;
};

} // namespace

stage_pointer to_bsr_stage(workspace& memory, const any_view& a, const any_view& target)
{
    return std::make_shared<pack_blocks>(memory, a, target);
}

stage_pointer from_bsr_stage(const any_view& a)
{
    return std::make_shared<unpack_blocks>(a);
}

} // namespace sprocket::detail
