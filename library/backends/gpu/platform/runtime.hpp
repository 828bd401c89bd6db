// What the library needs of a back end's runtime beyond the calls that all three share with HIP.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <string>

namespace sprocket::detail::platform {

/// "amd", "cuda" or "host".
const char* backend_name();

/// The runtime's words for a failure.
std::string describe(hipError_t failure);

hipError_t spare_shared_bytes(int* bytes, int device);

/// Both load code on the current device, and give hipErrorNoBinaryForGpu if the library has none that runs there.
hipError_t load_code();
hipError_t load_kernel(const void* kernel);

bool has_pools(int device);
/// A stream-ordered pool keeps what is freed into it (with hipFreeAsync) until it is trimmed. A failure to create one
/// leaves `pool` as it was.
hipError_t create_pool(void** pool, int device);
hipError_t trim_pool(void* pool);
hipError_t destroy_pool(void* pool);
hipError_t allocate_from_pool(void** memory, std::size_t bytes, void* pool, hipStream_t stream);

} // namespace sprocket::detail::platform
