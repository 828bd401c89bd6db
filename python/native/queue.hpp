// Where a call's work goes: a context that is borrowed from a pool, with the framework's stream and allocator.
#pragma once

#include "structs.hpp"

#include <exception>

namespace sprocket::python {

/// Its functions are called with the GIL, which also guards the pool.
class queue {
public:
    /// `gpu` is -1 for the CPU. `allocate` is None, or takes a number of bytes and returns an array of them. A queue
    /// that `waits` serves a framework that does not tell its stream, and so orders nothing after our work.
    queue(int gpu, int threads, uintptr_t stream, nb::object stream_owner, nb::object allocate, bool waits);
    queue(const queue&) = delete;
    queue& operator=(const queue&) = delete;
    ~queue();

    sprocket_context* context() const { return context_; }
    void set_stream(uintptr_t stream) noexcept;
    /// Memory goes back to the framework in the order of the stream that it was taken on.
    void return_to_first_stream() noexcept { set_stream(first_stream_); }

    /// Turns a failure into an exception.
    void check(sprocket_status status);

    /// Makes a call of the C API without the GIL, and checks it.
    template <class Call>
    void run(const Call& call)
    {
        sprocket_status status = SPROCKET_SUCCESS;
        {
            const nb::gil_scoped_release others_may_run;
            status = call();
        }
        check(status);
        check(settle());
    }

private:
    static void* allocate(void* self, size_t bytes, void* stream) noexcept;
    static void release(void* self, void* memory, size_t bytes, void* stream) noexcept;

    void use_allocator(bool uses) noexcept;
    sprocket_status settle() noexcept;

    std::vector<sprocket_context*>& idle_;
    sprocket_context* context_ = nullptr;
    uintptr_t first_stream_;
    nb::object stream_owner_; ///< since a traceback or a refresh can keep a plan for longer than its caller keeps that
    nb::object allocate_;
    bool waits_;
    std::unordered_map<void*, array> taken_;
    arrays released_;            ///< but perhaps in use until the next wait
    std::exception_ptr refusal_; ///< what `allocate_` raised
};

} // namespace sprocket::python
