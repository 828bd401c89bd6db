// Merges the two sorted parts of the row that spans the cut, by a search for each tile and a short one for each entry.
//
// The result goes to the spare arrays, and then home. The *excess* that those have no room for waits at the start of
// the row, which has been merged by then.
#include "backends/gpu/sort/sort_rows.hpp"

namespace sprocket::detail {

namespace {

using tile = tuning::merge_cut_row;
constexpr int threads = tile::threads;

enum class merge_stage { most, excess, home };

__global__ void SPROCKET_LAUNCH_BOUNDS(threads, 0)
    merge_cut_row_kernel(const interval* cut_row, int64_t cut, merge_stage stage, sortable home, sortable spare)
{
    await_previous_kernel();
    const interval row = *cut_row;
    const int64_t length = row.last - row.first;
    const int64_t excess = greater<int64_t>(length - cut, 0);
    const auto move = [](sortable from, int64_t i, sortable to, int64_t target) {
        to.set<int64_t>(target, from.keys.get(i), from.value<int64_t>(i));
    };
    if (stage == merge_stage::home) {
        for (int64_t i = block_index() * threads + thread_index(); i < length - excess; i += block_count() * threads) {
            if (i < excess) {
                move(home, row.first + i, home, row.first + cut + i);
            }
            move(spare, i, home, row.first + i);
        }
        return;
    }
    // The excess is the later half of as many entries from the end of each part.
    const bool is_excess = stage == merge_stage::excess;
    const interval left{is_excess ? cut - excess : row.first, cut};
    const interval right{is_excess ? row.last - excess : cut, row.last};
    // A part that `yields` puts its entries after equal ones of the other.
    const auto merge_part = [&](interval part, interval other, int yields) {
        const auto least_later = [&](int64_t at) { return home.keys.get(at) + yields; };
        const auto reaches = [&](int64_t at, int64_t key) { return home.keys.get(at) >= key; };
        for (int64_t first = part.first + block_index() * tile::size; first < part.last;
             first += block_count() * tile::size) {
            const int64_t end = lesser(first + tile::size, part.last);
            const interval near =
                block_first_where(other.first, other.last, {least_later(first), least_later(end - 1)}, reaches);
            for (int64_t at = first + thread_index(); at < end; at += threads) {
                const int64_t key = least_later(at);
                const int64_t rank = at - part.first - other.first +
                                     first_where(near.first, near.last, [&](int64_t k) { return reaches(k, key); });
                if (is_excess ? rank >= excess : rank < cut) {
                    move(home, at, is_excess ? home : spare, is_excess ? row.first + rank - excess : rank);
                }
            }
            __syncthreads();
        }
    };
    if (length > 0) {
        merge_part(left, right, 0);
        merge_part(right, left, 1);
    }
}

} // namespace

void merge_cut_row(context& ctx, const long_rows& rows, int64_t entries, sortable home, sortable spare)
{
    for (const merge_stage stage : {merge_stage::most, merge_stage::excess, merge_stage::home}) {
        launch(ctx, merge_cut_row_kernel, resident_grid(ctx, divide_up(entries, tile::size), threads).early(),
               rows.cut_row, rows.cut, stage, home, spare);
    }
}

} // namespace sprocket::detail
