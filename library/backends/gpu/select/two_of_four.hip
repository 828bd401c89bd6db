// 2:4 pruning of a dense matrix in one pass: every group keeps as many, so each knows where its entries go.
#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/block.hpp"
#include "backends/gpu/primitives/divisor.hpp"
#include "backends/gpu/select/steps.hpp"
#include "model/dispatch.hpp"
#include "model/numbers.hpp"
#include "model/packed_2_4.hpp"

namespace sprocket::detail {

namespace {

/// Neighbouring elements that move as one where their address allows.
template <class T, int Count>
struct alignas(lesser<std::size_t>(Count * sizeof(T), 16)) pack {
    T at[Count];

    SPROCKET_DEVICE static pack load(const T* from)
    {
        if (reinterpret_cast<std::uintptr_t>(from) % alignof(pack) == 0) {
            return *reinterpret_cast<const pack*>(from);
        }
        pack loaded;
        SPROCKET_UNROLL
        for (int k = 0; k < Count; ++k) {
            loaded.at[k] = from[k];
        }
        return loaded;
    }

    SPROCKET_DEVICE void store(void* array, int64_t position) const
    {
        T* const to = static_cast<T*>(array) + position;
        if constexpr (alignof(pack) > sizeof(T)) {
            if (reinterpret_cast<std::uintptr_t>(to) % alignof(pack) != 0) {
                // Volatile, or the compiler folds both ways into this slower one.
                SPROCKET_UNROLL
                for (int k = 0; k < Count; ++k) {
                    static_cast<volatile T*>(to)[k] = at[k];
                }
                return;
            }
        }
        *reinterpret_cast<pack*>(to) = *this;
    }
};

SPROCKET_DEVICE void store_pair(index_array indices, int64_t position, int64_t origin, int first, int second)
{
    origin += indices.base;
    if (indices.wide) {
        pack<int64_t, 2>{{origin + first, origin + second}}.store(indices.data, position);
    } else {
        const auto narrow = static_cast<int32_t>(origin);
        pack<int32_t, 2>{{narrow + first, narrow + second}}.store(indices.data, position);
    }
}

/// The target is `c` or, if that has no indices, dense with `c_row_stride`.
template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::two_of_four<Word>::threads, 0)
    two_of_four_kernel(dense_view a, row_splitter rows, rank_keys keys, coo_view c, int64_t c_row_stride)
{
    using tile = tuning::two_of_four<Word>;
    const wave_slice<tile::items> slice(block_index() * tile::size, a.elements() / 4);
    const row_splitter::origin start = rows.at(slice.first);
    const bool has_gaps = a.row_stride != a.columns;
    pack<Word, 4> groups[tile::items];
    slice.load(groups, [&](int64_t group) {
        const int64_t gaps =
            has_gaps ? rows.after<int64_t>(start, group - slice.first).row * (a.row_stride - a.columns) : 0;
        return pack<Word, 4>::load(static_cast<const Word*>(a.values.data) + group * 4 + gaps);
    });

    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        if (!slice.has(round)) {
            return;
        }
        const Word(&value)[4] = groups[round].at;
        const key_of<Word> key[4] = {keys(value[0]), keys(value[1]), keys(value[2]), keys(value[3])};
        const four_flags largest = two_largest(key);
        const bool(&kept)[4] = largest.at;
        const int64_t group = slice.position(round);
        const auto [row, group_in_row] = rows.after<int64_t>(start, slice.offset(round));
        if (!c.column_indices) {
            const pack<Word, 4> pruned{{kept[0] ? value[0] : Word{}, kept[1] ? value[1] : Word{},
                                        kept[2] ? value[2] : Word{}, kept[3] ? value[3] : Word{}}};
            pruned.store(c.values.data, row * c_row_stride + group_in_row * 4);
            continue;
        }
        const auto first = [&](auto x, auto y, auto z) { return kept[0] ? x : kept[1] ? y : z; };
        const auto second = [&](auto x, auto y, auto z) { return kept[3] ? z : kept[2] ? y : x; };
        store_pair(c.column_indices, group * 2, group_in_row * 4, first(0, 1, 2), second(1, 2, 3));
        if (c.row_indices) {
            store_pair(c.row_indices, group * 2, row, 0, 0);
        }
        if (c.values.type != SPROCKET_PATTERN) {
            const pack<Word, 2> pair{{first(value[0], value[1], value[2]), second(value[1], value[2], value[3])}};
            pair.store(c.values.data, group * 2);
        }
    }
}

} // namespace

void two_of_four(context& ctx, const step& work)
{
    const dense_view a = dense_of(work.in);
    fill_sequence(ctx, work.out.offsets, a.rows + 1, 0, a.columns / 2);
    with_word(a.values.type, [&](auto word) {
        using tile = tuning::two_of_four<decltype(word)>;
        launch(ctx, two_of_four_kernel<decltype(word)>, {divide_up(a.elements() / 4, tile::size), tile::threads}, a,
               row_splitter(a.columns / 4), rank_keys(a.values.type), coo_of(work.out), work.out.leading_dimension);
    });
}

} // namespace sprocket::detail
