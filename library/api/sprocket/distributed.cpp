#include "api/sprocket/handles.hpp"
#include "distributed/exchange.hpp"
#include "model/checks.hpp"

struct sprocket_exchange : sprocket::detail::exchange {
    using exchange::exchange;
};

using namespace sprocket::detail;

namespace {

template <class Body>
sprocket_status with_exchange(sprocket_exchange* exchange, Body body)
{
    return guarded([&] {
        require(exchange != nullptr, "exchange is null");
        const device_scope current(exchange->owner());
        body();
    });
}

} // namespace

sprocket_status sprocket_exchange_create(sprocket_context* context, const sprocket_group* group,
                                         const sprocket_matrix* source, const sprocket_rule* rule,
                                         const sprocket_matrix* target, sprocket_exchange** exchange, int64_t* entries)
{
    return guarded([&] {
        if (exchange != nullptr) {
            *exchange = nullptr;
        }
        const sprocket::detail::group ranks(group);
        std::optional<device_scope> current;
        std::unique_ptr<sprocket_exchange> made;
        ranks.together([&] {
            require(context != nullptr, "context is null");
            require(exchange != nullptr && entries != nullptr, "exchange or entries is null");
            current.emplace(*context);
            made = std::make_unique<sprocket_exchange>(
                *context, ranks,
                exchange::request{read_struct(source, "source"),
                                  rule != nullptr ? read_struct(rule, "rule") : sprocket_rule{},
                                  read_struct(target, "target")});
        });
        *entries = made->send_and_count();
        *exchange = made.release();
    });
}

sprocket_status sprocket_exchange_fill(sprocket_exchange* exchange, const sprocket_matrix* target)
{
    return with_exchange(exchange, [&] { exchange->fill(target); });
}

sprocket_status sprocket_exchange_refresh(sprocket_exchange* exchange, const void* source_values, void* target_values)
{
    return with_exchange(exchange, [&] { exchange->refresh(source_values, target_values); });
}

void sprocket_exchange_destroy(sprocket_exchange* exchange)
{
    if (exchange != nullptr) {
        const device_scope current(exchange->owner());
        delete exchange;
    }
}
