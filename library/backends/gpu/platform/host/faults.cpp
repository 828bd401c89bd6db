#include "backends/gpu/platform/host/faults.hpp"

#include <utility>

namespace sprocket::detail::host {

namespace {

thread_local fault armed_kind = fault::allocation;
thread_local int countdown = 0; ///< the operation that takes it to 0 fails
thread_local int runtime_depth = 0;

} // namespace

void arm(fault kind, int spared)
{
    armed_kind = kind;
    countdown = spared + 1;
}

bool disarm()
{
    return std::exchange(countdown, 0) == 0;
}

bool strikes(fault kind)
{
    const bool exempt = kind == fault::host_allocation && runtime_depth != 0;
    if (countdown == 0 || kind != armed_kind || exempt) {
        return false;
    }
    return --countdown == 0;
}

inside_runtime::inside_runtime()
{
    ++runtime_depth;
}

inside_runtime::~inside_runtime()
{
    --runtime_depth;
}

} // namespace sprocket::detail::host
