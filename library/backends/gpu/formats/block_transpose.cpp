// The pattern is transposed with each block's number as its value, and the blocks then follow in one pass.
#include "backends/gpu/formats/block.hpp"
#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/gather.hpp"
#include "backends/gpu/sort/transpose.hpp"
#include "backends/workspace.hpp"

namespace sprocket::detail {

namespace {

csr_view with_values(csr_view a, index_array numbers)
{
    a.values = {numbers.data, numbers.wide ? SPROCKET_INT64 : SPROCKET_INT32};
    return a;
}

struct block_transpose_layout {
    index_array numbers;
    index_array origins;
    void* transposition;

    block_transpose_layout(workspace& memory, const csr_view& a, const csr_view& t)
        : numbers(memory.take_indices(a.entries.bound, a.entries.bound > INT32_MAX)),
          origins(memory.take_indices(a.entries.bound, numbers.wide)),
          transposition(memory.take_bytes(static_cast<int64_t>(transpose_bytes(a, with_values(t, origins)))))
    {
    }
};

} // namespace

std::size_t transpose_blocks_bytes(const bsr_view& a, const csr_view& t)
{
    return t.values.type == SPROCKET_PATTERN ? transpose_bytes(a.blocks, t)
                                             : bytes_for<block_transpose_layout>(a.blocks, t);
}

void transpose_blocks(context& ctx, const bsr_view& a, const csr_view& t, void* buffer)
{
    if (t.values.type == SPROCKET_PATTERN) {
        transpose(ctx, a.blocks, t, buffer);
        return;
    }
    const scratch<block_transpose_layout> work(ctx, buffer, a.blocks, t);
    fill_sequence(ctx, work->numbers, a.blocks.entries.bound, 0, 1);
    transpose(ctx, with_values(a.blocks, work->numbers), with_values(t, work->origins), work->transposition);
    gather_groups(ctx, a.blocks.values, work->origins, a.blocks.entries, a.shape.cells(), t.values);
}

} // namespace sprocket::detail
