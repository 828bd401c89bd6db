// The native API's opaque types.
#pragma once

#include "core/context.hpp"

struct sprocket_context : sprocket::detail::context {};
