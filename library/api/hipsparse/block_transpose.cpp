// The pattern is transposed with each block's number as its value, and the blocks then follow in one pass.
#include "api/hipsparse/block_transpose.hpp"

#include "backends/workspace.hpp"

namespace sprocket::front {

namespace {

csr_view with_values(csr_view a, index_array numbers)
{
    a.values = {numbers.data, numbers.wide ? SPROCKET_INT64 : SPROCKET_INT32};
    return a;
}

step transposing(const csr_view& a, const csr_view& t, void* buffer = nullptr)
{
    return {operation::transpose, view_of(a), view_of(t), buffer};
}

struct block_transpose_layout {
    index_array numbers;
    index_array origins;
    void* transposition;

    block_transpose_layout(workspace& memory, const context& ctx, const csr_view& a, const csr_view& t)
        : numbers(memory.take_indices(a.entries.bound, a.entries.bound > INT32_MAX)),
          origins(memory.take_indices(a.entries.bound, numbers.wide)),
          transposition(
              memory.take_bytes(static_cast<int64_t>(scratch_bytes(ctx, transposing(a, with_values(t, origins))))))
    {
    }
};

} // namespace

std::size_t transpose_blocks_bytes(const context& ctx, const bsr_view& a, const csr_view& t)
{
    return t.values.type == SPROCKET_PATTERN ? scratch_bytes(ctx, transposing(a.blocks, t))
                                             : bytes_for<block_transpose_layout>(ctx, a.blocks, t);
}

void transpose_blocks(context& ctx, const bsr_view& a, const csr_view& t, void* buffer)
{
    if (t.values.type == SPROCKET_PATTERN) {
        run(ctx, transposing(a.blocks, t, buffer));
        return;
    }
    const scratch<block_transpose_layout> work(ctx, buffer, ctx, a.blocks, t);
    routines_of(ctx).fill_sequence(ctx, work->numbers, a.blocks.entries.bound, 0, 1);
    run(ctx, transposing(with_values(a.blocks, work->numbers), with_values(t, work->origins), work->transposition));
    routines_of(ctx).gather_groups(ctx, a.blocks.values, work->origins, a.blocks.entries, a.shape.cells(), t.values);
}

} // namespace sprocket::front
