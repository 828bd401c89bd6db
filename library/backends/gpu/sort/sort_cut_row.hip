// Merges the two sorted parts of the row that spans the cut, by a search for each entry.
//
// The result goes to the spare arrays, and then home. The *excess* that those have no room for waits at the start of
// the row, which has been merged by then.
#include "backends/gpu/sort/sort_rows.hpp"

namespace sprocket::detail {

namespace {

constexpr int threads = tuning::for_each::threads;

enum class merge_stage { most, excess, home };

__global__ void SPROCKET_LAUNCH_BOUNDS(threads, 0)
    merge_cut_row_kernel(const interval* cut_row, int64_t cut, merge_stage stage, sortable home, sortable spare)
{
    await_previous_kernel();
    const interval row = *cut_row;
    const int64_t length = row.last - row.first;
    const int64_t excess = greater<int64_t>(length - cut, 0);
    const int64_t own = block_index() * threads + thread_index();
    const auto move = [](sortable from, int64_t i, sortable to, int64_t target) {
        to.set<int64_t>(target, from.keys.get(i), from.value<int64_t>(i));
    };
    if (stage == merge_stage::home) {
        for (int64_t i = own; i < length - excess; i += block_count() * threads) {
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
    const int64_t on_left = left.last - left.first;
    for (int64_t i = own; i < (is_excess ? 2 * excess : length); i += block_count() * threads) {
        const bool is_left = i < on_left;
        const int64_t before = is_left ? i : i - on_left;
        const int64_t at = (is_left ? left.first : right.first) + before;
        const interval other = is_left ? right : left;
        const int64_t least_later = home.keys.get(at) + (is_left ? 0 : 1);
        const int64_t rank = before - other.first + first_where(other.first, other.last, [&](int64_t k) {
                                 return home.keys.get(k) >= least_later;
                             });
        if (is_excess ? rank >= excess : rank < cut) {
            move(home, at, is_excess ? home : spare, is_excess ? row.first + rank - excess : rank);
        }
    }
}

} // namespace

void merge_cut_row(context& ctx, const long_rows& rows, int64_t entries, sortable home, sortable spare)
{
    for (const merge_stage stage : {merge_stage::most, merge_stage::excess, merge_stage::home}) {
        launch(ctx, merge_cut_row_kernel, resident_grid(ctx, divide_up(entries, threads), threads).early(),
               rows.cut_row, rows.cut, stage, home, spare);
    }
}

} // namespace sprocket::detail
