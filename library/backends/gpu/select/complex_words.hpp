// The rankings in registers have kernels of their own for complex values, and hold only their moduli.
#pragma once

#include "backends/gpu/platform/square_root.hpp"
#include "model/dispatch.hpp"
#include "model/magnitude.hpp"

namespace sprocket::detail {

/// Tells COMPLEX64 from the other types of its size, whose keys are twice as wide.
enum class complex64_word : uint64_t {};

template <class Word>
constexpr bool is_complex_word = std::is_same_v<Word, complex64_word> || std::is_same_v<Word, word128>;

template <class Visitor>
void with_ranked_word(value_type type, Visitor&& visit)
{
    type == SPROCKET_COMPLEX64 ? visit(complex64_word{}) : with_word(type, visit);
}

/// The bits of the real number that ranks as a value does: its modulus, or the value itself.
template <class Word>
SPROCKET_DEVICE auto as_real(Word value)
{
    if constexpr (std::is_same_v<Word, complex64_word>) {
        return static_cast<uint32_t>(magnitude_key<branchless_root>(static_cast<uint64_t>(value), SPROCKET_COMPLEX64));
    } else if constexpr (is_complex_word<Word>) {
        return magnitude_key<branchless_root>(value, SPROCKET_COMPLEX128);
    } else {
        return value;
    }
}

template <class Word>
using real_word = std::conditional_t<std::is_same_v<Word, complex64_word>, uint32_t,
                                     std::conditional_t<is_complex_word<Word>, uint64_t, Word>>;

template <class Word>
using held_key = key_of<real_word<Word>>;

} // namespace sprocket::detail
