#include "model/key_range.hpp"

#include <cmath>

namespace sprocket::detail {

namespace {

double magnitude_of_float(uint64_t key, const value_traits& format)
{
    const uint64_t hidden_bit = uint64_t{1} << format.fraction_bits;
    const int exponent = static_cast<int>(key >> format.fraction_bits);
    if (format.has_infinity && exponent == (1 << format.exponent_bits) - 1) {
        return INFINITY;
    }
    const int bias = (1 << (format.exponent_bits - 1)) - 1;
    const uint64_t significand = key % hidden_bit + (exponent > 0 ? hidden_bit : 0);
    return std::ldexp(static_cast<double>(significand), greater(exponent, 1) - bias - format.fraction_bits);
}

uint64_t least_float_above(double threshold, value_type type)
{
    const value_traits format = traits_of(type);
    uint64_t low = 0;
    for (uint64_t high = greatest_number_key(type) + 1; low < high;) {
        const uint64_t middle = low + (high - low) / 2;
        if (magnitude_of_float(middle, format) > threshold) {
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
    const uint64_t greatest = greatest_number_key(type);
    if (!is_integer(type)) {
        return {least_float_above(threshold, type), greatest, device_threshold};
    }
    if (threshold >= 0x1p64) {
        return key_range::none();
    }
    return {threshold < 0 ? 0 : static_cast<uint64_t>(threshold) + 1, greatest, device_threshold};
}

uint64_t greatest_number_key(value_type type)
{
    const uint64_t all = low_bits(key_bits(type));
    if (is_integer(type)) {
        return is_unsigned(type) ? all : all / 2 + 1;
    }
    const value_traits format = traits_of(type);
    return format.has_infinity ? all >> format.fraction_bits << format.fraction_bits : all - 1;
}

int key_bits(value_type type)
{
    return is_integer(type) ? 8 * bytes_of(type) : traits_of(type).exponent_bits + traits_of(type).fraction_bits;
}

} // namespace sprocket::detail
