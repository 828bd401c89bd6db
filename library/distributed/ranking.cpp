#include "distributed/ranking.hpp"

namespace sprocket::detail {

sprocket_ranking_state finish_across(ranking& own, const group& ranks, const std::function<void()>& add_matrices)
{
    // All ranks see the same sums, so they need the same passes.
    sprocket_ranking_state state{};
    while (state.is_finished == 0) {
        std::vector<int64_t>* counts = nullptr;
        ranks.together([&] {
            add_matrices();
            counts = &own.histogram();
        });
        ranks.sum(counts->data(), static_cast<int64_t>(counts->size()));
        ranks.together([&] { state = own.end_pass(); });
    }
    own.set_earlier_ties(ranks.starts_of(state.own_ties)[ranks.rank()]);
    return state;
}

} // namespace sprocket::detail
