// Indices in as few bytes as hold them, for kernels that read or write a whole tile at a time.
#pragma once

#include "backends/gpu/primitives/wave.hpp"
#include "backends/workspace.hpp"

namespace sprocket::detail {

/// As an index_array, but of 1, 2, 4 or 8 bytes an element.
struct packed_array {
    void* data = nullptr;
    int bytes = 4;
    int32_t base = 0;

    packed_array() = default;
    packed_array(index_array indices) : data(indices.data), bytes(indices.element_bytes()), base(indices.base) {}
    packed_array(workspace& memory, int64_t count, int bits)
        : data(memory.take_bytes(count, bytes_holding(bits))), bytes(bytes_holding(bits))
    {
    }

    /// The same memory, for numbers of fewer bits.
    packed_array holding(int bits) const
    {
        packed_array narrower = *this;
        narrower.bytes = bytes_holding(bits);
        return narrower;
    }

private:
    static int bytes_holding(int bits) { return 1 << bits_for(divide_up(bits, 8)); }
};

/// visit(a's data as a typed pointer). The branch stays outside the visitor's loop. Only keys are ever under 4 bytes.
template <int Narrowest, class Visit>
SPROCKET_DEVICE void with_elements(packed_array a, Visit visit)
{
    if (Narrowest == 1 && a.bytes == 1) {
        visit(static_cast<uint8_t*>(a.data));
    } else if (Narrowest == 1 && a.bytes == 2) {
        visit(static_cast<uint16_t*>(a.data));
    } else if (a.bytes == 4) {
        visit(static_cast<uint32_t*>(a.data));
    } else {
        visit(static_cast<int64_t*>(a.data));
    }
}

/// With their base, because removing it would wait for the load.
template <int Narrowest, class Index, int Items>
SPROCKET_DEVICE void load_packed(wave_slice<Items> slice, packed_array a, Index (&items)[Items], Index filler = 0)
{
    with_elements<Narrowest>(a, [&](const auto* elements) {
        slice.load(items, [&](int64_t i) { return static_cast<Index>(elements[i]); }, filler);
    });
}

} // namespace sprocket::detail
