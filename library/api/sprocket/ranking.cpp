#include "api/sprocket/handles.hpp"
#include "model/checks.hpp"

using namespace sprocket::detail;

sprocket_status sprocket_ranking_create(sprocket_context* context, const sprocket_rule* rule,
                                        sprocket_value_type score_type, sprocket_ranking** ranking)
{
    return guarded([&] {
        checked(ranking, "ranking is null") = nullptr;
        const device_scope current(checked(context, "context is null"));
        require_between(score_type, SPROCKET_PATTERN, last_value_type, "score_type");
        *ranking = new sprocket_ranking(*context, read_struct(rule, "rule"), score_type);
    });
}

void sprocket_ranking_destroy(sprocket_ranking* ranking)
{
    if (ranking != nullptr) {
        const device_scope current(ranking->owner());
        delete ranking;
    }
}

sprocket_status sprocket_ranking_add(sprocket_ranking* ranking, const sprocket_matrix* matrix,
                                     const sprocket_rule* rule)
{
    const sprocket_member only{matrix, rule};
    return sprocket_ranking_add_all(ranking, &only, 1);
}

sprocket_status sprocket_ranking_add_all(sprocket_ranking* ranking, const sprocket_member* members, int64_t count)
{
    return with_handle(ranking, "ranking is null", [&] { ranking->add(members, count); });
}

sprocket_status sprocket_ranking_histogram(sprocket_ranking* ranking, int64_t** counts, int64_t* size)
{
    return with_handle(ranking, "ranking is null", [&] {
        require(counts != nullptr && size != nullptr, "counts or size is null");
        std::vector<int64_t>& histogram = ranking->histogram();
        *counts = histogram.data();
        *size = static_cast<int64_t>(histogram.size());
    });
}

sprocket_status sprocket_ranking_end_pass(sprocket_ranking* ranking, sprocket_ranking_state* state)
{
    return with_handle(ranking, "ranking is null", [&] {
        require(state != nullptr, "state is null");
        *state = ranking->end_pass();
    });
}

sprocket_status sprocket_ranking_prune(const sprocket_ranking* ranking, const sprocket_member* members, int64_t count)
{
    return with_handle(ranking, "ranking is null", [&] { ranking->prune(members, count); });
}

sprocket_status sprocket_ranking_set_earlier_ties(sprocket_ranking* ranking, int64_t ties)
{
    return with_handle(ranking, "ranking is null", [&] { ranking->set_earlier_ties(ties); });
}
