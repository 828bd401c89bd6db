// Dense to dense by a mask. No element changes its place, so the target may be the source.
#include "backends/gpu/primitives/divisor.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/gpu/select/marks.hpp"
#include "backends/gpu/select/steps.hpp"
#include "model/casts.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

/// Sixteen bytes of values, and their bits of the mask.
struct chunk {
    uint64_t low;
    uint64_t high;
    uint32_t kept;
};

template <class Word>
constexpr int in_chunk = 16 / sizeof(Word);

template <class Word>
struct load_chunk {
    mask_view mask;
    const word128* from; ///< null for `ones`
    word128 ones;

    SPROCKET_DEVICE chunk operator()(int64_t i) const
    {
        const int64_t first = i * in_chunk<Word>;
        chunk loaded{ones.low, ones.high, mask.words<uint32_t>()[first >> 5] >> (first & 31)};
        if (from != nullptr) {
            const word128 values = from[i];
            loaded.low = values.low;
            loaded.high = values.high;
        }
        return loaded;
    }
};

template <class Word>
struct store_chunk {
    word128* to;

    /// All bits of the kept values among eight bytes.
    SPROCKET_DEVICE static uint64_t spread(uint32_t kept)
    {
        constexpr int bits = 8 * lesser<int>(sizeof(Word), 8);
        uint64_t result = 0;
        SPROCKET_UNROLL
        for (int k = 0; k < 64 / bits; ++k) {
            result |= (kept >> k & 1) != 0 ? UINT64_MAX >> (64 - bits) << k * bits : 0;
        }
        return result;
    }

    SPROCKET_DEVICE void operator()(int64_t i, chunk loaded) const
    {
        to[i] = {loaded.low & spread(loaded.kept), loaded.high & spread(loaded.kept >> in_chunk<Word> / 2)};
    }
};

word128 chunk_of_ones(value_type type)
{
    uint64_t ones = bits_of_one(type);
    for (int bits = 8 * bytes_of(type); bits < 64; bits *= 2) {
        ones |= ones << bits;
    }
    return {ones, bytes_of(type) == 16 ? 0 : ones};
}

} // namespace

void keep_marked(context& ctx, const step& work)
{
    const mask_view mask = scratch<marks>(ctx, work.scratch, work)->view();
    const dense_view a = dense_of(work.in);
    const dense_view c = dense_of(work.out);
    const auto is_in_chunks = [](const dense_view& d) {
        return d.values.data == nullptr ||
               (d.row_stride == d.columns && reinterpret_cast<std::uintptr_t>(d.values.data) % sizeof(word128) == 0);
    };
    int64_t done = 0;
    if (is_in_chunks(a) && is_in_chunks(c)) {
        with_word(c.values.type, [&](auto word) {
            using Word = decltype(word);
            const load_chunk<Word> load{mask, static_cast<const word128*>(a.values.data), chunk_of_ones(c.values.type)};
            for_each_loaded(ctx, c.elements() / in_chunk<Word>, load,
                            store_chunk<Word>{static_cast<word128*>(c.values.data)});
            done = c.elements() / in_chunk<Word> * in_chunk<Word>;
        });
    }
    for_each<1>(ctx, c.elements() - done,
                [=, rows = divisor(c.columns), one = bits_of_one(c.values.type)] __device__(int64_t i) {
                    const auto [row, column] = rows.divide(done + i);
                    const uint64_t kept = mask.test(done + i) ? UINT64_MAX : 0;
                    const word128 value = load_value(a.values, a.position(row, column));
                    store_value(c.values, c.position(row, column),
                                {(a.values.data != nullptr ? value.low : one) & kept, value.high & kept});
                });
}

} // namespace sprocket::detail
