// The calls that register and launch kernels. A launch joins one of the host back end's streams.
#include "backends/gpu/platform/host/executor.hpp"
#include "backends/gpu/platform/host/stream.hpp"
#include "emulator/scheduler.hpp"
#include "emulator/stop.hpp"

#include <cstdlib>
#include <fstream>
#include <optional>
#include <unordered_map>
#include <utility>

namespace host = sprocket::detail::host;
using namespace clients::emulator;

namespace {

struct dim3 {
    unsigned x, y, z;
};

/// What the compiler passes to __hipRegisterFatBinary.
struct bundle_wrapper {
    u32 magic;
    u32 version;
    const u8* bundle;
};

struct source_file {
    const u8* bundle;
    std::optional<code_object> loaded;
};

struct registration {
    source_file* file;
    const char* name;
    bool has_run = false;

    const kernel& load() const
    {
        try {
            return (file->loaded ? *file->loaded : file->loaded.emplace(file->bundle)).find(name);
        } catch (const fault& error) {
            stop(error.what());
        }
    }
};

/// By the address that host code has for a kernel.
std::unordered_map<const void*, registration>& registrations()
{
    static auto* const all = new std::unordered_map<const void*, registration>;
    return *all;
}

void log_first_run(registration& of)
{
    static const char* const path = std::getenv("SPROCKET_EMULATOR_LOG");
    if (!std::exchange(of.has_run, true) && path != nullptr) {
        std::ofstream(path, std::ios::app) << std::string(of.name) + '\n';
    }
}

/// What stands between <<< and >>>.
thread_local struct {
    dim3 blocks;
    dim3 threads;
    std::size_t shared_bytes;
    hipStream_t stream;
} configuration;

} // namespace

/// The host back end calls `body` for each thread. Here it runs the whole grid.
const char* host::run_grid(unsigned /*blocks*/, unsigned /*threads*/, const std::function<void()>& body)
{
    body();
    return nullptr;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler calls these
#pragma GCC visibility push(default)
extern "C" {

void* __hipRegisterFatBinary(const bundle_wrapper* wrapper)
{
    return new source_file{wrapper->bundle, std::nullopt};
}

void __hipUnregisterFatBinary(void* /*file*/) {}

/// It is passed more, which no runtime reads.
void __hipRegisterFunction(source_file* file, const void* address, const char* /*name*/, const char* name)
{
    const std::lock_guard lock(host::device_lock());
    registrations()[address] = {file, name};
}

hipError_t __hipPushCallConfiguration(dim3 blocks, dim3 threads, std::size_t shared_bytes, hipStream_t stream)
{
    configuration = {blocks, threads, shared_bytes, stream};
    return hipSuccess;
}

hipError_t __hipPopCallConfiguration(dim3* blocks, dim3* threads, std::size_t* shared_bytes, hipStream_t* stream)
{
    *blocks = configuration.blocks;
    *threads = configuration.threads;
    *shared_bytes = configuration.shared_bytes;
    *stream = configuration.stream;
    return hipSuccess;
}

hipError_t hipLaunchKernel(const void* address, dim3 blocks, dim3 threads, void** arguments, std::size_t shared_bytes,
                           hipStream_t stream)
{
    return host::runtime_call([&] {
        const auto found = registrations().find(address);
        if (found == registrations().end()) {
            return hipErrorInvalidValue;
        }
        if (blocks.y != 1 || blocks.z != 1 || threads.y != 1 || threads.z != 1) {
            stop("the emulator runs only grids of one dimension");
        }
        registration& registered = found->second;
        dispatch grid(registered.load(), blocks.x, threads.x, shared_bytes, arguments);
        if (grid.threads > grid.started->most_threads || grid.shared_bytes > most_shared_bytes) {
            return hipErrorInvalidValue;
        }
        return host::submit_kernel(stream, blocks.x, threads.x, [&registered, grid = std::move(grid)] {
            log_first_run(registered);
            run(grid);
        });
    });
}

} // extern "C"
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier)
