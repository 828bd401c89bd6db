#include "api/sprocket/handles.hpp"
#include "distributed/exchange.hpp"
#include "distributed/ranking.hpp"
#include "model/checks.hpp"

#include <cstring>

struct sprocket_exchange : sprocket::detail::exchange {
    using exchange::exchange;
};

using namespace sprocket::detail;

sprocket_status sprocket_group_agree(const sprocket_group* group, sprocket_status own, const char* sentence)
{
    return guarded([&] {
        sprocket::detail::group(group).together([&] {
            require_between(own, SPROCKET_SUCCESS, SPROCKET_INVALID_MATRIX, "own");
            require(own == SPROCKET_SUCCESS, sentence != nullptr ? sentence : "the caller's own work failed", own);
        });
    });
}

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
            require(exchange != nullptr && entries != nullptr, "exchange or entries is null");
            current.emplace(checked(context, "context is null"));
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
    return with_handle(exchange, "exchange is null", [&] { exchange->fill(target); });
}

sprocket_status sprocket_exchange_refresh(sprocket_exchange* exchange, const void* source_values, void* target_values)
{
    return with_handle(exchange, "exchange is null", [&] { exchange->refresh(source_values, target_values); });
}

void sprocket_exchange_destroy(sprocket_exchange* exchange)
{
    if (exchange != nullptr) {
        const device_scope current(exchange->owner());
        delete exchange;
    }
}

sprocket_status sprocket_ranking_create_across(sprocket_context* context, const sprocket_group* group,
                                               const sprocket_rule* rule, sprocket_value_type score_type,
                                               const sprocket_member* members, int64_t count,
                                               sprocket_ranking** ranking, sprocket_ranking_state* state)
{
    return guarded([&] {
        if (ranking != nullptr) {
            *ranking = nullptr;
        }
        const sprocket::detail::group ranks(group);
        std::optional<device_scope> current;
        std::unique_ptr<sprocket_ranking> made;
        sprocket_rule given{};
        ranks.together([&] {
            require(ranking != nullptr && state != nullptr, "ranking or state is null");
            require(count == 0 || (count > 0 && members != nullptr), "count is negative, or members is null");
            require_between(score_type, SPROCKET_PATTERN, last_value_type, "score_type");
            current.emplace(checked(context, "context is null"));
            given = read_struct(rule, "rule");
            made = std::make_unique<sprocket_ranking>(*context, given, score_type);
        });
        int64_t sparsity_bits = 0;
        std::memcpy(&sparsity_bits, &given.sparsity, sizeof sparsity_bits);
        ranks.require_same({{"rule.keep", given.keep},
                            {"rule.by", given.by},
                            {"rule.count", given.count},
                            {"rule.sparsity", sparsity_bits},
                            {"score_type", score_type}});
        *state = finish_across(*made, ranks, [&] { made->add(members, count); });
        *ranking = made.release();
    });
}
