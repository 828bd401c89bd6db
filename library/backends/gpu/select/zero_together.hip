// Thresholds for several dense matrices in one launch, since a layer of a model is too small to keep a GPU busy alone.
#include "backends/backend.hpp"
#include "backends/gpu/primitives/block.hpp"
#include "backends/gpu/select/steps.hpp"
#include "model/dispatch.hpp"
#include "model/magnitude.hpp"

namespace sprocket::detail {

namespace {

struct pruned_arrays {
    struct {
        void* values;
        int64_t count;
        key_range keys;
        int64_t end_block;
    } at[most_steps_together];
};

template <class Word>
struct alignas(16) chunk {
    static constexpr int size = 16 / sizeof(Word);
    Word at[size];
};

template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::zero_chunks::threads, 0)
    zero_together_kernel(pruned_arrays all, value_type type)
{
    using tile = tuning::zero_chunks;
    int number = 0;
    int64_t block = block_index();
    for (; block_index() >= all.at[number].end_block; ++number) {
        block = block_index() - all.at[number].end_block;
    }
    const auto& own = all.at[number];
    const keep_test<Word> keeps(own.keys, type);
    auto* const chunks = static_cast<chunk<Word>*>(own.values);
    const int64_t whole = own.count / chunk<Word>::size;
    const wave_slice<tile::items> slice(block * tile::size, whole);
    chunk<Word> loaded[tile::items];
    slice.load(loaded, [&](int64_t i) { return chunks[i]; });
    slice.for_each([&](int round) {
        SPROCKET_UNROLL
        for (Word& value : loaded[round].at) {
            value = keeps(value) ? value : Word{};
        }
        chunks[slice.position(round)] = loaded[round];
    });
    if (block == 0 && thread_index() < own.count % chunk<Word>::size) {
        Word& value = static_cast<Word*>(own.values)[whole * chunk<Word>::size + thread_index()];
        value = keeps(value) ? value : Word{};
    }
}

} // namespace

void zero_dropped_together(context& ctx, const step* steps, int count)
{
    using tile = tuning::zero_chunks;
    const value_type type = steps[0].in.type;
    pruned_arrays all{};
    int64_t blocks = 0;
    for (int i = 0; i < count; ++i) {
        const matrix_view& a = steps[i].in;
        if (a.values == steps[i].out.values && a.value_count() == a.entries && bytes_of(type) <= 8 &&
            reinterpret_cast<std::uintptr_t>(a.values) % sizeof(word128) == 0) {
            blocks += divide_up(a.entries * bytes_of(type), tile::size * sizeof(word128));
        } else {
            zero_dropped(ctx, steps[i]);
        }
        all.at[i] = {a.values, a.entries, steps[i].keep.keys, blocks};
    }
    with_word(type, [&](auto word) {
        if constexpr (sizeof word <= 8) {
            launch(ctx, zero_together_kernel<decltype(word)>, {blocks, tile::threads}, all, type);
        }
    });
}

} // namespace sprocket::detail
