// The rows of row_select that a team of lanes holds in registers.
#pragma once

#include "backends/gpu/select/held_keys.hpp"
#include "backends/gpu/select/network.hpp"
#include "backends/gpu/select/row_job.hpp"

namespace sprocket::detail {

using team_tile = tuning::select_by_team;
static_assert(team_tile::items < mask_word_bits);

SPROCKET_HOST_DEVICE constexpr int64_t longest_for_team(int team_bits)
{
    return int64_t{team_tile::items} << team_bits;
}

/// For a team of one lane or two. A bisection takes as long as the unluckiest team of its wave, and a network less.
template <class Key>
SPROCKET_DEVICE Key least_by_network(const Key (&keys)[team_tile::items], int wanted, int team_bits)
{
    Key own[team_tile::items];
    SPROCKET_UNROLL
    for (int k = 0; k < team_tile::items; ++k) {
        own[k] = keys[k];
    }
    sort_keys(own);
    const int rank = greater(wanted - 1, 0);
    if (team_bits == 0) {
        return bitonic_key_of_rank(own, rank);
    }
    Key other[team_tile::items];
    SPROCKET_UNROLL
    for (int k = 0; k < team_tile::items; ++k) {
        other[k] = shuffle(own[k], lane_index() ^ 1);
    }
    return key_of_rank(own, other, rank);
}

/// Which of its `held` keys a lane drops, so that its team keeps `wanted`.
template <class Key>
SPROCKET_DEVICE uint32_t dropped_in_team(const Key (&keys)[team_tile::items], int held, int wanted, bool few_are_wanted,
                                         int team_bits)
{
    held_cut<Key> cut{};
    if (team_bits <= 1) {
        cut.least = least_by_network(keys, wanted, team_bits);
    } else {
        cut = cut_in_team<false>(keys, key_bounds<Key>::of(keys, held > 0, few_are_wanted), wanted, team_bits);
    }
    const uint32_t own = (1U << held) - 1;
    uint32_t dropped = bits_where([&](Key key) { return key < cut.least; }, keys) & own;
    if (ballot(cut.ties != cut.all) != 0) {
        const uint32_t tied = bits_where([&](Key key) { return key == cut.least; }, keys) & own;
        int room = wanted - team_sum(held - popcount(dropped | tied), team_bits);
        if (team_bits != 0) {
            const int before = wave_inclusive_scan(popcount(tied)) - popcount(tied);
            room -= before - shuffle(before, lane_index() >> team_bits << team_bits);
        }
        dropped |= without_first(tied, room);
    }
    return dropped;
}

/// Each lane of a team takes a run of its row. The list's first tile falls to block `first_block`. Returns the block
/// after that of its last.
template <class Score>
SPROCKET_DEVICE uint32_t select_in_list(const select_job& job, const int64_t* rows, int team_bits, uint32_t first_block)
{
    const int64_t lanes = job.lists.counts[team_bits] << team_bits;
    const int64_t own_tile = (blockIdx.x + gridDim.x - first_block) % gridDim.x;
    for (int64_t start = own_tile * team_tile::threads; start < lanes; start += block_count() * team_tile::threads) {
        const int64_t lane = start + thread_index();
        const one_row row(job, lane < lanes ? rows[lane >> team_bits] : 0);
        const interval entries{row.first, lane < lanes ? row.last : row.first};
        const int share = (static_cast<int>(entries.last - entries.first) + (1 << team_bits) - 1) >> team_bits;
        const int64_t first = entries.first + (thread_index() & ((1 << team_bits) - 1)) * share;
        const int held = count_before(entries.last, first, share);

        typename Score::word values[team_tile::items];
        job.values.load_run(first, held, values);
        typename Score::key keys[team_tile::items];
        SPROCKET_UNROLL
        for (int k = 0; k < team_tile::items; ++k) {
            keys[k] = Score::keeps_zero || k < held ? job.keys(Score::score(job, row, first + k, values[k])) : 0;
        }
        const int64_t length = entries.last - entries.first;
        const auto wanted = static_cast<int>(lesser(job.kept.of(length), length));
        const uint64_t dropped = uint64_t{dropped_in_team(keys, held, wanted, wanted * share <= length, team_bits)}
                                 << first % mask_word_bits;
        job.drop(first / mask_word_bits, static_cast<uint32_t>(dropped));
        job.drop(first / mask_word_bits + 1, static_cast<uint32_t>(dropped >> mask_word_bits));
    }
    return (first_block + static_cast<uint32_t>(divide_up(lanes, team_tile::threads))) % gridDim.x;
}

/// By the whole grid.
template <class Score>
SPROCKET_DEVICE void select_short_rows(const select_job& job)
{
    uint32_t first_block = 0;
    SPROCKET_KEEP_ROLLED
    for (int team_bits = 0; team_bits < row_lists::teams; ++team_bits) {
        const int64_t* rows = nullptr;
        SPROCKET_UNROLL
        for (int each = 0; each < row_lists::teams; ++each) {
            rows = each == team_bits ? job.lists.rows[each] : rows;
        }
        first_block = select_in_list<Score>(job, rows, team_bits, first_block);
    }
}

} // namespace sprocket::detail
