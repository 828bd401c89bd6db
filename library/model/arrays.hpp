// Device arrays whose element type is known only at run time.
#pragma once

#include "model/values.hpp"

#include <type_traits>

namespace sprocket::detail {

/// Indices, offsets or counts of either width. Reading removes the base and writing adds it.
///
/// `get` and `set` test the width at run time, which costs nothing once a row and a little once an entry. Kernels with
/// a speed bar are therefore built for two `Index` types: int32_t where the array is known to be narrow, and int64_t.
struct index_array {
    void* data = nullptr;
    bool wide = false;
    int32_t base = 0;

    index_array() = default;
    SPROCKET_HOST_DEVICE index_array(const void* data, bool wide, int32_t base)
        : data(const_cast<void*>(data)), wide(wide), base(base)
    {
    }
    SPROCKET_HOST_DEVICE explicit index_array(const int32_t* data, int32_t base = 0) : index_array(data, false, base) {}
    SPROCKET_HOST_DEVICE explicit index_array(const int64_t* data, int32_t base = 0) : index_array(data, true, base) {}

    SPROCKET_HOST_DEVICE explicit operator bool() const { return data != nullptr; }
    SPROCKET_HOST_DEVICE int element_bytes() const { return wide ? 8 : 4; }
    /// The largest index or offset that can be stored.
    SPROCKET_HOST_DEVICE int64_t limit() const { return (wide ? INT64_MAX : INT32_MAX) - base; }
    SPROCKET_HOST_DEVICE index_array without_base() const { return {data, wide, 0}; }
    SPROCKET_HOST_DEVICE index_array from(int64_t i) const
    {
        return {static_cast<char*>(data) + i * element_bytes(), wide, base};
    }

    template <class Index = int64_t>
    SPROCKET_DEVICE Index get(int64_t i) const
    {
        if constexpr (sizeof(Index) == 8) {
            return less_base(wide ? static_cast<const int64_t*>(data)[i] : static_cast<const int32_t*>(data)[i]);
        } else {
            return less_base(static_cast<const int32_t*>(data)[i]);
        }
    }

    /// It wraps around, since a damaged element may be the least of its type.
    template <class Index>
    SPROCKET_DEVICE Index less_base(Index stored) const
    {
        return static_cast<Index>(static_cast<std::make_unsigned_t<Index>>(stored) - base);
    }

    template <class Index = int64_t>
    SPROCKET_DEVICE void set(int64_t i, std::common_type_t<Index> value) const
    {
        if (sizeof(Index) == 8 && wide) {
            static_cast<int64_t*>(data)[i] = value + base;
        } else {
            static_cast<int32_t*>(data)[i] = static_cast<int32_t>(value + base);
        }
    }
};

/// Values move as words of their size: five kernels serve all types, and NaN payloads survive.
struct alignas(16) word128 {
    uint64_t low, high;
};

/// The word of a matrix without values.
struct no_word {};

template <class Word>
constexpr bool has_values = !std::is_same_v<Word, no_word>;

struct value_array {
    void* data = nullptr;
    value_type type = SPROCKET_PATTERN;

    value_array() = default;
    SPROCKET_HOST_DEVICE value_array(const void* data, value_type type) : data(const_cast<void*>(data)), type(type) {}

    SPROCKET_HOST_DEVICE int element_bytes() const { return bytes_of(type); }

    template <class Word>
    SPROCKET_DEVICE Word get([[maybe_unused]] int64_t i) const
    {
        if constexpr (has_values<Word>) {
            return static_cast<const Word*>(data)[i];
        } else {
            return {};
        }
    }

    template <class Word>
    SPROCKET_DEVICE void set([[maybe_unused]] int64_t i, [[maybe_unused]] Word value) const
    {
        if constexpr (has_values<Word>) {
            static_cast<Word*>(data)[i] = value;
        }
    }
};

/// A count that perhaps only the device knows. Grids and workspaces are sized by `bound`; kernels stop at `get()`.
struct extent {
    /// The bound where the host knows nothing; only routines that say so accept it.
    static constexpr int64_t unbounded = INT64_MAX;

    int64_t bound = 0;
    index_array on_device; ///< one element; null if the bound is the count

    extent() = default;
    SPROCKET_HOST_DEVICE extent(int64_t count) : bound(count) {}
    SPROCKET_HOST_DEVICE extent(int64_t bound, index_array on_device) : bound(bound), on_device(on_device) {}

    SPROCKET_DEVICE int64_t get() const { return on_device ? lesser(bound, on_device.get(0)) : bound; }
};

} // namespace sprocket::detail
