// What a call across ranks costs: the bytes that a rank sends, and the most memory that it holds.
#pragma once

#include <sprocket/distributed.h>

#include <algorithm>
#include <cstdint>
#include <functional>

namespace clients {

/// Passes the collectives on to another group.
class counting_group : public sprocket_group {
public:
    explicit counting_group(const sprocket_group& inner) : sprocket_group(inner), inner_(inner)
    {
        user = this;
        all_reduce = [](void* self, std::int64_t* numbers, std::int64_t count) {
            auto& own = *static_cast<counting_group*>(self);
            own.sent_bytes += own.size > 1 ? count * std::int64_t{sizeof *numbers} : 0;
            return own.inner_.all_reduce(own.inner_.user, numbers, count);
        };
        all_to_all = [](void* self, const void* send, const std::int64_t* starts, void* receive,
                        const std::int64_t* receive_starts, int on_device) {
            auto& own = *static_cast<counting_group*>(self);
            own.sent_bytes += starts[own.size] - (starts[own.rank + 1] - starts[own.rank]);
            return own.inner_.all_to_all(own.inner_.user, send, starts, receive, receive_starts, on_device);
        };
    }
    counting_group(const counting_group&) = delete;
    counting_group& operator=(const counting_group&) = delete;

    std::int64_t sent_bytes = 0; ///< to other ranks; a reduction counts once

private:
    sprocket_group inner_;
};

/// Passes allocations on to two functions.
class counting_allocator : public sprocket_allocator {
public:
    counting_allocator(std::function<void*(std::size_t)> take, std::function<void(void*)> give_back)
        : sprocket_allocator{sizeof(sprocket_allocator), nullptr, nullptr, this}, take_(std::move(take)),
          give_back_(std::move(give_back))
    {
        allocate = [](void* self, std::size_t bytes, void* /*stream*/) {
            auto& own = *static_cast<counting_allocator*>(self);
            void* const memory = own.take_(bytes);
            own.held_bytes += memory != nullptr ? bytes : 0;
            own.peak_bytes = std::max(own.peak_bytes, own.held_bytes);
            return memory;
        };
        release = [](void* self, void* memory, std::size_t bytes, void* /*stream*/) {
            auto& own = *static_cast<counting_allocator*>(self);
            own.held_bytes -= bytes;
            own.give_back_(memory);
        };
    }
    counting_allocator(const counting_allocator&) = delete;
    counting_allocator& operator=(const counting_allocator&) = delete;

    std::size_t held_bytes = 0;
    std::size_t peak_bytes = 0;

private:
    std::function<void*(std::size_t)> take_;
    std::function<void(void*)> give_back_;
};

} // namespace clients
