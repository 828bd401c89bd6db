// What the stand-in runtime's device is: the CPU back end or, in a build that has it, the fiber executor.
#include "backends/gpu/platform/stand_in.hpp"

#include "backends/gpu/platform/host/stream.hpp"
#include "backends/gpu/platform/runtime.hpp"

#include <cstdlib>
#include <string_view>

namespace sprocket::detail::platform {

#ifdef SPROCKET_WITHOUT_KERNELS

bool runs_kernels()
{
    return false;
}

hipError_t load_code()
{
    return load_kernel(nullptr);
}

#else

/// SPROCKET_EXECUTOR=0 lets one build, with its sanitizers or its coverage counts, test both back ends.
bool runs_kernels()
{
    static const char* const setting = std::getenv("SPROCKET_EXECUTOR");
    return setting == nullptr || std::string_view(setting) != "0";
}

#endif

hipError_t enqueue_host_work(hipStream_t stream, std::function<void()>&& work)
{
    return host::runtime_call([&] {
        if (host::device_of(stream) != host::active_device()) {
            return hipErrorInvalidResourceHandle;
        }
        return host::submit(stream, [work = std::move(work)] {
            work();
            return hipSuccess;
        });
    });
}

} // namespace sprocket::detail::platform
