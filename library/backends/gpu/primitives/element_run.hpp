// Neighbouring elements that move as one. By default they are a *chunk* of 16 bytes, the widest load there is.
#pragma once

#include "model/arithmetic.hpp"

#include <type_traits>

namespace sprocket::detail {

constexpr int chunk_bytes = 16;

SPROCKET_HOST_DEVICE bool starts_chunk(const void* address)
{
    return reinterpret_cast<std::uintptr_t>(address) % chunk_bytes == 0;
}

template <class Word, int Size = chunk_bytes / sizeof(Word)>
struct alignas(lesser<std::size_t>(Size * sizeof(Word), chunk_bytes)) element_run {
    static constexpr int size = Size;

    /// Small elements stay packed, or each load would be unpacked, and so waited for, before the next is issued.
    using cell = std::conditional_t<sizeof(Word) < 4, uint32_t, Word>;
    static constexpr int in_cell = sizeof(Word) < 4 ? 4 / sizeof(Word) : 1;

    cell cells[Size / in_cell];

    SPROCKET_DEVICE Word operator[](int k) const
    {
        if constexpr (in_cell == 1) {
            return cells[k];
        } else {
            return static_cast<Word>(cells[k / in_cell] >> shift_of(k));
        }
    }

    /// Zero in place of each element k for which stays(k) is false.
    template <class Stays>
    SPROCKET_DEVICE element_run only(Stays stays) const
    {
        element_run kept = *this;
        SPROCKET_UNROLL
        for (int k = 0; k < Size; ++k) {
            if constexpr (in_cell == 1) {
                kept.cells[k] = stays(k) ? cell{cells[k]} : cell{};
            } else {
                kept.cells[k / in_cell] &= stays(k) ? UINT32_MAX : ~(uint32_t{Word(-1)} << shift_of(k));
            }
        }
        return kept;
    }

    /// The same by a bit for each.
    SPROCKET_DEVICE element_run marked(uint32_t bits) const
    {
        return only([&](int k) { return (bits >> k & 1) != 0; });
    }

    /// From any address. Those after the first `count` are zero.
    SPROCKET_DEVICE static element_run load(const Word* from, int count)
    {
        if (moves_as_one(from, count)) {
            return *reinterpret_cast<const element_run*>(from);
        }
        element_run loaded{};
        SPROCKET_UNROLL
        for (int k = 0; k < Size; ++k) {
            if constexpr (in_cell == 1) {
                loaded.cells[k] = k < count ? cell{from[k]} : cell{};
            } else {
                loaded.cells[k / in_cell] |= k < count ? cell{from[k]} << shift_of(k) : 0;
            }
        }
        return loaded;
    }

    SPROCKET_DEVICE void store(Word* to, int count) const
    {
        if (moves_as_one(to, count)) {
            *reinterpret_cast<element_run*>(to) = *this;
            return;
        }
        SPROCKET_UNROLL
        for (int k = 0; k < Size; ++k) {
            if (k < count) {
                // Volatile, or the compiler folds both ways into this slower one. For whole chunks it is no slower.
                static_cast<std::conditional_t<sizeof(Word) == chunk_bytes, Word, volatile Word>*>(to)[k] = (*this)[k];
            }
        }
    }

private:
    SPROCKET_DEVICE static int shift_of(int k) { return k % in_cell * 32 / in_cell; }

    SPROCKET_DEVICE static bool moves_as_one(const Word* address, int count)
    {
        return count >= Size && reinterpret_cast<std::uintptr_t>(address) % alignof(element_run) == 0;
    }
};

} // namespace sprocket::detail
