// A context's scratch memory, taken and given back in stream order.
#pragma once

#include "backends/call_order.hpp"

#include <list>

namespace sprocket::detail {

/// Draws on one pool of the driver's for each device, which all contexts share, since a pool reserves twice the GPU's
/// memory in address space. The first allocation makes that pool, and the last of its users destroys it. Where the
/// driver has no pools, the context keeps blocks of its own.
///
/// The context's device must be current in every call.
class memory_pool {
public:
    explicit memory_pool(const context& ctx);
    memory_pool(const memory_pool&) = delete;
    memory_pool& operator=(const memory_pool&) = delete;
    /// Gives all idle memory back to the driver.
    ~memory_pool();

    device_memory allocate(std::size_t bytes);

private:
    struct block {
        device_memory memory;
        std::size_t bytes = 0;
        bool idle = false;
        call_order uses;
    };

    device_memory allocate_in_driver(std::size_t bytes);
    device_memory lend_block(std::size_t bytes);
    block& new_block(std::size_t bytes);

    const context& ctx_;
    bool driver_has_pools_ = false;
    void* driver_pool_ = nullptr;
    call_order last_large_free_;
    std::list<block> blocks_;
};

} // namespace sprocket::detail
