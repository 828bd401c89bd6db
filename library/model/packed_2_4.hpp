// The layout of SPROCKET_PACKED_2_4.
#pragma once

#include "model/arithmetic.hpp"

#include <type_traits>

namespace sprocket::detail {

/// The positions of 16 bytes of packed values fill one word, four bits for each group. Words lie so that a thread of a
/// sparse tensor core finds those that it needs side by side.
template <class Word>
struct packed_layout {
    using positions = std::conditional_t<sizeof(Word) == 1, uint32_t, uint16_t>;
    static constexpr int groups = 2 * sizeof(positions);

    /// Of the word that is number `word` of its row.
    SPROCKET_DEVICE static int64_t place_of(int64_t row, int64_t word, int64_t rows)
    {
        // A strip of rows is dealt out, eight at a time. Then each 2 x 2 block of words is transposed, and columns of
        // such blocks follow each other.
        constexpr int ways = 2 * sizeof(Word);
        const int64_t within = row & (8 * ways - 1);
        const int64_t dealt = row - within + (within & 7) * ways + (within >> 3);
        return (word >> 1) * rows * 2 + (dealt >> 1) * 4 + (word & 1) * 2 + (dealt & 1);
    }

    /// The two positions that are stored for a group, given which of its elements are not zero. Spare ones are chosen
    /// as PyTorch does: the third element if it is free, and otherwise the fourth.
    SPROCKET_DEVICE static uint32_t positions_for(uint32_t nonzeros)
    {
        nonzeros |= (nonzeros & (nonzeros - 1)) == 0 ? 4 : 0;
        nonzeros |= nonzeros == 4 ? 8 : 0;
        const uint32_t first = (nonzeros & 1) != 0 ? 0 : (nonzeros & 2) != 0 ? 1 : 2;
        const uint32_t second = (nonzeros & 8) != 0 ? 3 : (nonzeros & 4) != 0 ? 2 : 1;
        return first | second << 2;
    }
};

struct four_flags {
    bool at[4];
};

/// An element is among the two largest if it beats two of the other three. The earlier of equals wins.
template <class Key>
SPROCKET_DEVICE four_flags two_largest(const Key (&key)[4])
{
    const auto two_of = [](bool x, bool y, bool z) { return (x && y) || ((x || y) && z); };
    return {{two_of(key[0] >= key[1], key[0] >= key[2], key[0] >= key[3]),
             two_of(key[1] > key[0], key[1] >= key[2], key[1] >= key[3]),
             two_of(key[2] > key[0], key[2] > key[1], key[2] >= key[3]),
             two_of(key[3] > key[0], key[3] > key[1], key[3] > key[2])}};
}

} // namespace sprocket::detail
