// A bit for each element of a source, set where it is kept. Once ranked, the mask tells at once where any element goes.
#pragma once

#include "backends/cpu/team.hpp"
#include "backends/workspace.hpp"
#include "model/scores.hpp"

namespace sprocket::detail::cpu {

/// Clear it, mark it, rank it, then read it.
class bit_mask {
public:
    bit_mask(workspace& memory, int64_t bits) : groups_(memory.take<group>(bits / group_bits + 1)) {}

    /// The one that a step's scratch starts with.
    static bit_mask in(void* scratch)
    {
        workspace memory(scratch);
        return {memory, 0};
    }

    void clear(team crew, int64_t bits) const;
    /// Returns how many are set.
    int64_t rank_all(team crew, int64_t bits) const;

    /// Sets the bits i of a range for which keeps(i). Threads may mark ranges that share a word.
    template <class Test>
    void mark(range among, Test keeps) const
    {
        for (int64_t first = among.first; first < among.last;) {
            const int shift = static_cast<int>(first & 63);
            const int count = count_before(among.last, first, 64 - shift);
            // A byte for each test lets the compiler vectorise them, and a product packs eight bytes into eight bits.
            uint64_t flags[8] = {};
            for (int k = 0; k < count; ++k) {
                reinterpret_cast<uint8_t*>(flags)[k] = keeps(first + k) ? 1 : 0;
            }
            uint64_t bits = 0;
            for (int byte = 0; byte < 8; ++byte) {
                bits |= flags[byte] * 0x0102040810204080 >> 56 << 8 * byte;
            }
            if (count == 64) {
                word_at(first) = bits;
            } else {
                __atomic_fetch_or(&word_at(first), bits << shift, __ATOMIC_RELAXED);
            }
            first += count;
        }
    }

    /// The same for one bit, which costs little if it is set already.
    void set(int64_t position, bool is_wanted) const
    {
        const uint64_t bit = uint64_t{is_wanted} << (position & 63);
        if ((bit & ~__atomic_load_n(&word_at(position), __ATOMIC_RELAXED)) != 0) {
            __atomic_fetch_or(&word_at(position), bit, __ATOMIC_RELAXED);
        }
    }

    /// visit(first, count, flags) for each word's part of a range. A flag is a byte, and zero where its bit is clear.
    template <class Visit>
    void for_each_word(range among, Visit visit) const
    {
        for (int64_t first = among.first; first < among.last;) {
            const int shift = static_cast<int>(first & 63);
            const int count = count_before(among.last, first, 64 - shift);
            const uint64_t bits = word_at(first) >> shift;
            uint64_t flags[8];
            for (int byte = 0; byte < 8; ++byte) {
                flags[byte] = (bits >> 8 * byte & 0xff) * 0x0101010101010101 & 0x8040201008040201;
            }
            visit(first, count, reinterpret_cast<const uint8_t*>(flags));
            first += count;
        }
    }

    /// The number of set bits before `position`.
    int64_t rank(int64_t position) const
    {
        const auto at = static_cast<uint64_t>(position);
        const group& own = groups_[at / group_bits];
        const uint64_t in_group = own.words_before >> at / 64 % group_words * rank_bits & ((1 << rank_bits) - 1);
        return own.before + static_cast<int64_t>(in_group) +
               __builtin_popcountll(word_at(position) & ((uint64_t{1} << at % 64) - 1));
    }

    /// visit(position, rank) for the set bits, as long as their rank is below `capacity`. Each thread takes a copy of
    /// `visit` through ascending positions, so that may keep a state.
    template <class Visit>
    void for_each_set(team crew, int64_t bits, int64_t capacity, const Visit& visit) const
    {
        const auto walk = [=, *this](range words) {
            Visit own = visit;
            int64_t to = rank(words.first * 64);
            for (int64_t first = words.first * 64; first < words.last * 64; first += 64) {
                for (uint64_t left = word_at(first); left != 0 && to < capacity; left &= left - 1) {
                    own(first + __builtin_ctzll(left), to++);
                }
            }
        };
        crew.split({0, divide_up(bits, 64)}, walk, 32);
    }

private:
    static constexpr int rank_bits = 9;
    static constexpr int group_words = 64 / rank_bits;
    static constexpr int group_bits = 64 * group_words;

    struct group {
        int64_t before;        ///< the set bits before it
        uint64_t words_before; ///< a field of `rank_bits` for each word, with those before that in the group
        uint64_t words[group_words];
    };

    uint64_t& word_at(int64_t position) const
    {
        const uint64_t word = static_cast<uint64_t>(position) / 64;
        return groups_[word / group_words].words[word % group_words];
    }

    group* groups_;
};

/// For a `keep` whose criterion is a count.
void mark_largest(team crew, const matrix_view& a, const selection& keep, score_scales scales, bit_mask mask);
/// The key that has `rank` smaller or equal ones before it.
uint64_t key_of_rank(team crew, const matrix_view& a, int64_t rank);

} // namespace sprocket::detail::cpu
