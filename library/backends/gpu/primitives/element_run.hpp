// Neighbouring elements of 2 or 4 bytes, which move as one where their address and the array's end allow.
#pragma once

#include "model/arithmetic.hpp"

namespace sprocket::detail {

constexpr int run_size = 8;

template <class Word>
struct alignas(16) element_run {
    static constexpr int in_word = 4 / sizeof(Word);

    /// Packed, or each load would be unpacked, and so waited for, before the next is issued.
    uint32_t words[run_size / in_word];

    SPROCKET_DEVICE static bool moves_as_one(const Word* address, int count)
    {
        return count >= run_size && reinterpret_cast<std::uintptr_t>(address) % alignof(element_run) == 0;
    }

    /// Those after the first `count` are zero.
    SPROCKET_DEVICE static element_run load(const Word* from, int count)
    {
        if (moves_as_one(from, count)) {
            return *reinterpret_cast<const element_run*>(from);
        }
        element_run loaded{};
        SPROCKET_UNROLL
        for (int k = 0; k < run_size; ++k) {
            loaded.words[k / in_word] |= k < count ? uint32_t{from[k]} << k % in_word * 16 : 0;
        }
        return loaded;
    }

    SPROCKET_DEVICE Word operator[](int k) const { return static_cast<Word>(words[k / in_word] >> k % in_word * 16); }

    /// Zero in place of those whose bit is not set.
    SPROCKET_DEVICE void store(Word* to, int count, uint32_t kept)
    {
        SPROCKET_UNROLL
        for (int k = 0; k < run_size; ++k) {
            words[k / in_word] &= (kept >> k & 1) != 0 ? UINT32_MAX : ~(uint32_t{Word(-1)} << k % in_word * 16);
        }
        if (moves_as_one(to, count)) {
            *reinterpret_cast<element_run*>(to) = *this;
            return;
        }
        SPROCKET_UNROLL
        for (int k = 0; k < run_size; ++k) {
            if (k < count) {
                // Volatile, or the compiler folds both ways into this slower one.
                static_cast<volatile Word*>(to)[k] = (*this)[k];
            }
        }
    }
};

} // namespace sprocket::detail
