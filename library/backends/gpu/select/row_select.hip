#include "backends/gpu/select/row_select.hpp"

#include "backends/gpu/primitives/for_each.hpp"
#include "backends/gpu/select/long_rows.hpp"
#include "backends/gpu/select/short_rows.hpp"

namespace sprocket::detail {

namespace {

/// Also empties the lists, which spares a launch.
void mark_all(context& ctx, mask_view mask, extent entries, int64_t* list_counts)
{
    static_assert(row_lists::kinds <= mask_view::group_bits / mask_word_bits);
    for_each(ctx, mask.padded_bits() / mask_word_bits, [=] __device__(int64_t word) {
        const int ones = count_before(entries.get(), word * mask_word_bits, mask_word_bits);
        mask.words<uint32_t>()[word] = static_cast<uint32_t>((uint64_t{1} << ones) - 1);
        if (word < row_lists::kinds) {
            list_counts[word] = list_counts[row_lists::kinds] = 0;
        }
    });
}

/// Lists the rows that have something to drop.
__global__ void SPROCKET_LAUNCH_BOUNDS(block_tile::threads, 0) list_rows_kernel(select_job job)
{
    struct storage {
        int32_t counts[row_lists::kinds];
        int64_t firsts[row_lists::kinds];
    };
    auto& shared = block_shared<storage>();
    const row_lists& lists = job.lists;
    if (thread_index() < row_lists::kinds) {
        shared.counts[thread_index()] = 0;
    }
    await_previous_kernel();
    const int64_t row = block_index() * block_tile::threads + thread_index();
    const interval entries = row < job.a.rows ? job.a.entries_of(row) : interval{};
    const int64_t length = entries.last - entries.first;
    int kind = length > lists.longest_for_block ? 1 : 0;
    SPROCKET_UNROLL
    for (int team_bits = 0; team_bits < row_lists::teams; ++team_bits) {
        kind += length > longest_for_team(team_bits) ? 1 : 0;
    }
    __syncthreads();
    const int slot = length > job.kept.of(length) ? atomic_add(&shared.counts[kind], 1) : -1;
    __syncthreads();
    if (thread_index() < row_lists::kinds && shared.counts[thread_index()] != 0) {
        shared.firsts[thread_index()] =
            atomic_add(&lists.counts[thread_index()], int64_t{shared.counts[thread_index()]});
    }
    __syncthreads();
    if (slot < 0) {
        return;
    }

    const int64_t listed = shared.firsts[kind] + slot;
    SPROCKET_UNROLL
    for (int each = 0; each < row_lists::kinds; ++each) {
        if (each == kind) {
            lists.rows[each][listed] = row;
        }
    }
    if (kind == row_lists::for_chip) {
        lists.cuts[listed] = one_row(job, row).first_cut(job);
        int64_t piece = atomic_add(&lists.counts[row_lists::kinds], divide_up(length, tuning::select_piece));
        for (int64_t first = entries.first; first < entries.last; first += tuning::select_piece) {
            lists.pieces[piece++] = {listed, first};
        }
    }
}

/// One kernel for both, since a launch is much of the time of a small matrix.
template <class Score>
__global__ void SPROCKET_LAUNCH_BOUNDS(team_tile::threads, 0) select_listed_kernel(select_job job)
{
    static_assert(team_tile::threads == block_tile::threads);
    await_previous_kernel();
    select_long_rows<Score>(job);
    select_short_rows<Score>(job);
}

} // namespace

row_select::row_select(workspace& memory, int64_t rows, int64_t usual_longest, int64_t entries, quota kept)
    : kept_(kept)
{
    // The chip's list costs a dozen launches even when it is empty, so it is left out if only duplicates could fill it.
    lists_.longest_for_block = usual_longest > tuning::longest_row_for_block || entries > INT32_MAX
                                   ? tuning::longest_row_for_block
                                   : INT32_MAX;
    lists_.counts = memory.take<int64_t>(row_lists::kinds + 1);
    for (int kind = 0; kind < row_lists::kinds; ++kind) {
        const int64_t shorter = kind == row_lists::for_chip ? lists_.longest_for_block
                                : kind > 0                  ? longest_for_team(kind - 1)
                                : kept.is_share()           ? 0
                                                            : 1;
        capacities_[kind] = lesser(rows, entries / (shorter + 1));
        lists_.rows[kind] = memory.take<int64_t>(capacities_[kind]);
    }
    const int64_t huge_rows = capacities_[row_lists::for_chip];
    most_pieces_ = huge_rows == 0 ? 0 : entries / tuning::select_piece + huge_rows;
    lists_.cuts = memory.take<row_cut>(huge_rows);
    lists_.histograms = memory.take<int64_t>(huge_rows * cut_bins);
    lists_.pieces = memory.take<row_piece>(most_pieces_);
}

void row_select::operator()(context& ctx, row_offsets a, const element_sequence& values, score_scales scales,
                            const mask_view& mask) const
{
    const bool is_scaled = scales.rows != nullptr || scales.columns != nullptr;
    const value_type type = is_scaled ? SPROCKET_FLOAT32 : values.values.type;
    const select_job job{a, values, scales, rank_keys(type), key_bits(type), kept_, lists_, mask};
    mark_all(ctx, mask, values.count, lists_.counts);
    launch(ctx, list_rows_kernel, grid{divide_up(a.rows, block_tile::threads), block_tile::threads}.early(), job);

    int64_t lanes = 0;
    for (int team_bits = 0; team_bits < row_lists::teams; ++team_bits) {
        lanes = greater(lanes, longest_for_team(team_bits) > kept_.count ? capacities_[team_bits] << team_bits : 0);
    }
    const int64_t tiles = greater(divide_up(lanes, team_tile::threads), capacities_[row_lists::for_block]);
    with_score(job, [&](auto score) {
        launch(ctx, select_listed_kernel<decltype(score)>, resident_grid(ctx, tiles, team_tile::threads).early(), job);
    });
    if (capacities_[row_lists::for_chip] != 0) {
        select_huge_rows(ctx, job, capacities_[row_lists::for_chip], most_pieces_);
    }
}

} // namespace sprocket::detail
