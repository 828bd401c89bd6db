#include "api/hipsparse/entry.hpp"

namespace sprocket::front {

hipsparseStatus_t to_hipsparse(sprocket_status status)
{
    switch (status) {
    case SPROCKET_SUCCESS: return HIPSPARSE_STATUS_SUCCESS;
    case SPROCKET_INVALID_ARGUMENT:
    case SPROCKET_INVALID_MATRIX: return HIPSPARSE_STATUS_INVALID_VALUE;
    case SPROCKET_NOT_SUPPORTED: return HIPSPARSE_STATUS_NOT_SUPPORTED;
    case SPROCKET_OUT_OF_MEMORY: return HIPSPARSE_STATUS_ALLOC_FAILED;
    case SPROCKET_OVERFLOW: return HIPSPARSE_STATUS_INSUFFICIENT_RESOURCES;
    case SPROCKET_NO_DEVICE: return HIPSPARSE_STATUS_NOT_INITIALIZED;
    case SPROCKET_DEVICE_ERROR: return HIPSPARSE_STATUS_EXECUTION_FAILED;
    default: return HIPSPARSE_STATUS_INTERNAL_ERROR;
    }
}

void write_total(call c, int* total, int64_t count)
{
    if (c.scalars_on_device) {
        routines_of(c.ctx).fill_sequence(c.ctx, index_array(total), 1, count, 0);
    } else if (total != nullptr) {
        *total = static_cast<int>(count);
    }
}

void require_fit(int64_t entries, index_array offsets)
{
    if (entries > offsets.limit()) {
        refuse("the result", "has " + std::to_string(entries) + " entries, too many for 32 bits", SPROCKET_OVERFLOW);
    }
}

void convert_in_any_order(call c, const step& work, const index_names& names)
{
    require_apart(work.out, work.in);
    if (work.in.entries == 0 || c.ctx.is_capturing()) {
        run_in_any_order(c.ctx, work, names);
    } else {
        run_and_wait_in_any_order(c.ctx, work, names);
    }
}

void write_empty_offsets(context& ctx, index_array offsets, int64_t rows)
{
    routines_of(ctx).fill_sequence(ctx, offsets, rows + 1, 0, 0);
}

} // namespace sprocket::front
