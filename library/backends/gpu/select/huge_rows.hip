// The rows of row_select that are cut into pieces for the whole chip, with two launches for each digit.
#include "backends/gpu/select/long_rows.hpp"

namespace sprocket::detail {

namespace {

/// Whether any entry of a piece has a place, counted back from the row's end, that starts with the digits found so far.
SPROCKET_DEVICE bool may_hold_cut(const one_row& row, interval part, row_cut cut, cut_digit by)
{
    const int64_t end = row.last - static_cast<int64_t>(cut.place);
    return part.first < end && (end - part.last) >> by.shift >> by.bits <= 0;
}

/// Counts a digit of each piece or, after the last digit, drops its entries.
template <class Score>
__global__ void SPROCKET_LAUNCH_BOUNDS(block_tile::threads, block_tile::resident)
    piece_select_kernel(select_job job, cut_digit by)
{
    const row_lists& lists = job.lists;
    for (int64_t i = block_index(); i < lists.counts[row_lists::kinds]; i += block_count()) {
        const row_piece piece = lists.pieces[i];
        const one_row row(job, lists.rows[row_lists::for_chip][piece.listed]);
        const interval part{piece.first, lesser(piece.first + tuning::select_piece, row.last)};
        const row_cut cut = lists.cuts[piece.listed];
        if (by.bits <= 0) {
            drop_below<Score>(job, row, part, cut);
        } else if (cut.wanted != 0 && (!by.of_place || may_hold_cut(row, part, cut, by))) {
            if (const int64_t in_bin = count_digits<Score>(job, row, part, cut, by); in_bin != 0) {
                atomic_add(&lists.histograms[piece.listed * cut_bins + thread_index()], in_bin);
            }
        }
    }
}

/// A block for each row of the chip's list. Clears the histogram for the next digit.
__global__ void SPROCKET_LAUNCH_BOUNDS(cut_bins, 0) choose_digits_kernel(row_lists lists, cut_digit by)
{
    if (block_index() < lists.counts[row_lists::for_chip]) {
        int64_t& bin = lists.histograms[block_index() * cut_bins + thread_index()];
        const int64_t in_bin = bin;
        bin = 0;
        choose_digit(lists.cuts[block_index()], by, in_bin, lists.cuts[block_index()]);
    }
}

} // namespace

void select_huge_rows(context& ctx, const select_job& job, int64_t most_rows, int64_t most_pieces)
{
    ctx.clear(job.lists.histograms, most_rows * cut_bins * sizeof(int64_t));
    with_score(job, [&](auto score) {
        for (int step = 0;; ++step) {
            const cut_digit by = cut_digit::at(step, job.key_bits, bits_for(job.values.count.bound));
            launch(ctx, piece_select_kernel<decltype(score)>, resident_grid(ctx, most_pieces, cut_bins), job, by);
            if (by.bits <= 0) {
                break;
            }
            launch(ctx, choose_digits_kernel, {most_rows, cut_bins}, job.lists, by);
        }
    });
}

} // namespace sprocket::detail
