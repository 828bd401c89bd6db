// The steps that are a function of one element. Each is written once, in this folder, and every back end runs it.
#pragma once

namespace sprocket::detail {

/// Those that ask for an entry's place take dense or COO. They get the matrix as the rule speaks of it, never flipped.
enum class task {
    none,

    // values.hpp
    fill_ones,   ///< but for the padding and the gaps of `route`
    cast_values, ///< map_values, to another type
    trace,       ///< from the positions of `route` to origins in `out`, and destinations in `other`

    // scores.hpp
    scale_scores,   ///< floats or doubles, of the value or its magnitude; for a share, NaN in place of the wrong sign
    order_scores,   ///< their keys
    judge,          ///< whether `sees` shows an entry, whose value is its byte of the mask, and `other` holds its block
    fold,           ///< for an entry whose value is zero, the column of its row's diagonal
    coarsen,        ///< each entry's block, and its magnitude squared
    sum_squares,    ///< of the magnitudes in each block of a dense matrix
    count_nonzeros, ///< likewise
    sum_blocks,     ///< likewise, of doubles
    take_roots,     ///< of doubles
    join_rows,      ///< the offsets of rows that are each as many of the source's
    note_cuts,      ///< the least favoured score of each row of `out`, which is a list of doubles

    // remap.hpp. Each count is followed by a scan.
    list_as_matrix, ///< CSR with an entry a row, in the column that `row_list` names, or the last if that is no column
    select_dense,
    count_selected_rows, ///< with a `doubt`, it sets that for a bad offset and takes the row as empty
    check_selected_rows, ///< sets `doubt` unless they are in range and canonical. `out` has the scanned counts.
    copy_selected_rows,  ///< `out` has its offsets already
    // The next four go by runs of entries. A write shares the scratch of its count, which runs.hpp lays out, and gets
    // the scanned counts in `route.starts`.
    count_copies,   ///< a column has as many as that row of `other` has entries
    write_copies,   ///< with the columns of those entries. If `other` has only offsets, entry i is alone, in column i.
    count_mirrored, ///< with a `doubt`, it sets that for an index out of range
    write_mirrored,
    note_demand,   ///< the greater of the last offsets of `in` and `other`
    report_excess, ///< an overflow, if the count of `in` exceeds its bound

    // packed.hpp
    pack_2_4, ///< the two largest magnitudes of every four
    unpack_2_4,
    count_ell_slots, ///< for a pattern of blocks; `other.count` is scratch
    pack_ell,        ///< from dense or canonical CSR, with the pattern of its blocks in `other`
};

constexpr const char* name_of(task work)
{
    switch (work) {
    case task::none: break;
    case task::fill_ones: return "fill ones";
    case task::cast_values: return "cast values";
    case task::trace: return "trace";
    case task::scale_scores: return "scale scores";
    case task::order_scores: return "order scores";
    case task::judge: return "judge by place";
    case task::fold: return "fold onto the diagonal";
    case task::coarsen: return "coarsen";
    case task::sum_squares: return "sum squares";
    case task::count_nonzeros: return "count non-zeros";
    case task::sum_blocks: return "sum blocks";
    case task::take_roots: return "take roots";
    case task::join_rows: return "join rows";
    case task::note_cuts: return "note cuts";
    case task::list_as_matrix: return "list as matrix";
    case task::select_dense: return "select";
    case task::count_selected_rows: return "count selected rows";
    case task::check_selected_rows: return "check selected rows";
    case task::copy_selected_rows: return "copy selected rows";
    case task::count_copies: return "count copies";
    case task::write_copies: return "write copies";
    case task::count_mirrored: return "count mirrored";
    case task::write_mirrored: return "write mirrored";
    case task::note_demand: return "note demand";
    case task::report_excess: return "report excess";
    case task::pack_2_4: return "pack 2:4";
    case task::unpack_2_4: return "unpack 2:4";
    case task::count_ell_slots: return "count ELL slots";
    case task::pack_ell: return "pack ELL";
    }
    return nullptr;
}

} // namespace sprocket::detail
