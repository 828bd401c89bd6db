/* HIP's types and constants as CUDA's own, so that a program may mix the two. */
#ifndef SPROCKET_HIP_DETAIL_CUDA_H
#define SPROCKET_HIP_DETAIL_CUDA_H

/* Programs take CUDART_VERSION to mean cuSPARSE's behaviour, so it is left only to those that included CUDA first. */
#ifndef CUDART_VERSION
#include <cuda_runtime_api.h>
#undef CUDART_VERSION
#endif

typedef cudaError_t hipError_t;
typedef cudaStream_t hipStream_t;
typedef cudaEvent_t hipEvent_t;
typedef cudaGraph_t hipGraph_t;
typedef cudaGraphExec_t hipGraphExec_t;
typedef cudaGraphNode_t hipGraphNode_t;
typedef enum cudaDeviceAttr hipDeviceAttribute_t;
typedef enum cudaMemcpyKind hipMemcpyKind;
typedef enum cudaStreamCaptureMode hipStreamCaptureMode;
typedef enum cudaStreamCaptureStatus hipStreamCaptureStatus;
typedef float2 sprocketHipFloat2;
typedef double2 sprocketHipDouble2;

#define hipSuccess cudaSuccess
#define hipErrorInvalidValue cudaErrorInvalidValue
#define hipErrorOutOfMemory cudaErrorMemoryAllocation
#define hipErrorMemoryAllocation cudaErrorMemoryAllocation
#define hipErrorNotInitialized cudaErrorInitializationError
#define hipErrorInvalidConfiguration cudaErrorInvalidConfiguration
#define hipErrorInvalidDevicePointer cudaErrorInvalidDevicePointer
#define hipErrorInsufficientDriver cudaErrorInsufficientDriver
#define hipErrorNoDevice cudaErrorNoDevice
#define hipErrorInvalidDevice cudaErrorInvalidDevice
#define hipErrorNoBinaryForGpu cudaErrorNoKernelImageForDevice
#define hipErrorInvalidResourceHandle cudaErrorInvalidResourceHandle
#define hipErrorIllegalState cudaErrorIllegalState
#define hipErrorNotReady cudaErrorNotReady
#define hipErrorIllegalAddress cudaErrorIllegalAddress
#define hipErrorLaunchOutOfResources cudaErrorLaunchOutOfResources
#define hipErrorLaunchFailure cudaErrorLaunchFailure
#define hipErrorNotSupported cudaErrorNotSupported
#define hipErrorStreamCaptureUnsupported cudaErrorStreamCaptureUnsupported
#define hipErrorStreamCaptureInvalidated cudaErrorStreamCaptureInvalidated
#define hipErrorUnknown cudaErrorUnknown

#define hipMemcpyHostToHost cudaMemcpyHostToHost
#define hipMemcpyHostToDevice cudaMemcpyHostToDevice
#define hipMemcpyDeviceToHost cudaMemcpyDeviceToHost
#define hipMemcpyDeviceToDevice cudaMemcpyDeviceToDevice
#define hipMemcpyDefault cudaMemcpyDefault
#define hipStreamCaptureModeGlobal cudaStreamCaptureModeGlobal
#define hipStreamCaptureModeThreadLocal cudaStreamCaptureModeThreadLocal
#define hipStreamCaptureModeRelaxed cudaStreamCaptureModeRelaxed
#define hipStreamCaptureStatusNone cudaStreamCaptureStatusNone
#define hipStreamCaptureStatusActive cudaStreamCaptureStatusActive
#define hipStreamCaptureStatusInvalidated cudaStreamCaptureStatusInvalidated

#define hipDeviceAttributeWarpSize cudaDevAttrWarpSize
#define hipDeviceAttributeMultiprocessorCount cudaDevAttrMultiProcessorCount
#define hipDeviceAttributeMaxThreadsPerBlock cudaDevAttrMaxThreadsPerBlock
#define hipDeviceAttributeMaxSharedMemoryPerBlock cudaDevAttrMaxSharedMemoryPerBlock

#define hipStreamDefault cudaStreamDefault
#define hipStreamNonBlocking cudaStreamNonBlocking
#define hipEventDefault cudaEventDefault
#define hipEventBlockingSync cudaEventBlockingSync
#define hipEventDisableTiming cudaEventDisableTiming
#define hipHostMallocDefault cudaHostAllocDefault
#define hipHostMallocPortable cudaHostAllocPortable
#define hipHostMallocMapped cudaHostAllocMapped
#define hipMemAttachGlobal cudaMemAttachGlobal

/* HIP has fields that CUDA 13 dropped, so this struct is not CUDA's own. */
/* clang-format off */
#define SPROCKET_HIP_COMMON_PROPERTIES(DO) \
    DO(name) DO(totalGlobalMem) DO(sharedMemPerBlock) DO(regsPerBlock) DO(warpSize) DO(memPitch) \
    DO(maxThreadsPerBlock) DO(maxThreadsDim) DO(maxGridSize) DO(totalConstMem) DO(major) DO(minor) \
    DO(textureAlignment) DO(multiProcessorCount) DO(integrated) DO(canMapHostMemory) DO(concurrentKernels) \
    DO(ECCEnabled) DO(pciBusID) DO(pciDeviceID) DO(pciDomainID) DO(tccDriver) DO(asyncEngineCount) \
    DO(unifiedAddressing) DO(memoryBusWidth) DO(l2CacheSize) DO(maxThreadsPerMultiProcessor) \
    DO(sharedMemPerMultiprocessor) DO(regsPerMultiprocessor) DO(managedMemory) DO(isMultiGpuBoard) \
    DO(pageableMemoryAccess) DO(concurrentManagedAccess) DO(cooperativeLaunch) DO(sharedMemPerBlockOptin) \
    DO(maxBlocksPerMultiProcessor) DO(memoryPoolsSupported) DO(uuid)
/* clang-format on */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a field */
#define SPROCKET_HIP_PROPERTY(field) __typeof__(((struct cudaDeviceProp*)0)->field) field;
#define SPROCKET_HIP_COPY(field) __builtin_memcpy(&properties->field, &theirs.field, sizeof theirs.field);

typedef struct hipDeviceProp_t {
    SPROCKET_HIP_COMMON_PROPERTIES(SPROCKET_HIP_PROPERTY)
    int clockRate;
    int memoryClockRate;
} hipDeviceProp_t;

static inline hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device)
{
    struct cudaDeviceProp theirs;
    hipError_t result = properties ? cudaGetDeviceProperties(&theirs, device) : hipErrorInvalidValue;
    if (result != hipSuccess) {
        return result;
    }
    SPROCKET_HIP_COMMON_PROPERTIES(SPROCKET_HIP_COPY)
    result = cudaDeviceGetAttribute(&properties->clockRate, cudaDevAttrClockRate, device);
    return result != hipSuccess
               ? result
               : cudaDeviceGetAttribute(&properties->memoryClockRate, cudaDevAttrMemoryClockRate, device);
}

#undef SPROCKET_HIP_COMMON_PROPERTIES
#undef SPROCKET_HIP_PROPERTY
#undef SPROCKET_HIP_COPY

#define SPROCKET_HIP_OWN_DEVICE_PROPERTIES
#define SPROCKET_HIP_TARGET(name) cuda##name
#define SPROCKET_HIP_DECLARE(Result, name, parameters)

#endif
