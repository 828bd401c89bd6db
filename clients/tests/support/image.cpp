#include "tests/support/image.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <sstream>

namespace clients::tests {
namespace {

using std::uint64_t;

template <class To, class From>
To bits_as(From from)
{
    To to{};
    std::memcpy(&to, &from, std::min(sizeof to, sizeof from));
    return to;
}

uint64_t small_float_bits(double value, sprocket_value_type type)
{
    const number_format format = format_of(type);
    const int fraction_bits = format.digits - 1;
    const uint64_t sign_bit = uint64_t{1} << (8 * format.part_bytes - 1);
    const uint64_t sign = std::signbit(value) ? sign_bit : 0;
    if (!std::isfinite(value)) {
        const uint64_t payload = bits_as<uint64_t>(value) << 12 >> (64 - fraction_bits);
        return sign | (type == SPROCKET_FLOAT8_E4M3 ? 0x7f : sign_bit - (uint64_t{1} << fraction_bits) + payload);
    }
    // A normal number's leading bit carries into the exponent field, and a subnormal has none.
    const int exponent = std::max(std::ilogb(value), format.least_exponent());
    const auto significand = static_cast<uint64_t>(std::ldexp(std::fabs(value), fraction_bits - exponent));
    return sign | ((static_cast<uint64_t>(exponent - format.least_exponent()) << fraction_bits) + significand);
}

uint64_t part_bits(double part, sprocket_value_type type)
{
    switch (type) {
    case SPROCKET_FLOAT8_E4M3:
    case SPROCKET_FLOAT8_E5M2:
    case SPROCKET_FLOAT16: return small_float_bits(part, type);
    case SPROCKET_BFLOAT16: return bits_as<std::uint32_t>(static_cast<float>(part)) >> 16;
    case SPROCKET_FLOAT32:
    case SPROCKET_COMPLEX64: return bits_as<std::uint32_t>(static_cast<float>(part));
    case SPROCKET_FLOAT64:
    case SPROCKET_COMPLEX128: return bits_as<uint64_t>(part);
    default: return static_cast<uint64_t>(static_cast<std::int64_t>(part));
    }
}

/// Stores the low `bytes` bytes of `bits`, and returns where the next element goes.
unsigned char* append(unsigned char* to, uint64_t bits, int bytes)
{
    std::memcpy(to, &bits, bytes);
    return to + bytes;
}

std::string describe(const image& array, std::size_t element)
{
    const number_format format = format_of(array.type);
    std::ostringstream text;
    for (int part = 0; part < format.parts; ++part) {
        const unsigned char* const first = &array.bytes[(element * format.parts + part) * format.part_bytes];
        uint64_t bits = 0;
        std::memcpy(&bits, first, format.part_bytes);
        text << (part == 0 ? "" : ", ") << std::dec << std::setprecision(9);
        if (std::all_of(first, first + format.part_bytes, [](unsigned char byte) { return byte == garbage; })) {
            text << "unwritten";
        } else if (format.exponent_bits == 0) {
            text << (format.part_bytes == 4 ? bits_as<std::int32_t>(bits) : bits_as<std::int64_t>(bits));
        } else if (format.part_bytes <= 2) {
            text << "0x" << std::hex << bits;
        } else {
            text << (format.part_bytes == 4 ? bits_as<float>(bits) : bits_as<double>(bits));
            text << " (0x" << std::hex << bits << ")";
        }
    }
    return text.str();
}

} // namespace

image value_image(const number_list& values, sprocket_value_type type)
{
    const number_format format = format_of(type);
    image result{type, std::vector<unsigned char>(values.size() * format.bytes())};
    unsigned char* next = result.bytes.data();
    for (const number value : values) {
        for (int part = 0; part < format.parts; ++part) {
            next = append(next, part_bits(part == 0 ? value.real() : value.imag(), type), format.part_bytes);
        }
    }
    return result;
}

image index_image(const index_list& indices, int base, sprocket_index_type type)
{
    image result{type == SPROCKET_INDEX64 ? SPROCKET_INT64 : SPROCKET_INT32};
    const int bytes = format_of(result.type).bytes();
    result.bytes.resize(indices.size() * bytes);
    unsigned char* next = result.bytes.data();
    for (const std::int64_t index : indices) {
        next = append(next, static_cast<uint64_t>(index + base), bytes);
    }
    return result;
}

image blank(image like)
{
    std::fill(like.bytes.begin(), like.bytes.end(), garbage);
    return like;
}

testing::AssertionResult same_bits(const image& actual, const image& expected)
{
    if (actual.bytes == expected.bytes) {
        return testing::AssertionSuccess();
    }
    testing::AssertionResult failure = testing::AssertionFailure();
    if (actual.bytes.size() != expected.bytes.size()) {
        return failure << "there are " << actual.bytes.size() << " bytes, not " << expected.bytes.size();
    }
    constexpr int most_shown = 4;
    const std::size_t width = format_of(expected.type).bytes();
    const image typed{expected.type, actual.bytes};
    std::int64_t wrong = 0;
    for (std::size_t i = 0; i * width < expected.bytes.size(); ++i) {
        if (std::memcmp(&typed.bytes[i * width], &expected.bytes[i * width], width) != 0 && ++wrong <= most_shown) {
            failure << "[" << i << "] is " << describe(typed, i) << ", not " << describe(expected, i) << "; ";
        }
    }
    return failure << wrong << " of " << expected.bytes.size() / width << " elements differ";
}

} // namespace clients::tests
