// From host memory to a context's.
#pragma once

#include "backends/context.hpp"

namespace sprocket::detail {

/// Host memory that a GPU copies to and from at full speed.
device_memory allocate_pinned(std::size_t bytes);

/// Waits, unless there are no bytes.
void upload(context& ctx, void* to, const void* from, std::size_t bytes);

} // namespace sprocket::detail
