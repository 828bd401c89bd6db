#include "api/sprocket/handles.hpp"
#include "backends/backend.hpp"
#include "model/checks.hpp"

using namespace sprocket::detail;

namespace {

sprocket_context* create(const sprocket_context_options& options)
{
    require_between(options.device_type, SPROCKET_CURRENT_GPU, SPROCKET_CPU, "options.device_type");
    require(options.device == 0 || options.device_type == SPROCKET_GPU,
            "options.device is set, which takes SPROCKET_GPU in options.device_type");
    require(options.threads == 0 || options.device_type == SPROCKET_CPU,
            "options.threads is set, which takes SPROCKET_CPU in options.device_type");
    require(options.threads >= 0, "options.threads is negative");
    if (options.device_type == SPROCKET_CPU) {
        return new sprocket_context(on_cpu{static_cast<int>(lesser<int64_t>(options.threads, INT32_MAX))});
    }
    return new sprocket_context(options.device_type == SPROCKET_GPU ? options.device : current_device());
}

} // namespace

const char* sprocket_version()
{
    return SPROCKET_VERSION;
}

const char* sprocket_backend()
{
    return build_name();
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
        *context = create(options != nullptr ? read_struct(options, "options") : sprocket_context_options{});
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
        require(stream == nullptr || !context->is_cpu(), "stream is set, and a context for the CPU has none");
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
