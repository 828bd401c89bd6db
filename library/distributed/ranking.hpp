// One ranking over all ranks' matrices. Only its histograms travel.
#pragma once

#include "distributed/group.hpp"
#include "plan/ranking.hpp"

namespace sprocket::detail {

/// Takes a new ranking through all its passes. add_matrices() shows it this rank's.
sprocket_ranking_state finish_across(ranking& own, const group& ranks, const std::function<void()>& add_matrices);

} // namespace sprocket::detail
