#include "backends/gpu/platform/cuda/launch.hpp"

#include <array>

namespace sprocket::detail {

namespace {

/// Code for an older chip lacks the waits that early starts and clusters need, even when it runs on a newer one.
bool can_await(const void* kernel)
{
    constexpr int first_version = 90;
    cudaFuncAttributes built{};
    return cudaFuncGetAttributes(&built, kernel) == cudaSuccess && built.ptxVersion >= first_version;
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
    unsigned count = 0;
    if (shape.starts_early && can_await(kernel)) {
        hints[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
        hints[count++].val.programmaticStreamSerializationAllowed = 1;
    }
    if (shape.blocks_in_step > 1 && can_await(kernel)) {
        hints[count].id = cudaLaunchAttributeClusterDimension;
        hints[count++].val.clusterDim = {static_cast<unsigned>(shape.blocks_in_step), 1, 1};
    }
    if (shape.shared_percent != 0) {
        hints[count].id = cudaLaunchAttributePreferredSharedMemoryCarveout;
        hints[count++].val.sharedMemCarveout = shape.shared_percent;
    }
    const cudaLaunchConfig_t config{
        dim3(shape.blocks), dim3(shape.threads), shape.shared_bytes, stream, hints.data(), count};
    return cudaLaunchKernelExC(&config, kernel, arguments);
}

} // namespace sprocket::detail
