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
    return with_handle(ranking, "ranking is null", [&] {
        ranking->add(read_struct(matrix, "matrix"), rule != nullptr ? read_struct(rule, "rule") : sprocket_rule{});
    });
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

sprocket_status sprocket_ranking_set_earlier_ties(sprocket_ranking* ranking, int64_t ties)
{
    return with_handle(ranking, "ranking is null", [&] { ranking->set_earlier_ties(ties); });
}
