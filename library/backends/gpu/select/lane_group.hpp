// Ranking one group of N:M in a lane's registers.
#pragma once

#include "backends/gpu/primitives/element_run.hpp"
#include "backends/gpu/select/complex_words.hpp"
#include "backends/gpu/select/group_keys.hpp"
#include "model/numbers.hpp"

namespace sprocket::detail {

/// Where in its group a lane starts to read, and then wraps around. Groups of a power of two of chunks would otherwise
/// all come from the same few banks of shared memory.
template <class Word, int Width>
SPROCKET_DEVICE int first_read(int group)
{
    constexpr int chunks = Width / element_run<Word>::size;
    constexpr int chunks_across_banks = 8;
    if constexpr (Width > widest_by_pairs && chunks >= 2 && (Width & (Width - 1)) == 0) {
        return group == Width
                   ? lane_index() / greater(chunks_across_banks / chunks, 1) % chunks * element_run<Word>::size
                   : 0;
    } else {
        return 0;
    }
}

/// Reads a group that is wider than `Narrower` from shared memory, as real numbers, and pads it with zeros.
template <int Narrower, class Word, int Width>
SPROCKET_DEVICE void load_group(const Word* staged, int group, int first, bool is_in_chunks,
                                real_word<Word> (&values)[Width])
{
    using chunk = element_run<Word>;
    const auto has = [&](int k) { return k <= Narrower || k < group; };
    const auto place = [&](int k) {
        constexpr int wrap = (Width & (Width - 1)) == 0 ? Width - 1 : -1;
        return ((first + k / chunk::size * chunk::size) & wrap) + k % chunk::size;
    };
    if constexpr (chunk::size > 1 && Width % chunk::size == 0) {
        if (is_in_chunks) {
            SPROCKET_UNROLL
            for (int i = 0; i < Width; i += chunk::size) {
                wide_word bits{};
                if (has(i)) {
                    bits = *reinterpret_cast<const wide_word*>(staged + place(i));
                }
                SPROCKET_UNROLL
                for (int k = 0; k < chunk::size; ++k) {
                    // The padding gets no modulus, which is slow to compute.
                    values[i + k] = is_complex_word<Word> && !has(i) ? 0 : as_real(bit_cast<chunk>(bits)[k]);
                }
            }
            return;
        }
    }
    SPROCKET_UNROLL
    for (int k = 0; k < Width; ++k) {
        values[k] = has(k) ? as_real(staged[place(k)]) : 0;
    }
}

template <int Width>
SPROCKET_DEVICE uint32_t rotated(uint32_t bits, int by)
{
    constexpr uint32_t all = UINT32_MAX >> (32 - Width);
    return (bits << by | (bits & all) >> 1 >> (Width - 1 - by)) & all;
}

class group_ranker {
public:
    group_ranker(value_type type, int count, int group) : type_(type), keys_(type), count_(count), group_(group) {}

    /// A bit for each element that stays, of a group in shared memory that is over `Narrower` and up to `Width` wide.
    /// Its last `missing` elements belong to another row: they are read, but rank last.
    template <int Narrower, int Width, class Word>
    SPROCKET_DEVICE uint32_t largest(const Word* staged, bool is_in_chunks, int missing) const
    {
        const int first = first_read<Word, Width>(group_);
        real_word<Word> values[Width];
        load_group<Narrower>(staged, group_, first, is_in_chunks, values);
        if (missing != 0) {
            const uint32_t own = rotated<Width>(UINT32_MAX >> (32 - group_ + missing), first == 0 ? 0 : Width - first);
            SPROCKET_UNROLL
            for (int k = 0; k < Width; ++k) {
                values[k] = (own >> k & 1) != 0 ? values[k] : 0;
            }
        }
        return largest_of(values, first);
    }

private:
    /// A bit for each value that stays. They were read from place `first` on. Zeros at the end lose every tie.
    template <class Word, int Width>
    SPROCKET_DEVICE uint32_t largest_of(const Word (&values)[Width], int first) const
    {
        const auto key = [&](int k) { return keys_(values[k]); };
        const auto fill = [](auto& array, auto element) {
            SPROCKET_UNROLL
            for (int k = 0; k < static_cast<int>(sizeof array / sizeof *array); ++k) {
                array[k] = element(k);
            }
        };
        const auto by_network = [&](const auto& own) {
            const compared_keys found = compare_with_rank(own, count_ - 1);
            const uint32_t tied = rotated<Width>(found.tied, first);
            return rotated<Width>(found.above, first) | (tied ^ without_first(tied, count_ - popcount(found.above)));
        };
        // A float needs only its sign dropped and NaN capped, which takes a third of the instructions of `keys`.
        const bool is_float = !is_integer(type_);
        const key_of<Word> nan = keys_(static_cast<Word>(-1));
        if constexpr (compares_halves && sizeof(Word) <= 2 && Width > widest_by_pairs) {
            constexpr int half = Width / 2;
            constexpr uint32_t unsigned_bits = static_cast<Word>(-1) >> 1;
            halves own[half];
            if (is_float) {
                fill(own, [&](int k) {
                    const uint32_t both = halves::of(values[k], values[k + half]).bits;
                    return lesser(halves{both & halves::of(unsigned_bits, unsigned_bits).bits}, halves::of(nan, nan));
                });
            } else {
                fill(own, [&](int k) { return halves::of(key(k), key(k + half)); });
            }
            return by_network(own);
        } else {
            key_of<Word> own[Width];
            if (is_float) {
                fill(own, [&](int k) { return lesser(magnitude_key(values[k], SPROCKET_FLOAT32), nan); });
            } else if (sizeof(Word) == 8 && !is_unsigned(type_)) {
                fill(own, [&](int k) { return magnitude_key(values[k], SPROCKET_INT64); });
            } else {
                fill(own, [&](int k) { return sizeof(Word) == 8 ? values[k] : key(k); });
            }
            if constexpr (Width > widest_by_pairs) {
                return by_network(own);
            } else {
                return largest_by_pairs(own, count_);
            }
        }
    }

    value_type type_;
    rank_keys keys_;
    int count_;
    int group_;
};

} // namespace sprocket::detail
