#include "queue.hpp"

#include <map>
#include <utility>

namespace sprocket::python {

namespace {

/// A context serves one thread at a time, and one for a GPU is slow to make. None is ever destroyed, since at exit the
/// GPU's runtime may be gone.
std::vector<sprocket_context*>& idle_contexts(int gpu, int threads)
{
    static auto* const pool = new std::map<std::pair<int, int>, std::vector<sprocket_context*>>;
    return (*pool)[{gpu, threads}];
}

PyObject* exception_for(sprocket_status status)
{
    switch (status) {
    case SPROCKET_INVALID_ARGUMENT:
    case SPROCKET_NOT_SUPPORTED:
    case SPROCKET_INVALID_MATRIX: return PyExc_ValueError;
    case SPROCKET_OUT_OF_MEMORY: return PyExc_MemoryError;
    case SPROCKET_OVERFLOW: return PyExc_OverflowError;
    default: return PyExc_RuntimeError;
    }
}

} // namespace

queue::queue(int gpu, int threads, uintptr_t stream, nb::object stream_owner, nb::object allocate, bool waits)
    : idle_(idle_contexts(gpu, threads)), first_stream_(stream), stream_owner_(std::move(stream_owner)),
      allocate_(std::move(allocate)), waits_(waits)
{
    if (idle_.empty()) {
        const sprocket_context_options options{sizeof options, gpu < 0 ? SPROCKET_CPU : SPROCKET_GPU, gpu < 0 ? 0 : gpu,
                                               threads};
        check(sprocket_context_create_with(&options, &context_));
    } else {
        context_ = idle_.back();
        idle_.pop_back();
    }
    use_allocator(true);
    set_stream(stream);
}

queue::~queue()
{
    settle();
    idle_.push_back(context_);
}

void queue::use_allocator(bool uses) noexcept
{
    const sprocket_allocator allocator{sizeof allocator, queue::allocate, queue::release, this};
    sprocket_context_set_allocator(context_, uses && !allocate_.is_none() ? &allocator : nullptr);
}

void queue::set_stream(uintptr_t stream) noexcept
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): frameworks give their streams as numbers.
    sprocket_context_set_stream(context_, reinterpret_cast<void*>(stream));
}

void* queue::allocate(void* self, size_t bytes, void* /*stream*/) noexcept
{
    const nb::gil_scoped_acquire in_python;
    queue& owner = *static_cast<queue*>(self);
    try {
        const auto block = nb::cast<array>(owner.allocate_(bytes));
        return owner.taken_.emplace(block.address(), block).first->first;
    } catch (...) {
        owner.refusal_ = std::current_exception();
        return nullptr;
    }
}

void queue::release(void* self, void* memory, size_t /*bytes*/, void* /*stream*/) noexcept
{
    const nb::gil_scoped_acquire in_python;
    queue& owner = *static_cast<queue*>(self);
    const auto block = owner.taken_.extract(memory);
    if (owner.waits_) {
        owner.released_.push_back(block.mapped());
    }
}

void queue::check(sprocket_status status)
{
    const std::exception_ptr refusal = std::exchange(refusal_, nullptr);
    if (status == SPROCKET_OUT_OF_MEMORY && refusal) {
        std::rethrow_exception(refusal);
    }
    if (status != SPROCKET_SUCCESS) {
        PyErr_SetString(exception_for(status), sprocket_last_error());
        throw nb::python_error();
    }
}

sprocket_status queue::settle() noexcept
{
    if (!waits_) {
        return SPROCKET_SUCCESS;
    }
    // Validation is the call of the C API that does nothing but wait, given an empty matrix.
    sprocket_matrix nothing{};
    nothing.struct_size = sizeof nothing;
    nothing.format = SPROCKET_COO;
    const arrays done = std::move(released_);
    released_.clear();
    const nb::gil_scoped_release others_may_run;
    // Its few bytes do not come from Python, which may be in the middle of raising an exception.
    use_allocator(false);
    const sprocket_status status = sprocket_validate(context_, &nothing, SPROCKET_WELL_FORMED, nullptr);
    use_allocator(true);
    return status;
}

} // namespace sprocket::python
