// Ends the program at a fault. An error code would be lost on a test that expects one, or only checks its results.
#pragma once

#include "emulator/code_object.hpp"

namespace clients::emulator {

/// Prints the reason, with the running kernel and its instruction if there is one, and aborts.
[[noreturn]] void stop(std::string_view reason);

/// While one lives, a bad address on this thread is the kernel's fault.
class running_kernel {
public:
    explicit running_kernel(const kernel& started);
    running_kernel(const running_kernel&) = delete;
    running_kernel& operator=(const running_kernel&) = delete;
    ~running_kernel();
};

} // namespace clients::emulator
