// Memory for the CPU's work.
#pragma once

#include <sys/mman.h>

#include <cstdlib>

namespace sprocket::detail {

/// Aligned to 256, for std::free, and null if there is none. A large block asks for huge pages, which make its first
/// use, and scattered writes to it, several times as fast.
inline void* allocate_on_host(std::size_t bytes)
{
    constexpr std::size_t huge_page = 2 << 20;
    const bool is_large = bytes >= 2 * huge_page;
    void* memory = nullptr;
    if (posix_memalign(&memory, is_large ? huge_page : 256, bytes) != 0) {
        return nullptr;
    }
    if (is_large) {
        madvise(memory, bytes, MADV_HUGEPAGE);
    }
    return memory;
}

} // namespace sprocket::detail
