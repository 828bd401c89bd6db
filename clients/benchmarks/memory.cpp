#include "benchmarks/memory.hpp"

#include "benchmarks/parallel.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <atomic>
#include <cstring>
#include <new>

namespace bench {
namespace {

using clients::check_hip;

constexpr std::size_t huge_page_bytes = 2 << 20;
constexpr std::size_t stage_bytes = 32 << 20;

/// Pinned memory crosses the bus several times as fast as pageable memory.
std::byte* stage()
{
    static std::byte* const memory = [] {
        void* pinned = nullptr;
        check_hip(hipHostMalloc(&pinned, stage_bytes, hipHostMallocDefault));
        return static_cast<std::byte*>(pinned);
    }();
    return memory;
}

/// Calls `body(offset, bytes)` on all cores, for pieces that cover `bytes`.
template <class Body>
void parallel_bytes(std::size_t bytes, const Body& body)
{
    parallel_ranges(static_cast<std::int64_t>(bytes), 512 << 10,
                    [&](std::int64_t first, std::int64_t last) { body(first, last - first); });
}

/// Calls `consume(offset, piece, bytes)` on all cores, for pieces that cover the device array.
template <class Consume>
void read_in_pieces(const clients::device_array<std::byte>& device, const Consume& consume)
{
    for (std::size_t done = 0; done < device.size(); done += stage_bytes) {
        const std::size_t staged = std::min(stage_bytes, device.size() - done);
        check_hip(hipMemcpy(stage(), device.data() + done, staged, hipMemcpyDeviceToHost));
        parallel_bytes(staged, [&](std::size_t at, std::size_t bytes) { consume(done + at, stage() + at, bytes); });
    }
}

} // namespace

void retain_host_memory()
{
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
}

void* allocate_host(std::size_t bytes)
{
    const bool huge = bytes >= huge_page_bytes;
    void* memory = nullptr;
    if (posix_memalign(&memory, huge ? huge_page_bytes : alignof(std::max_align_t), bytes) != 0) {
        throw std::bad_alloc();
    }
    if (huge) {
        madvise(memory, bytes, MADV_HUGEPAGE);
    }
    return memory;
}

void device_buffer::copy_from(const device_buffer& other) const
{
    check_hip(hipMemcpyAsync(get(), other.get(), bytes(), hipMemcpyDeviceToDevice, nullptr));
}

void device_buffer::poison() const
{
    if (bytes() != 0) {
        check_hip(hipMemsetAsync(get(), 0xff, bytes(), nullptr));
    }
}

bool device_buffer::equals(const void* host) const
{
    std::atomic<bool> equal = true;
    read_in_pieces(memory_, [&](std::size_t at, const std::byte* piece, std::size_t bytes) {
        if (std::memcmp(static_cast<const std::byte*>(host) + at, piece, bytes) != 0) {
            equal = false;
        }
    });
    return equal;
}

void device_buffer::copy_from_host(const void* host) const
{
    std::byte* const pinned = stage();
    for (std::size_t done = 0; done < bytes(); done += stage_bytes) {
        const std::size_t staged = std::min(stage_bytes, bytes() - done);
        parallel_bytes(staged, [&](std::size_t at, std::size_t bytes) {
            std::memcpy(pinned + at, static_cast<const std::byte*>(host) + done + at, bytes);
        });
        check_hip(hipMemcpy(memory_.data() + done, pinned, staged, hipMemcpyHostToDevice));
    }
}

void device_buffer::copy_to_host(void* host) const
{
    read_in_pieces(memory_, [&](std::size_t at, const std::byte* piece, std::size_t bytes) {
        std::memcpy(static_cast<std::byte*>(host) + at, piece, bytes);
    });
}

} // namespace bench
