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
    int largest_cluster = 1;
};

/// Asked beforehand, since a launch that fails may spoil a capture.
abilities find_abilities(const void* kernel, const cudaLaunchConfig_t& config, int device)
{
    // A runtime also runs on the older drivers of its major version, which do not know all of these hints.
    constexpr int first_driver = 12080;
    // Code for an older chip lacks the waits that early starts and clusters need, even when it runs on a newer one.
    constexpr int first_ptx = 90;

    abilities found;
    int driver = 0;
    found.splits_cache = tolerate(cudaDriverGetVersion(&driver)) && driver >= first_driver;
    cudaFuncAttributes built{};
    found.starts_early =
        found.splits_cache && tolerate(cudaFuncGetAttributes(&built, kernel)) && built.ptxVersion >= first_ptx;
    // A slice of a GPU may have smaller clusters than the whole, or none.
    int has_clusters = 0;
    int largest = 0;
    if (found.starts_early && tolerate(cudaDeviceGetAttribute(&has_clusters, cudaDevAttrClusterLaunch, device)) &&
        has_clusters != 0 && tolerate(cudaOccupancyMaxPotentialClusterSize(&largest, kernel, &config))) {
        found.largest_cluster = largest;
    }
    return found;
}

abilities abilities_of(const void* kernel, const cudaLaunchConfig_t& config)
{
    // Never destroyed, since programs launch from their own exit handlers.
    static auto* const known = new std::map<std::pair<const void*, int>, abilities>;
    static std::mutex mutex;

    int device = 0;
    check(cudaGetDevice(&device), "find a GPU and its driver");
    const std::lock_guard lock(mutex);
    const auto [place, is_new] = known->try_emplace({kernel, device});
    if (is_new) {
        place->second = find_abilities(kernel, config, device);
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
    std::array<cudaLaunchAttribute, 3> hints{};
    cudaLaunchConfig_t config{dim3(shape.blocks), dim3(shape.threads), shape.shared_bytes, stream, hints.data(), 0};
    const bool is_hinted = shape.starts_early || shape.blocks_in_step > 1 || shape.shared_percent != 0;
    const abilities can = is_hinted ? abilities_of(kernel, config) : abilities();
    const auto hint = [&](cudaLaunchAttributeID id) -> cudaLaunchAttributeValue& {
        hints[config.numAttrs].id = id;
        return hints[config.numAttrs++].val;
    };
    if (shape.starts_early && can.starts_early) {
        hint(cudaLaunchAttributeProgrammaticStreamSerialization).programmaticStreamSerializationAllowed = 1;
    }
    if (shape.blocks_in_step > 1 && shape.blocks_in_step <= can.largest_cluster) {
        hint(cudaLaunchAttributeClusterDimension).clusterDim = {static_cast<unsigned>(shape.blocks_in_step), 1, 1};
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
