#include "backends/gpu/platform/cuda/launch.hpp"

#include "backends/gpu/runtime.hpp"

#include <array>
#include <map>
#include <mutex>
#include <utility>

namespace sprocket::detail {

namespace {

/// The hints that one kernel can be given on one device.
struct abilities {
    bool splits_cache = false;
    bool starts_early = false;
};

/// Asked beforehand, since a launch that fails may spoil a capture.
abilities find_abilities(const void* kernel)
{
    // A runtime also runs on the older drivers of its major version, which do not know all of these hints.
    constexpr int first_driver = 12080;
    // Code for an older chip lacks the waits that an early start needs, even when it runs on a newer one.
    constexpr int first_ptx = 90;

    abilities found;
    int driver = 0;
    found.splits_cache = tolerate(cudaDriverGetVersion(&driver)) && driver >= first_driver;
    cudaFuncAttributes built{};
    found.starts_early =
        found.splits_cache && tolerate(cudaFuncGetAttributes(&built, kernel)) && built.ptxVersion >= first_ptx;
    return found;
}

abilities abilities_of(const void* kernel)
{
    // Never destroyed, since programs launch from their own exit handlers.
    static auto* const known = new std::map<std::pair<const void*, int>, abilities>;
    static std::mutex mutex;

    int device = 0;
    check(cudaGetDevice(&device), "find a GPU and its driver");
    const std::lock_guard lock(mutex);
    const auto [place, is_new] = known->try_emplace({kernel, device});
    if (is_new) {
        place->second = find_abilities(kernel);
    }
    return place->second;
}

} // namespace

hipError_t launch_erased(const void* kernel, grid shape, hipStream_t stream, void** arguments)
{
    if (shape.shared_bytes != 0) {
        const cudaError_t allowed = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                         static_cast<int>(shape.shared_bytes));
        if (allowed != cudaSuccess) {
            return allowed;
        }
    }
    std::array<cudaLaunchAttribute, 2> hints{};
    cudaLaunchConfig_t config{dim3(shape.blocks), dim3(shape.threads), shape.shared_bytes, stream, hints.data(), 0};
    const bool is_hinted = shape.starts_early || shape.shared_percent != 0;
    const abilities can = is_hinted ? abilities_of(kernel) : abilities();
    const auto hint = [&](cudaLaunchAttributeID id) -> cudaLaunchAttributeValue& {
        hints[config.numAttrs].id = id;
        return hints[config.numAttrs++].val;
    };
    if (shape.starts_early && can.starts_early) {
        hint(cudaLaunchAttributeProgrammaticStreamSerialization).programmaticStreamSerializationAllowed = 1;
    }
    if (shape.shared_percent != 0 && can.splits_cache) {
        hint(cudaLaunchAttributePreferredSharedMemoryCarveout).sharedMemCarveout = shape.shared_percent;
    }
    if (config.numAttrs != 0 && tolerate(cudaLaunchKernelExC(&config, kernel, arguments))) {
        return cudaSuccess;
    }
    // A stream can be confined to fewer multiprocessors than its device has, which no query above sees.
    config.numAttrs = 0;
    return cudaLaunchKernelExC(&config, kernel, arguments);
}

} // namespace sprocket::detail
