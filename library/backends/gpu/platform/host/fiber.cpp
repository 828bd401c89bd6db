#include "backends/gpu/platform/host/fiber.hpp"

// Boost's public fiber cannot tell AddressSanitizer about a switch unless Boost itself is rebuilt.
#include <boost/context/detail/fcontext.hpp>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <new>

namespace sprocket::detail::host {

namespace {

namespace fcontext = boost::context::detail;

constexpr std::size_t guard_bytes = std::size_t{64} << 10;
constexpr std::size_t stack_bytes = std::size_t{256} << 10;
constexpr std::size_t cache_line = 64;

} // namespace

struct fiber::handover {
    fiber* from;
    fiber* to;
};

fiber::fiber(void (*entry)(), int number) : entry_(entry)
{
    mapping_ = mmap(nullptr, guard_bytes + stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping_ == MAP_FAILED) {
        throw std::bad_alloc();
    }
    mprotect(mapping_, guard_bytes, PROT_NONE);
    char* const bottom = static_cast<char*>(mapping_) + guard_bytes;
    stack_bottom_ = bottom;
    stack_bytes_ = stack_bytes - number % 256 * 5 * cache_line;
    context_ = fcontext::make_fcontext(bottom + stack_bytes_, stack_bytes_, [](fcontext::transfer_t transfer) {
        const handover first = *static_cast<handover*>(transfer.data);
        arrive(transfer.fctx, first, nullptr);
        first.to->entry_();
    });
}

fiber::~fiber()
{
    if (mapping_ != nullptr) {
        ASAN_UNPOISON_MEMORY_REGION(stack_bottom_, stack_bytes_); // its frames never returned
        munmap(mapping_, guard_bytes + stack_bytes);
    }
}

void fiber::switch_to(fiber& next)
{
    handover leaving{this, &next};
    void* fake_stack = nullptr;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(&fake_stack, next.stack_bottom_, next.stack_bytes_);
#endif
    const auto transfer = fcontext::jump_fcontext(next.context_, &leaving);
    arrive(transfer.fctx, *static_cast<handover*>(transfer.data), fake_stack);
}

void fiber::arrive(void* suspended_context, const handover& from, [[maybe_unused]] void* fake_stack)
{
    fiber& suspended = *from.from;
    suspended.context_ = suspended_context;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(fake_stack, &suspended.stack_bottom_, &suspended.stack_bytes_);
#endif
}

} // namespace sprocket::detail::host
