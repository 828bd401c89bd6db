// An array in host memory whose type is known at run time.
#pragma once

#include <sprocket/sprocket.h>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string_view>

namespace clients::files {

/// Bytes in one value; none for a pattern.
int size_of(sprocket_value_type type);

/// NumPy's name for the type, or "pattern".
const char* name_of(sprocket_value_type type);

inline bool is_complex(sprocket_value_type type)
{
    return type == SPROCKET_COMPLEX64 || type == SPROCKET_COMPLEX128;
}

inline bool is_unsigned(sprocket_value_type type)
{
    return type == SPROCKET_UINT8 || type == SPROCKET_UINT16 || type == SPROCKET_UINT32 || type == SPROCKET_UINT64;
}

inline bool is_integer(sprocket_value_type type)
{
    return type == SPROCKET_INT8 || type == SPROCKET_INT16 || type == SPROCKET_INT32 || type == SPROCKET_INT64 ||
           type == SPROCKET_BOOL || is_unsigned(type);
}

/// The narrower of SPROCKET_INT32 and SPROCKET_INT64 that holds `largest`.
inline sprocket_value_type index_type_for(std::int64_t largest)
{
    return largest <= INT32_MAX ? SPROCKET_INT32 : SPROCKET_INT64;
}

class array {
public:
    array() = default;

    /// The elements are left unwritten, so that they take no memory until they are used.
    array(sprocket_value_type type, std::int64_t size);

    sprocket_value_type type() const { return type_; }
    std::int64_t size() const { return size_; }
    std::size_t bytes() const { return size_ * size_of(type_); }

    template <class T = char>
    T* data() const
    {
        return static_cast<T*>(memory_.get());
    }

    std::string_view view() const { return {data(), bytes()}; }

    /// Forgets the elements from `size` on.
    void truncate(std::int64_t size) { size_ = size; }

    /// An element of an array of integers or booleans. A uint64 of 2^63 or more comes out negative.
    std::int64_t integer(std::int64_t i) const
    {
        if (type_ == SPROCKET_INT32) {
            return data<std::int32_t>()[i];
        }
        switch (type_) {
        case SPROCKET_UINT64:
        case SPROCKET_INT64: return data<std::int64_t>()[i];
        case SPROCKET_INT16: return data<std::int16_t>()[i];
        case SPROCKET_UINT8: return data<std::uint8_t>()[i];
        case SPROCKET_UINT16: return data<std::uint16_t>()[i];
        case SPROCKET_UINT32: return data<std::uint32_t>()[i];
        default: return data<std::int8_t>()[i];
        }
    }

    /// For arrays of 32-bit or 64-bit integers.
    void set_integer(std::int64_t i, std::int64_t value)
    {
        if (type_ == SPROCKET_INT32) {
            data<std::int32_t>()[i] = static_cast<std::int32_t>(value);
        } else {
            data<std::int64_t>()[i] = value;
        }
    }

    /// An element of any type: exact, but for integers beyond 2^53. A pattern's is 1.
    std::complex<double> number(std::int64_t i) const;

    double magnitude(std::int64_t i) const
    {
        if (type_ == SPROCKET_FLOAT64) {
            return std::abs(data<double>()[i]);
        }
        return is_complex(type_) ? std::abs(number(i)) : std::abs(number(i).real());
    }

    struct census {
        std::int64_t nonzeros = 0;
        long double squares = 0; ///< The sum of the squared magnitudes. The square of any double is in range.
    };
    census take_census() const;

private:
    struct release {
        void operator()(void* memory) const { std::free(memory); }
    };

    sprocket_value_type type_ = SPROCKET_PATTERN;
    std::int64_t size_ = 0;
    std::unique_ptr<void, release> memory_;
};

/// As float64: the values of a pattern.
array ones(std::int64_t count);

} // namespace clients::files
