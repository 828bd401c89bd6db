// Which back end serves a context. The `host` build has no kernels, and so only one.
#include "backends/backend.hpp"
#include "backends/routines.hpp"

namespace sprocket::detail {

const backend& backend_of([[maybe_unused]] const context& ctx)
{
#ifndef SPROCKET_WITHOUT_KERNELS
    if (ctx.runs_kernels()) {
        return gpu_backend();
    }
#endif
    return cpu_backend();
}

const routines& routines_of([[maybe_unused]] const context& ctx)
{
#ifndef SPROCKET_WITHOUT_KERNELS
    if (ctx.runs_kernels()) {
        return gpu_routines();
    }
#endif
    return cpu_routines();
}

} // namespace sprocket::detail
