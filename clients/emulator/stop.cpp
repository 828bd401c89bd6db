#include "emulator/stop.hpp"

#include <cxxabi.h>

#include <csignal>
#include <iostream>

namespace clients::emulator {
namespace {

thread_local const kernel* running = nullptr;

void on_bad_address(int signal)
{
    // A kernel faults in its own loads and stores, where no lock of the C library's is held.
    if (running != nullptr) {
        stop("a bad address"); // NOLINT(bugprone-signal-handler)
    }
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

} // namespace

void stop(std::string_view reason)
{
    std::cerr << "emulated " << chip << ": " << reason << '\n';
    if (running != nullptr) {
        const char* const readable = abi::__cxa_demangle(running->name.c_str(), nullptr, nullptr, nullptr);
        std::cerr << "  at " << running->code->describe_current() << '\n'
                  << "  in " << (readable != nullptr ? readable : running->name) << '\n';
    }
    std::abort();
}

running_kernel::running_kernel(const kernel& started)
{
    [[maybe_unused]] static const auto earlier = std::signal(SIGSEGV, on_bad_address);
    running = &started;
}

running_kernel::~running_kernel()
{
    running = nullptr;
}

} // namespace clients::emulator
