// Dense to dense by a threshold. A launch takes several matrices, since a layer of a model is too small to keep a GPU
// busy alone.
#include "backends/backend.hpp"
#include "backends/gpu/primitives/block.hpp"
#include "backends/gpu/primitives/divisor.hpp"
#include "backends/gpu/primitives/element_run.hpp"
#include "backends/gpu/select/steps.hpp"
#include "model/dispatch.hpp"
#include "model/magnitude.hpp"

namespace sprocket::detail {

namespace {

using chunk_tile = tuning::zero_chunks;
template <class Word>
using single_tile = tuning::zero_singly<Word>;

/// Its first blocks take whole chunks, and the others single elements: the last few, or all if rows have gaps.
struct pruned_matrix {
    int64_t first_block = INT64_MAX;
    const void* from = nullptr;
    void* to = nullptr;
    key_range keys;
    int64_t chunks = 0;
    int64_t elements = 0;
    int64_t columns = 0;
    int64_t from_stride = 0;
    int64_t to_stride = 0;
    row_splitter rows{1};
};

struct pruned_matrices {
    static_assert((most_steps_together & (most_steps_together - 1)) == 0, "a block finds its own by bisection");

    pruned_matrix at[most_steps_together];
};

template <class Word>
SPROCKET_DEVICE void zero_in_chunks(const pruned_matrix& own, value_type type, int64_t first)
{
    using chunk = element_run<Word>;
    const wave_slice<chunk_tile::items> slice(first, own.chunks);
    chunk loaded[chunk_tile::items];
    slice.load(loaded, [&](int64_t i) { return static_cast<const chunk*>(own.from)[i]; });
    const keep_test<Word> keeps(own.keys, type);
    slice.for_each([&](int round) {
        static_cast<chunk*>(own.to)[slice.position(round)] =
            loaded[round].only([&](int k) { return keeps(loaded[round][k]); });
    });
}

template <class Word>
SPROCKET_DEVICE void zero_singly(const pruned_matrix own, value_type type, int64_t first)
{
    const wave_slice<single_tile<Word>::items> slice(first, own.elements);
    const row_splitter::origin start = own.rows.at(slice.first);
    const auto address = [&](auto* values, int64_t stride, int round) {
        const uint32_t rows = own.rows.rows_after(start.lead, slice.offset(round));
        return values + (start.row * stride + start.column + lane_index()) + rows * (stride - own.columns) +
               round * wave_size;
    };
    Word values[single_tile<Word>::items];
    SPROCKET_UNROLL
    for (int round = 0; round < single_tile<Word>::items; ++round) {
        const Word* const from = address(static_cast<const Word*>(own.from), own.from_stride, round);
        values[round] = slice.has(round) ? Word{*from} : Word{};
    }
    const keep_test<Word> keeps(own.keys, type);
    SPROCKET_UNROLL
    for (int round = 0; round < single_tile<Word>::items; ++round) {
        Word* const to = address(static_cast<Word*>(own.to), own.to_stride, round);
        const Word value = keeps(values[round]) ? Word{values[round]} : Word{};
        if (slice.has(round)) {
            *to = value;
        }
    }
}

template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(chunk_tile::threads, chunk_tile::resident)
    zero_dropped_kernel(pruned_matrices all, value_type type)
{
    int number = 0;
    SPROCKET_UNROLL
    for (int step = most_steps_together / 2; step > 0; step /= 2) {
        number += block_index() >= all.at[number + step].first_block ? step : 0;
    }
    const pruned_matrix& own = all.at[number];
    int64_t block = block_index() - own.first_block;
    if (block * chunk_tile::size < own.chunks) {
        return zero_in_chunks<Word>(own, type, block * chunk_tile::size);
    }
    block -= divide_up(own.chunks, chunk_tile::size);
    zero_singly<Word>(own, type, own.chunks * element_run<Word>::size + block * single_tile<Word>::size);
}

/// Matrices that together have more tiles than a grid holds take several launches.
template <class Word>
void launch_matrices(context& ctx, const step* steps, int count)
{
    constexpr int64_t most_blocks = UINT32_MAX / chunk_tile::threads;
    const auto by_rows = [](const matrix_view& a) { return dense_of(a.column_major ? a.transposed() : a); };
    const auto is_in_chunks = [](const dense_view& a) {
        return (a.row_stride == a.columns || a.rows == 1) && starts_chunk(a.values.data);
    };
    pruned_matrices all;
    int64_t blocks = 0;
    for (int i = 0; i < count; ++i) {
        const dense_view a = by_rows(steps[i].in);
        const dense_view c = by_rows(steps[i].out);
        const int64_t chunks = is_in_chunks(a) && is_in_chunks(c) ? a.elements() / element_run<Word>::size : 0;
        const int64_t own_blocks = divide_up(chunks, chunk_tile::size) +
                                   divide_up(a.elements() - chunks * element_run<Word>::size, single_tile<Word>::size);
        if (i > 0 && blocks + own_blocks > most_blocks) {
            launch_matrices<Word>(ctx, steps + i, count - i);
            break;
        }
        all.at[i] = {blocks,       a.values.data, c.values.data, steps[i].keep.keys, chunks,
                     a.elements(), a.columns,     a.row_stride,  c.row_stride,       row_splitter(a.columns)};
        blocks += own_blocks;
    }
    launch(ctx, zero_dropped_kernel<Word>, {blocks, chunk_tile::threads}, all, steps[0].in.type);
}

} // namespace

void zero_dropped_together(context& ctx, const step* steps, int count)
{
    with_word(steps[0].in.type, [&](auto word) { launch_matrices<decltype(word)>(ctx, steps, count); });
}

void zero_dropped(context& ctx, const step& work)
{
    zero_dropped_together(ctx, &work, 1);
}

} // namespace sprocket::detail
