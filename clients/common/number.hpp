// One host type that stands for every value type, so that generators, references and tests need no templates.
#pragma once

#include "common/host_matrix.hpp"

#include <sprocket/sprocket.h>

#include <complex>

namespace clients {

/// Holds any value exactly, a quiet NaN's payload included, but for integers beyond 2^53.
using number = std::complex<double>;

using number_list = std::vector<number>;
using index_list = std::vector<std::int64_t>;
using csr_matrix = host_csr<number>;
using coo_matrix = host_coo<number>;
using dense_matrix = host_dense<number>;

/// Of those that the generators draw.
constexpr sprocket_value_type last_value_type = SPROCKET_UINT8;

struct number_format {
    const char* name;
    int parts;         ///< 2 if complex, 0 for a pattern
    int part_bytes;    ///< of the real or the imaginary part
    int digits;        ///< significant bits that a `number` keeps
    int exponent_bits; ///< 0 for integers
    bool is_signed = true;

    int bytes() const { return parts * part_bytes; }
    int greatest_exponent() const { return (1 << (exponent_bits - 1)) - 1; }
    int least_exponent() const { return 1 - greatest_exponent(); }
};

inline number_format format_of(sprocket_value_type type)
{
    switch (type) {
    case SPROCKET_FLOAT16: return {"float16", 1, 2, 11, 5};
    case SPROCKET_BFLOAT16: return {"bfloat16", 1, 2, 8, 8};
    case SPROCKET_FLOAT32: return {"float32", 1, 4, 24, 8};
    case SPROCKET_FLOAT64: return {"float64", 1, 8, 53, 11};
    case SPROCKET_COMPLEX64: return {"complex64", 2, 4, 24, 8};
    case SPROCKET_COMPLEX128: return {"complex128", 2, 8, 53, 11};
    case SPROCKET_INT8: return {"int8", 1, 1, 7, 0};
    case SPROCKET_INT32: return {"int32", 1, 4, 31, 0};
    case SPROCKET_INT64: return {"int64", 1, 8, 53, 0};
    case SPROCKET_BOOL: return {"bool", 1, 1, 1, 0, false};
    case SPROCKET_INT16: return {"int16", 1, 2, 15, 0};
    case SPROCKET_UINT8: return {"uint8", 1, 1, 8, 0, false};
    case SPROCKET_FLOAT8_E4M3: return {"float8_e4m3", 1, 1, 4, 4};
    case SPROCKET_FLOAT8_E5M2: return {"float8_e5m2", 1, 1, 3, 5};
    case SPROCKET_UINT16: return {"uint16", 1, 2, 16, 0, false};
    case SPROCKET_UINT32: return {"uint32", 1, 4, 32, 0, false};
    case SPROCKET_UINT64: return {"uint64", 1, 8, 53, 0, false};
    default: return {"pattern", 0, 0, 1, 0};
    }
}

} // namespace clients
