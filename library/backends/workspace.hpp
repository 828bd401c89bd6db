// One piece of code both sizes and carves a workspace, so that the two cannot disagree.
//
// A routine's scratch memory is a *layout*: a class whose constructor takes a workspace& and the problem's shape, and
// takes its arrays from the workspace. Layouts nest.
#pragma once

#include "backends/context.hpp"
#include "model/error.hpp"

#include <cstddef>
#include <cstdint>

namespace sprocket::detail {

class workspace {
public:
    static constexpr std::size_t alignment = 256;

    /// Only measures, and hands out null pointers.
    workspace() = default;
    /// Carves `buffer`, which may have any alignment.
    explicit workspace(void* buffer)
        : start_(static_cast<char*>(buffer) + -reinterpret_cast<std::uintptr_t>(buffer) % alignment)
    {
    }

    void* take_bytes(int64_t count, std::size_t element_bytes = 1)
    {
        std::size_t bytes = 0;
        const bool wrapped = __builtin_mul_overflow(count, element_bytes, &bytes);
        void* const piece = start_ != nullptr ? start_ + used_ : nullptr;
        used_ = end_of(used_, wrapped ? SIZE_MAX : bytes);
        return piece;
    }

    /// Where the next piece can start, after one of `bytes` at `offset`.
    static std::size_t end_of(std::size_t offset, std::size_t bytes)
    {
        require(bytes <= largest - offset, "the workspace would be too large to address", SPROCKET_OVERFLOW);
        return offset + (bytes + alignment - 1) / alignment * alignment;
    }

    template <class T>
    T* take(int64_t count)
    {
        return static_cast<T*>(take_bytes(count, sizeof(T)));
    }

    index_array take_indices(int64_t count, bool wide) { return {take_bytes(count, wide ? 8 : 4), wide, 0}; }
    value_array take_values(int64_t count, value_type type) { return {take_bytes(count, bytes_of(type)), type}; }

    /// Never zero: callers allocate exactly this much, and an empty allocation is a null pointer.
    std::size_t buffer_bytes() const { return used_ + alignment; }

private:
    static constexpr std::size_t largest = std::size_t{1} << 62;

    char* start_ = nullptr;
    std::size_t used_ = 0;
};

template <class Layout, class... Shape>
std::size_t bytes_for(const Shape&... shape)
{
    workspace measure;
    [[maybe_unused]] const Layout layout(measure, shape...);
    return measure.buffer_bytes();
}

/// A layout in the caller's buffer or, if that is null, in memory from the context's pool.
template <class Layout>
class scratch {
public:
    template <class... Shape>
    scratch(context& ctx, void* buffer, const Shape&... shape)
        : pooled_(buffer == nullptr ? ctx.allocate(bytes_for<Layout>(shape...)) : nullptr),
          memory_(buffer == nullptr ? pooled_.get() : buffer), layout_(memory_, shape...)
    {
    }

    const Layout& operator*() const { return layout_; }
    const Layout* operator->() const { return &layout_; }

private:
    device_memory pooled_;
    workspace memory_;
    Layout layout_;
};

} // namespace sprocket::detail
