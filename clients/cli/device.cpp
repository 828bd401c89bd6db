#include "cli/device.hpp"

#include "common/device.hpp"
#include "common/files/failure.hpp"

#include <cstring>

namespace clients::cli {
namespace {

/// A few CPU threads convert about so many values in the second that a GPU can take to start.
constexpr std::int64_t values_worth_a_gpu = 50'000'000;

device_choice chosen = device_choice::automatic;
std::int64_t values_so_far = 0;
bool has_used_cpu = false;
bool has_used_gpu = false;

/// Null if that fails.
sprocket_context* create_context(sprocket_device_type type)
{
    const sprocket_context_options options{sizeof options, type, 0, 0};
    sprocket_context* created = nullptr;
    return sprocket_context_create_with(&options, &created) == SPROCKET_SUCCESS ? created : nullptr;
}

} // namespace

void choose_device(device_choice choice)
{
    chosen = choice;
}

std::string gpu_name()
{
    int device = 0;
    hipDeviceProp_t properties = {};
    check_hip(hipGetDevice(&device));
    check_hip(hipGetDeviceProperties(&properties, device));
    if (properties.name == std::string_view("CPU")) {
        files::fail("this build of Sprocket is for the CPU alone");
    }
    return properties.name;
}

bool may_use_host_memory()
{
    return chosen != device_choice::gpu || sprocket_backend() == std::string_view("host");
}

std::string devices_used()
{
    return !has_used_gpu ? "CPU" : has_used_cpu ? "CPU and " + gpu_name() : gpu_name();
}

device::device(std::int64_t values)
{
    values_so_far += values;
    sprocket_context* created = nullptr;
    if (chosen == device_choice::gpu) {
        created = create_context(SPROCKET_CURRENT_GPU);
    } else if (chosen == device_choice::automatic && values_so_far >= values_worth_a_gpu &&
               sprocket_backend() != std::string_view("host")) {
        created = create_context(SPROCKET_CURRENT_GPU);
        chosen = created != nullptr ? device_choice::gpu : device_choice::cpu;
    }
    is_cpu_ = chosen != device_choice::gpu;
    context_ = {is_cpu_ ? create_context(SPROCKET_CPU) : created, sprocket_context_destroy};
    if (context_ == nullptr) {
        files::fail(sprocket_last_error());
    }
    if (!is_cpu_ && !has_used_gpu) {
        gpu_name(); // which refuses the stand-in of the `host` build
    }
    (is_cpu_ ? has_used_cpu : has_used_gpu) = true;
}

std::shared_ptr<void> device::allocate(std::size_t bytes) const
{
    if (bytes == 0) {
        return nullptr;
    }
    if (is_cpu_) {
        return {operator new(bytes), [](void* owned) { operator delete(owned); }};
    }
    const auto memory = std::make_shared<device_array<char>>(bytes);
    return {memory, memory->data()};
}

std::shared_ptr<void> device::borrow(void* from, std::size_t bytes) const
{
    if (is_cpu_) {
        return {from, [](void*) {}};
    }
    std::shared_ptr<void> copy = allocate(bytes);
    upload(copy.get(), from, bytes);
    return copy;
}

void device::upload(void* to, const void* from, std::size_t bytes) const
{
    if (bytes != 0 && is_cpu_) {
        std::memcpy(to, from, bytes);
    } else if (bytes != 0) {
        check_hip(hipMemcpy(to, from, bytes, hipMemcpyHostToDevice));
    }
}

void device::download(void* to, const void* from, std::size_t bytes) const
{
    if (bytes != 0 && is_cpu_) {
        std::memcpy(to, from, bytes);
    } else if (bytes != 0) {
        check_hip(hipMemcpy(to, from, bytes, hipMemcpyDeviceToHost));
    }
}

void device::wait() const
{
    if (!is_cpu_) {
        check_hip(hipStreamSynchronize(nullptr));
    }
}

} // namespace clients::cli
