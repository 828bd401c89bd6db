// The stand-in runtime's allocations and copies.
#include "backends/gpu/platform/host/executor.hpp"
#include "backends/gpu/platform/host/stream.hpp"
#include "backends/host_memory.hpp"

#include <sanitizer/asan_interface.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <vector>

using namespace sprocket::detail::host;

namespace {

/// GPU allocations are rounded up to pages, and some programs overrun theirs without ever noticing.
constexpr std::size_t slack_bytes = 4096;

struct allocation {
    std::shared_ptr<void> memory; ///< shared with the task that frees it, which a graph may hold and run many times
    std::size_t bytes;
};

std::map<const void*, allocation>& allocations()
{
    static auto* const all = new std::map<const void*, allocation>;
    return *all;
}

bool is_pageable(const void* address)
{
    auto after = allocations().upper_bound(address);
    if (after == allocations().begin()) {
        return true;
    }
    const auto& [start, found] = *--after;
    return address >= static_cast<const char*>(start) + found.bytes;
}

std::size_t page_bytes(int pages_query)
{
    return static_cast<std::size_t>(sysconf(pages_query)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

task copy_task(void* to, const void* from, std::size_t bytes)
{
    return [=] {
        if (bytes != 0) {
            std::memmove(to, from, bytes);
        }
        return hipSuccess;
    };
}

} // namespace

std::size_t sprocket::detail::host::allocated_bytes()
{
    const std::lock_guard lock(device_lock());
    std::size_t total = 0;
    for (const auto& [start, each] : allocations()) {
        total += each.bytes;
    }
    return total;
}

hipError_t sprocketHostMemGetInfo(size_t* available, size_t* total)
{
    *available = page_bytes(_SC_AVPHYS_PAGES);
    *total = page_bytes(_SC_PHYS_PAGES);
    return hipSuccess;
}

hipError_t sprocketHostMalloc(void** memory, size_t bytes)
{
    return runtime_call([&] {
        *memory = nullptr;
        if (bytes == 0) {
            return hipSuccess;
        }
        const bool is_refused = strikes(fault::allocation) || bytes > page_bytes(_SC_PHYS_PAGES);
        void* const start = is_refused ? nullptr : sprocket::detail::allocate_on_host(bytes + slack_bytes);
        if (start == nullptr) {
            return hipErrorOutOfMemory;
        }
        ++active_record().allocations;
        allocations().emplace(start, allocation{std::shared_ptr<void>(start, std::free), bytes});
#ifndef SPROCKET_WITHOUT_KERNELS
        std::memset(start, garbage, bytes + slack_bytes);
#endif
        ASAN_POISON_MEMORY_REGION(static_cast<char*>(start) + bytes, slack_bytes);
        *memory = start;
        return hipSuccess;
    });
}

hipError_t sprocketHostMallocManaged(void** memory, size_t bytes, unsigned /*flags*/)
{
    return sprocketHostMalloc(memory, bytes);
}

hipError_t sprocketHostHostAlloc(void** memory, size_t bytes, unsigned /*flags*/)
{
    return sprocketHostMalloc(memory, bytes);
}

hipError_t sprocketHostMallocAsync(void** memory, size_t bytes, hipStream_t /*stream*/)
{
    return runtime_call(
        [&] { return posed_machine().has_pools ? sprocketHostMalloc(memory, bytes) : hipErrorNotSupported; });
}

hipError_t sprocketHostFreeAsync(void* memory, hipStream_t stream)
{
    return runtime_call([&] {
        if (memory == nullptr) {
            return hipSuccess;
        }
        auto node = allocations().extract(memory);
        return node ? enqueue(stream, [last_owner = node.mapped().memory] { return hipSuccess; })
                    : hipErrorInvalidValue;
    });
}

hipError_t sprocketHostFree(void* memory)
{
    return runtime_call([&] {
        const hipError_t earlier = finish_all();
        return memory == nullptr || allocations().erase(memory) != 0 ? earlier : hipErrorInvalidValue;
    });
}

hipError_t sprocketHostFreeHost(void* memory)
{
    return sprocketHostFree(memory);
}

hipError_t sprocketHostMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t stream)
{
    return runtime_call([&] {
        if (bytes != 0 && (to == nullptr || from == nullptr)) {
            return hipErrorInvalidValue;
        }
        // As on a GPU, a copy has finished with pageable host memory when the call returns.
        if (stream == nullptr || is_capturing(stream) || kind == hipMemcpyDeviceToDevice) {
            return submit(stream, copy_task(to, from, bytes));
        }
        if (kind != hipMemcpyHostToDevice && is_pageable(to)) {
            const hipError_t queued = submit(stream, copy_task(to, from, bytes));
            return queued == hipSuccess ? finish(stream) : queued;
        }
        if (kind != hipMemcpyDeviceToHost && is_pageable(from)) {
            const auto* const first = static_cast<const char*>(from);
            return submit(stream, [to, staged = std::vector<char>(first, first + bytes)] {
                return copy_task(to, staged.data(), staged.size())();
            });
        }
        return submit(stream, copy_task(to, from, bytes));
    });
}

hipError_t sprocketHostMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind kind)
{
    return sprocketHostMemcpyAsync(to, from, bytes, kind, nullptr);
}

hipError_t sprocketHostMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                                size_t height, hipMemcpyKind kind)
{
    hipError_t result = width <= to_pitch && width <= from_pitch ? hipSuccess : remember(hipErrorInvalidValue);
    for (size_t line = 0; line < height && result == hipSuccess; ++line) {
        result = sprocketHostMemcpy(static_cast<char*>(to) + line * to_pitch,
                                    static_cast<const char*>(from) + line * from_pitch, width, kind);
    }
    return result;
}

hipError_t sprocketHostMemsetAsync(void* to, int value, size_t bytes, hipStream_t stream)
{
    if (bytes == 0 || to == nullptr) {
        return bytes == 0 ? hipSuccess : remember(hipErrorInvalidValue);
    }
    return submit(stream, [=] {
        std::memset(to, value, bytes);
        return hipSuccess;
    });
}

hipError_t sprocketHostMemset(void* to, int value, size_t bytes)
{
    return sprocketHostMemsetAsync(to, value, bytes, nullptr);
}
