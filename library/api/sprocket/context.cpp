#include "api/sprocket/handles.hpp"
#include "backends/gpu/platform/runtime.hpp"
#include "model/checks.hpp"

using namespace sprocket::detail;

namespace {

int chosen_device(const sprocket_context_options& options)
{
    require_between(options.device_type, SPROCKET_CURRENT_GPU, SPROCKET_GPU, "options.device_type");
    if (options.device_type == SPROCKET_GPU) {
        return options.device;
    }
    require(options.device == 0, "options.device is set, which takes SPROCKET_GPU in options.device_type");
    return current_device();
}

} // namespace

const char* sprocket_version()
{
    return SPROCKET_VERSION;
}

const char* sprocket_backend()
{
    return platform::backend_name();
}

const char* sprocket_last_error()
{
    return last_error();
}

sprocket_status sprocket_context_create(sprocket_context** context)
{
    return sprocket_context_create_with(nullptr, context);
}

sprocket_status sprocket_context_create_with(const sprocket_context_options* options, sprocket_context** context)
{
    return guarded([&] {
        require(context != nullptr, "context is null");
        *context = new sprocket_context(options != nullptr ? chosen_device(read_struct(options, "options"))
                                                           : current_device());
    });
}

void sprocket_context_destroy(sprocket_context* context)
{
    delete context;
}

sprocket_status sprocket_context_set_stream(sprocket_context* context, void* stream)
{
    return guarded([&] {
        require(context != nullptr, "context is null");
        context->set_stream(stream);
    });
}

sprocket_status sprocket_context_set_allocator(sprocket_context* context, const sprocket_allocator* allocator)
{
    return guarded([&] {
        require(context != nullptr, "context is null");
        const sprocket_allocator given =
            allocator != nullptr ? read_struct(allocator, "allocator") : sprocket_allocator{};
        require(allocator == nullptr || given.allocate != nullptr, "allocator.allocate is null");
        require(allocator == nullptr || given.release != nullptr, "allocator.release is null");
        context->set_allocator(given);
    });
}
