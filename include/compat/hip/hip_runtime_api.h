/* HIP's host API over cudart or the host executor. All of it is static inline: no HIP symbol is exported. */
#ifndef SPROCKET_HIP_RUNTIME_API_H
#define SPROCKET_HIP_RUNTIME_API_H

#include <hip/detail/backend.h>

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists */
#define SPROCKET_HIP_FORWARD_AS(Result, name, target, parameters, arguments)                                           \
    SPROCKET_HIP_DECLARE(Result, target, parameters)                                                                   \
    static inline Result hip##name parameters                                                                          \
    {                                                                                                                  \
        return SPROCKET_HIP_TARGET(target) arguments;                                                                  \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#define SPROCKET_HIP_FORWARD(name, parameters, arguments)                                                              \
    SPROCKET_HIP_FORWARD_AS(hipError_t, name, name, parameters, arguments)

/* clang-format off */
/* Errors */
SPROCKET_HIP_FORWARD_AS(const char*, GetErrorName, GetErrorName, (hipError_t error), (error))
SPROCKET_HIP_FORWARD_AS(const char*, GetErrorString, GetErrorString, (hipError_t error), (error))
SPROCKET_HIP_FORWARD(GetLastError, (void), ())
SPROCKET_HIP_FORWARD(PeekAtLastError, (void), ())

/* Devices */
SPROCKET_HIP_FORWARD(GetDeviceCount, (int* count), (count))
SPROCKET_HIP_FORWARD(GetDevice, (int* device), (device))
SPROCKET_HIP_FORWARD(SetDevice, (int device), (device))
#ifndef SPROCKET_HIP_OWN_DEVICE_PROPERTIES
SPROCKET_HIP_FORWARD(GetDeviceProperties, (hipDeviceProp_t* properties, int device), (properties, device))
#endif
SPROCKET_HIP_FORWARD(DeviceGetAttribute, (int* value, hipDeviceAttribute_t attribute, int device),
    (value, attribute, device))
SPROCKET_HIP_FORWARD(DeviceSynchronize, (void), ())
SPROCKET_HIP_FORWARD(DeviceReset, (void), ())
SPROCKET_HIP_FORWARD(DriverGetVersion, (int* version), (version))
SPROCKET_HIP_FORWARD(RuntimeGetVersion, (int* version), (version))

/* Memory */
SPROCKET_HIP_FORWARD(MemGetInfo, (size_t* available, size_t* total), (available, total))
SPROCKET_HIP_FORWARD(Malloc, (void** memory, size_t bytes), (memory, bytes))
SPROCKET_HIP_FORWARD(MallocManaged, (void** memory, size_t bytes, unsigned flags), (memory, bytes, flags))
SPROCKET_HIP_FORWARD(MallocAsync, (void** memory, size_t bytes, hipStream_t stream), (memory, bytes, stream))
SPROCKET_HIP_FORWARD_AS(hipError_t, HostMalloc, HostAlloc, (void** memory, size_t bytes, unsigned flags),
    (memory, bytes, flags))
SPROCKET_HIP_FORWARD(Free, (void* memory), (memory))
SPROCKET_HIP_FORWARD(FreeAsync, (void* memory, hipStream_t stream), (memory, stream))
SPROCKET_HIP_FORWARD_AS(hipError_t, HostFree, FreeHost, (void* memory), (memory))

/* Copies */
SPROCKET_HIP_FORWARD(Memcpy, (void* to, const void* from, size_t bytes, hipMemcpyKind kind), (to, from, bytes, kind))
SPROCKET_HIP_FORWARD(MemcpyAsync, (void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t stream),
    (to, from, bytes, kind, stream))
SPROCKET_HIP_FORWARD(Memcpy2D,
    (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height, hipMemcpyKind kind),
    (to, to_pitch, from, from_pitch, width, height, kind))
SPROCKET_HIP_FORWARD(Memset, (void* to, int value, size_t bytes), (to, value, bytes))
SPROCKET_HIP_FORWARD(MemsetAsync, (void* to, int value, size_t bytes, hipStream_t stream), (to, value, bytes, stream))

/* Streams */
SPROCKET_HIP_FORWARD(StreamCreate, (hipStream_t* stream), (stream))
SPROCKET_HIP_FORWARD(StreamCreateWithFlags, (hipStream_t* stream, unsigned flags), (stream, flags))
SPROCKET_HIP_FORWARD(StreamDestroy, (hipStream_t stream), (stream))
SPROCKET_HIP_FORWARD(StreamSynchronize, (hipStream_t stream), (stream))
SPROCKET_HIP_FORWARD(StreamQuery, (hipStream_t stream), (stream))
SPROCKET_HIP_FORWARD(StreamWaitEvent, (hipStream_t stream, hipEvent_t event, unsigned flags), (stream, event, flags))

/* Events */
SPROCKET_HIP_FORWARD(EventCreate, (hipEvent_t* event), (event))
SPROCKET_HIP_FORWARD(EventCreateWithFlags, (hipEvent_t* event, unsigned flags), (event, flags))
SPROCKET_HIP_FORWARD(EventDestroy, (hipEvent_t event), (event))
SPROCKET_HIP_FORWARD(EventRecord, (hipEvent_t event, hipStream_t stream), (event, stream))
SPROCKET_HIP_FORWARD(EventSynchronize, (hipEvent_t event), (event))
SPROCKET_HIP_FORWARD(EventQuery, (hipEvent_t event), (event))
SPROCKET_HIP_FORWARD(EventElapsedTime, (float* milliseconds, hipEvent_t start, hipEvent_t stop),
    (milliseconds, start, stop))

/* Graphs */
SPROCKET_HIP_FORWARD(StreamBeginCapture, (hipStream_t stream, hipStreamCaptureMode mode), (stream, mode))
SPROCKET_HIP_FORWARD(StreamEndCapture, (hipStream_t stream, hipGraph_t* graph), (stream, graph))
SPROCKET_HIP_FORWARD(StreamIsCapturing, (hipStream_t stream, hipStreamCaptureStatus* status), (stream, status))
SPROCKET_HIP_FORWARD(GraphInstantiateWithFlags,
    (hipGraphExec_t* executable, hipGraph_t graph, unsigned long long flags), (executable, graph, flags))
SPROCKET_HIP_FORWARD(GraphLaunch, (hipGraphExec_t executable, hipStream_t stream), (executable, stream))
SPROCKET_HIP_FORWARD(GraphExecDestroy, (hipGraphExec_t executable), (executable))
SPROCKET_HIP_FORWARD(GraphDestroy, (hipGraph_t graph), (graph))
/* clang-format on */

#undef SPROCKET_HIP_FORWARD
#undef SPROCKET_HIP_FORWARD_AS

static inline hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph, hipGraphNode_t* failed_node,
                                             char* log, size_t log_bytes)
{
    (void)failed_node, (void)log, (void)log_bytes;
    return hipGraphInstantiateWithFlags(executable, graph, 0);
}

#ifdef __cplusplus
}

/* HIP's C++ forms: typed pointers and default arguments. */
template <class T>
static inline hipError_t hipMalloc(T** memory, size_t bytes)
{
    return hipMalloc(reinterpret_cast<void**>(memory), bytes);
}

template <class T>
static inline hipError_t hipMallocManaged(T** memory, size_t bytes, unsigned flags = hipMemAttachGlobal)
{
    return hipMallocManaged(reinterpret_cast<void**>(memory), bytes, flags);
}

template <class T>
static inline hipError_t hipMallocAsync(T** memory, size_t bytes, hipStream_t stream)
{
    return hipMallocAsync(reinterpret_cast<void**>(memory), bytes, stream);
}

template <class T>
static inline hipError_t hipHostMalloc(T** memory, size_t bytes, unsigned flags = hipHostMallocDefault)
{
    return hipHostMalloc(reinterpret_cast<void**>(memory), bytes, flags);
}

static inline hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind)
{
    return hipMemcpyAsync(to, from, bytes, kind, hipStream_t());
}

static inline hipError_t hipMemsetAsync(void* to, int value, size_t bytes)
{
    return hipMemsetAsync(to, value, bytes, hipStream_t());
}

static inline hipError_t hipEventRecord(hipEvent_t event)
{
    return hipEventRecord(event, hipStream_t());
}
#endif

#endif
