// Dense to dense by a mask. No element changes its place, so the target may be the source.
#include "backends/gpu/primitives/divisor.hpp"
#include "backends/gpu/primitives/element_run.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/gpu/select/marks.hpp"
#include "backends/gpu/select/steps.hpp"
#include "model/casts.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

template <class Word>
struct marked_chunk {
    element_run<Word> values;
    uint32_t kept;
};

template <class Word>
struct load_chunk {
    mask_view mask;
    const element_run<Word>* from; ///< null for `ones`
    element_run<Word> ones;

    SPROCKET_DEVICE marked_chunk<Word> operator()(int64_t i) const
    {
        const int64_t first = i * element_run<Word>::size;
        marked_chunk<Word> loaded{ones, mask.words<uint32_t>()[first >> 5] >> (first & 31)};
        if (from != nullptr) {
            loaded.values = from[i];
        }
        return loaded;
    }
};

template <class Word>
struct store_chunk {
    element_run<Word>* to;

    SPROCKET_DEVICE void operator()(int64_t i, marked_chunk<Word> loaded) const
    {
        to[i] = loaded.values.marked(loaded.kept);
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
        return d.values.data == nullptr || (d.row_stride == d.columns && starts_chunk(d.values.data));
    };
    int64_t done = 0;
    if (is_in_chunks(a) && is_in_chunks(c)) {
        with_word(c.values.type, [&](auto word) {
            using Word = decltype(word);
            using chunk = element_run<Word>;
            const load_chunk<Word> load{mask, static_cast<const chunk*>(a.values.data),
                                        bit_cast<chunk>(chunk_of_ones(c.values.type))};
            for_each_loaded(ctx, c.elements() / chunk::size, load,
                            store_chunk<Word>{static_cast<chunk*>(c.values.data)});
            done = c.elements() / chunk::size * chunk::size;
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
