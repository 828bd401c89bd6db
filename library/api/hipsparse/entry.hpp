// The frame of an entry point, the stamping of its typed forms, and the delivery of totals.
#pragma once

#include "api/hipsparse/checks.hpp"

/// Expand `DEFINE(letter, type)` once for each value type.
#define SPROCKET_FOR_REAL_TYPES(DEFINE) DEFINE(S, float) DEFINE(D, double)
#define SPROCKET_FOR_ALL_TYPES(DEFINE) SPROCKET_FOR_REAL_TYPES(DEFINE) DEFINE(C, hipComplex) DEFINE(Z, hipDoubleComplex)

namespace sprocket::front {

hipsparseStatus_t to_hipsparse(sprocket_status status);

/// For entry points that take no handle.
template <class Body>
hipsparseStatus_t api_call(Body&& body) noexcept
{
    return to_hipsparse(guarded(body));
}

/// Runs `routine(call, arguments...)`, and turns any failure into a status.
template <class Routine, class... Arguments>
hipsparseStatus_t api_call(hipsparseHandle_t handle, Routine&& routine, Arguments... arguments) noexcept
{
    return api_call([&] { routine(open_call(handle), arguments...); });
}

/// These carry the type letter into routines that are compiled once.
inline value_array typed(const float* values)
{
    return {values, SPROCKET_FLOAT32};
}

inline value_array typed(const double* values)
{
    return {values, SPROCKET_FLOAT64};
}

inline value_array typed(const hipComplex* values)
{
    return {values, SPROCKET_COMPLEX64};
}

inline value_array typed(const hipDoubleComplex* values)
{
    return {values, SPROCKET_COMPLEX128};
}

/// Writes `count`, which the host knows, to a total that follows the pointer mode. Does nothing if `total` is null.
void write_total(call c, int* total, int64_t count);

/// Throws unless `entries` can be counted by offsets of this width and base.
void require_fit(int64_t entries, index_array offsets);

/// Runs `count(index_array)`, which writes a total of at most `bound` from the device, and sends that where the pointer
/// mode says. Waits if that is the host, or if the total might not fit an int.
template <class Count>
void deliver_total(call c, int* total, int64_t bound, int base, Count&& count)
{
    const index_array offsets(static_cast<const int*>(nullptr), base);
    if (c.scalars_on_device && bound <= offsets.limit()) {
        count(index_array(total));
        return;
    }
    count(c.ctx.mailbox());
    const int64_t entries = c.ctx.collect();
    require_fit(entries, offsets);
    write_total(c, total, entries);
}

/// Writes the rows + 1 offsets of a matrix without entries. Does nothing if `offsets` is null.
void write_empty_offsets(context& ctx, index_array offsets, int64_t rows);

} // namespace sprocket::front
