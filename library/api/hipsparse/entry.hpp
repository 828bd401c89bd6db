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
    return api_call([&] {
        const call c = open_call(handle);
        const device_scope current(c.ctx);
        routine(c, arguments...);
    });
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

/// The arrays of a CSR or CSC argument, before its base is known.
struct compressed_arrays {
    const int* offsets = nullptr;
    const int* indices = nullptr;
    value_array values = {};

    csr_view view(int64_t rows, int64_t columns, extent entries, int base) const
    {
        return {rows, columns, entries, index_array(offsets, base), index_array(indices, base), values};
    }
};

/// A dense argument of a typed routine.
struct dense_argument {
    int m;
    int n;
    value_array values;
    int lda;

    dense_view checked_view() const
    {
        require_shape(m, n);
        require_at_least(lda, m, "lda");
        return dense_view::column_major(m, n, lda, values);
    }
};

/// What a size query reports for empty input. Not zero, which callers would allocate as a null pointer.
constexpr std::size_t empty_input_bytes = 4;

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
    const int64_t entries = c.ctx.receive(std::ref(count));
    require_fit(entries, offsets);
    write_total(c, total, entries);
}

/// The result of a step that writes offsets or counts for each row, and a total. Either may be null.
inline matrix_view counted_into(index_array offsets, index_array total)
{
    return view_of(csr_view{0, 0, {extent::unbounded, total}, offsets, {}, {}});
}

/// Refuses a call in place. Where the result's entries are unbounded, only the starts of those arrays are tested.
inline void require_apart(const matrix_view& result, const matrix_view& source)
{
    detail::require_apart(footprints_of(result, "result"), footprints_of(source, "source"));
}

/// For the steps to dense and to blocks, which take any order.
void convert_in_any_order(call c, const step& work, const index_names& names);

/// Writes the rows + 1 offsets of a matrix without entries. Does nothing if `offsets` is null.
void write_empty_offsets(context& ctx, index_array offsets, int64_t rows);

} // namespace sprocket::front
