// The native API's opaque types.
#pragma once

#include "plan/plan.hpp"

struct sprocket_context : sprocket::detail::context {
    using context::context;
};

struct sprocket_plan : sprocket::detail::plan {
    using plan::plan;
};
