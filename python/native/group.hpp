// A sprocket_group whose collectives are Python's.
#pragma once

#include "queue.hpp"

#include <sprocket/distributed.h>

#include <utility>

namespace sprocket::python {

class group : public sprocket_group {
public:
    /// `collectives` is a sprocket._ranks.Collectives, which gets the library's memory by address.
    explicit group(nb::object collectives);
    group(const group&) = delete;
    group& operator=(const group&) = delete;

    /// Makes a call across the ranks. What a collective raised comes first among its failures.
    template <class Call>
    void run(queue& on, const Call& call)
    {
        try {
            on.run(call);
        } catch (...) {
            has_failed = true;
            std::rethrow_exception(raised_ ? std::exchange(raised_, nullptr) : std::current_exception());
        }
    }

    bool has_failed = false; ///< so that no rank waits for this one any more

private:
    template <class Call>
    static int in_python(void* self, const Call& call) noexcept;

    nb::object collectives_;
    std::exception_ptr raised_;
};

} // namespace sprocket::python
