#include "common/files/array.hpp"

#include "common/files/failure.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace clients::files {
namespace {

struct type_facts {
    const char* name;
    int size;
};

/// In the order of sprocket_value_type.
constexpr std::array<type_facts, 18> types = {{{"pattern", 0},
                                               {"float16", 2},
                                               {"bfloat16", 2},
                                               {"float32", 4},
                                               {"float64", 8},
                                               {"complex64", 8},
                                               {"complex128", 16},
                                               {"int8", 1},
                                               {"int32", 4},
                                               {"int64", 8},
                                               {"bool", 1},
                                               {"int16", 2},
                                               {"uint8", 1},
                                               {"float8_e4m3fn", 1},
                                               {"float8_e5m2", 1},
                                               {"uint16", 2},
                                               {"uint32", 4},
                                               {"uint64", 8}}};

float from_bits(std::uint32_t bits)
{
    float value = 0;
    std::memcpy(&value, &bits, sizeof value);
    return value;
}

double from_half(std::uint16_t bits)
{
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    double magnitude = exponent == 0 ? fraction * 0x1p-24 : from_bits((exponent + 112) << 23 | fraction << 13);
    if (exponent == 31) {
        magnitude = fraction == 0 ? INFINITY : NAN;
    }
    return magnitude * (1 - 2 * (bits >> 15));
}

/// It has no infinity, and its greatest exponent holds numbers but for one NaN.
double from_float8_e4m3(std::uint8_t bits)
{
    // In the low bits of a half's exponent, its own has a bias that is 8 too great.
    return (bits & 127) == 127 ? NAN : 0x1p8 * from_half((bits & 128) << 8 | (bits & 127) << 7);
}

/// In huge pages if it fills one: faulting in small pages takes as long as reading the file that fills them.
void* allocate(std::size_t bytes)
{
    constexpr std::size_t huge_page = 2 << 20;
    if (bytes < huge_page) {
        return std::malloc(std::max<std::size_t>(bytes, 1));
    }
    const std::size_t whole_pages = (bytes + huge_page - 1) / huge_page * huge_page;
    void* memory = std::aligned_alloc(huge_page, whole_pages);
    if (memory != nullptr) {
        madvise(memory, whole_pages, MADV_HUGEPAGE);
    }
    return memory;
}

} // namespace

int size_of(sprocket_value_type type)
{
    return types.at(type).size;
}

const char* name_of(sprocket_value_type type)
{
    return types.at(type).name;
}

array::array(sprocket_value_type type, std::int64_t size) : type_(type), size_(size)
{
    const auto purpose = [&] { return text(size, " elements of ", name_of(type)); };
    require_memory(static_cast<double>(size) * size_of(type), purpose());
    memory_.reset(allocate(bytes()));
    if (!memory_) {
        fail("there is not enough memory for ", purpose());
    }
}

std::complex<double> array::number(std::int64_t i) const
{
    switch (type_) {
    case SPROCKET_PATTERN: return 1;
    case SPROCKET_FLOAT16: return from_half(data<std::uint16_t>()[i]);
    case SPROCKET_BFLOAT16: return from_bits(std::uint32_t{data<std::uint16_t>()[i]} << 16);
    case SPROCKET_FLOAT8_E4M3: return from_float8_e4m3(data<std::uint8_t>()[i]);
    case SPROCKET_FLOAT8_E5M2: return from_half(data<std::uint8_t>()[i] << 8);
    case SPROCKET_UINT64: return static_cast<double>(data<std::uint64_t>()[i]);
    case SPROCKET_FLOAT32: return data<float>()[i];
    case SPROCKET_FLOAT64: return data<double>()[i];
    case SPROCKET_COMPLEX64: return data<std::complex<float>>()[i];
    case SPROCKET_COMPLEX128: return data<std::complex<double>>()[i];
    default: return static_cast<double>(integer(i));
    }
}

array::census array::take_census() const
{
    census all;
    for (std::int64_t i = 0; i < size_; ++i) {
        const double size = magnitude(i);
        all.nonzeros += size != 0 ? 1 : 0;
        all.squares += static_cast<long double>(size) * size;
    }
    return all;
}

array ones(std::int64_t count)
{
    array values(SPROCKET_FLOAT64, count);
    std::fill_n(values.data<double>(), count, 1.0);
    return values;
}

} // namespace clients::files
