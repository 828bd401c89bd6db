// The native API's opaque types.
#pragma once

#include "model/error.hpp"
#include "plan/plan.hpp"

struct sprocket_context : sprocket::detail::context {
    using context::context;
};

struct sprocket_plan : sprocket::detail::plan {
    using plan::plan;
};

struct sprocket_ranking : sprocket::detail::ranking {
    using ranking::ranking;
};

namespace sprocket::detail {

template <class T>
T& checked(T* pointer, const char* if_null)
{
    require(pointer != nullptr, if_null);
    return *pointer;
}

/// The frame of a call on a plan or a ranking.
template <class Handle, class Body>
sprocket_status with_handle(Handle* handle, const char* if_null, Body body)
{
    return guarded([&] {
        const device_scope current(checked(handle, if_null).owner());
        body();
    });
}

} // namespace sprocket::detail
