#include "model/key_range.hpp"

#include <cmath>

namespace sprocket::detail {

namespace {

/// The binary floating-point format of a type's magnitudes.
struct float_format {
    int exponent_bits;
    int fraction_bits;

    uint64_t infinity() const { return ((uint64_t{1} << exponent_bits) - 1) << fraction_bits; }

    double magnitude(uint64_t key) const
    {
        if (key == infinity()) {
            return INFINITY;
        }
        const uint64_t hidden_bit = uint64_t{1} << fraction_bits;
        const int exponent = static_cast<int>(key >> fraction_bits);
        const int bias = (1 << (exponent_bits - 1)) - 1;
        const uint64_t significand = key % hidden_bit + (exponent > 0 ? hidden_bit : 0);
        return std::ldexp(static_cast<double>(significand), greater(exponent, 1) - bias - fraction_bits);
    }
};

float_format format_of(value_type type)
{
    return {traits_of(type).exponent_bits, traits_of(type).fraction_bits};
}

uint64_t least_integer_above(double threshold)
{
    if (threshold < 0) {
        return 0;
    }
    return threshold < 0x1p64 ? static_cast<uint64_t>(threshold) + 1 : UINT64_MAX;
}

uint64_t least_float_above(double threshold, float_format format)
{
    uint64_t low = 0;
    for (uint64_t high = format.infinity() + 1; low < high;) {
        const uint64_t middle = low + (high - low) / 2;
        if (format.magnitude(middle) > threshold) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

} // namespace

key_range keys_above(value_type type, double threshold, const void* device_threshold)
{
    if (is_integer(type)) {
        const uint64_t top_bit = uint64_t{1} << (key_bits(type) - 1);
        const uint64_t greatest = is_among(unsigned_types, type) ? top_bit - 1 + top_bit : top_bit;
        return {least_integer_above(threshold), greatest, device_threshold};
    }
    return {least_float_above(threshold, format_of(type)), format_of(type).infinity(), device_threshold};
}

int key_bits(value_type type)
{
    return is_integer(type) ? 8 * bytes_of(type) : format_of(type).exponent_bits + format_of(type).fraction_bits;
}

} // namespace sprocket::detail
