// Long sums, in an order that depends on nothing but their length.
#pragma once

#include "backends/cpu/team.hpp"

namespace sprocket::detail::cpu {

constexpr int64_t longest_plain_sum = 4096;

/// The results of sum_of(piece), joined in order. The pieces are the same for any number of threads.
template <class Sum, class Join>
__attribute__((noinline)) auto sum_in_pieces(team crew, range all, const Sum& sum_of, Join join)
{
    const auto pieces = static_cast<int>(lesser<int64_t>(all.size() / longest_plain_sum + 1, team::most_parts));
    team::for_each_part<decltype(sum_of(all))> sums;
    sums[0] = {}; // the compiler cannot tell that there is a piece
    crew.for_each(
        pieces, [=, &sums](int64_t piece) { sums[piece] = sum_of(all.share(static_cast<int>(piece), pieces)); },
        all.size() / pieces);
    auto sum = sums[0];
    for (int piece = 1; piece < pieces; ++piece) {
        sum = join(sum, sums[piece]);
    }
    return sum;
}

} // namespace sprocket::detail::cpu
