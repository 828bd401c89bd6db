// The operations that conversions are made of. The planner lists them, the drop-in names them directly, and each back
// end runs them.
#pragma once

#include "backends/pointwise/task.hpp"
#include "model/conversion.hpp"

namespace sprocket::detail {

/// Each reads `in` and writes the arrays that `out` has. `out.entries` is a capacity: nothing is written past it, and
/// no offset points past it. A count is the true one all the same.
enum class operation {
    // For a source of unknown form, where the host may not wait to learn it.
    inspect, ///< writes the form of `in` to any `verdict` and, if it is damaged, a sprocket_defect to `defect`
    gate,    ///< the count and offsets of `in` if the verdict `passes`, and otherwise those of an empty matrix
    join,    ///< copies all of `in` if the verdict `passes`, and otherwise does nothing

    clear,        ///< an empty matrix
    number,       ///< the values 1, 2, 3, ..., which then say where each entry came from
    mark_gaps,    ///< such values for a dense matrix, all of them value_route::gap
    copy_rows,    ///< offsets or row indices, from either
    copy_columns, ///< with a change of width or base
    map_values,   ///< by `route`
    scan,         ///< turns the counts in `out.offsets` into offsets, and their sum into `out.count`
    pointwise,    ///< the task that the step `does`

    sort,      ///< COO by row, then column. Like the next two, it keeps duplicates in order.
    sort_rows, ///< CSR of up to `most_columns_to_sort_rows`. `out` has its offsets already.
    transpose, ///< CSR

    mark,           ///< counts the entries that `keep` keeps, and notes which they are in its scratch
    compact,        ///< moves the entries that a mark with the same scratch kept
    list_marked,    ///< their positions as offsets, followed by the end of `in` for all remaining rows of `out`
    keep_marked,    ///< row-major dense to the same, in place too: their values, or else ones, and zero for the others
    count_keys,     ///< adds to `out.values` how many keys lie in each bin of `digits`, and then how many above
    filter_counted, ///< a threshold in one pass, from dense or CSR to 32-bit CSR that has its offsets already
    count_per_row,  ///< how many entries a threshold keeps of each row, in `out.offsets`, and in all

    // From and to CSR. A count comes first. All but count_cells write the offsets too, which the next step reads.
    count_cells,
    unpack_blocks, ///< the cells right of the last column too
    count_slice_entries,
    unpack_slices,
    count_blocks,
    pack_blocks,
    count_slots,
    pack_slices,
    pack_dense, ///< also from COO

    report, ///< whether the count of `in` fits `out`: to `outcome` or, if that is null and it does not, to the context

    // Fast paths, which a back end need not have.
    sort_to_rows, ///< sort, and copy_rows as CSR
    merge,        ///< compact the first of each position, list_marked, and map_values by `route.merge`
    zero_dropped, ///< filter and pack_dense, between matrices that are stored the same way round
    n_of_m,       ///< as two_of_four, for groups or rows of up to `widest_fused_group`, whole or not
    keep_largest, ///< the same up to `longest_fused_row`, and with a mark's scales

    filter,      ///< mark a dense matrix by a threshold and compact it, in one pass; also fills `outcome`
    two_of_four, ///< mark and compact, and perhaps pack_dense, for whole groups of a row-major matrix
    try_regroup, ///< the offsets of COO of unknown form; sets `doubt` unless it is in range and grouped by row
};

constexpr int64_t most_columns_to_sort_rows = int64_t{1} << 54;
constexpr int widest_fused_group = 32;
constexpr int longest_fused_row = 1 << 30;

struct operation_traits {
    const char* name = nullptr;
    form needs = form::in_range;
    form gives = form::unknown; ///< beyond what `in` has
};

constexpr operation_traits traits_of(operation op)
{
    switch (op) {
    case operation::inspect: return {"inspect", form::unknown};
    case operation::gate: return {"gate", form::unknown, form::in_range};
    case operation::join: return {"join"};
    case operation::clear: return {"clear", form::unknown, form::canonical};
    case operation::number: return {"number"};
    case operation::mark_gaps: return {"mark gaps"};
    case operation::copy_rows: return {"copy rows", form::grouped};
    case operation::copy_columns: return {"copy columns"};
    case operation::map_values: return {"map values", form::unknown};
    case operation::scan: return {"scan", form::unknown};
    case operation::pointwise: return {"pointwise", form::unknown};
    case operation::sort: return {"sort", form::in_range, form::sorted};
    case operation::sort_rows: return {"sort rows", form::grouped, form::sorted};
    case operation::transpose: return {"transpose", form::grouped, form::sorted};
    case operation::mark: return {"mark"};
    case operation::compact: return {"compact"};
    case operation::list_marked: return {"list marked"};
    case operation::keep_marked: return {"keep marked"};
    case operation::count_keys: return {"count keys"};
    case operation::filter_counted: return {"filter counted"};
    case operation::count_per_row: return {"count per row"};
    case operation::count_cells: return {"count cells"};
    case operation::unpack_blocks: return {"unpack blocks"};
    case operation::count_slice_entries: return {"count slice entries"};
    case operation::unpack_slices: return {"unpack slices"};
    case operation::count_blocks: return {"count blocks", form::canonical};
    case operation::pack_blocks: return {"pack blocks", form::canonical};
    case operation::count_slots: return {"count slots", form::grouped};
    case operation::pack_slices: return {"pack slices", form::grouped};
    case operation::pack_dense: return {"pack dense", form::canonical};
    case operation::report: return {"report"};
    case operation::sort_to_rows: return {"sort to CSR", form::in_range, form::sorted};
    case operation::merge: return {"merge duplicates", form::sorted, form::canonical};
    case operation::zero_dropped: return {"zero what is dropped"};
    case operation::n_of_m: return {"N:M"};
    case operation::keep_largest: return {"keep"};
    case operation::filter: return {"filter"};
    case operation::two_of_four: return {"2:4"};
    case operation::try_regroup: return {"try to regroup", form::unknown};
    }
    return {};
}

/// A refresh takes one route many times. If that reorders the values, its first run may rewrite the sources and leave
/// tables in its scratch for the later ones.
enum class route_use { once, first, again };

/// to[i] = the merge of from[order[j]] for j from starts[sources[i]] to before starts[sources[i] + 1].
/// A null array leaves out its look-up.
template <class Indices>
struct basic_route {
    /// The sources of a value that is zero, and of one that is not written.
    static constexpr int64_t padding = -1;
    static constexpr int64_t gap = -2;

    bool conjugate = false;
    Indices sources = {};
    Indices starts = {};
    Indices order = {};
    sprocket_assembly merge = SPROCKET_ASSEMBLE_NONE;
    route_use use = route_use::once;
    int64_t order_length = 0; ///< at most; a selection may repeat the values of `from`
};

using value_route = basic_route<index_array>;

/// Positions travel through a conversion as integer values, counted from 1 so that padding is their zero.
inline index_array as_positions(value_array values)
{
    return {values.data, values.type == SPROCKET_INT64, 1};
}

/// Both ends are included.
struct form_range {
    form least = form::unknown;
    form greatest = form::canonical;

    SPROCKET_HOST_DEVICE bool holds(form found) const { return found >= least && found <= greatest; }
};

template <class Indices, class Memory>
struct basic_step {
    operation op;
    basic_matrix<Indices, Memory> in = {};
    basic_matrix<Indices, Memory> out = {};
    Memory scratch = {}; ///< if null, the step draws on the context's pool
    selection keep = {};
    basic_route<Indices> route = {};
    form_range passes = {};
    Memory verdict = {}; ///< an inspection of offsets alone may have none, and then takes no scratch
    Memory defect = {};
    Memory outcome = {};
    /// The drop-in gives count_blocks, pack_blocks and pack_dense a source that is not known to be canonical. With this
    /// zeroed int64_t they may set it in place of being right; only pack_blocks may then be wrong for a canonical
    /// source. Without it, they take CSR and must be right, however slowly, in the scratch that a canonical source
    /// would get.
    Memory doubt = {};

    /// Floats or doubles, as the scores are to be. A mark takes floats too, for the largest of each row of a dense
    /// matrix of real values of 2 or 4 bytes.
    Memory row_scale = {};
    Memory column_scale = {};
    key_digits digits = {};

    // The rest are for pointwise steps.
    task does = task::none;
    basic_matrix<Indices, Memory> other = {};
    bool other_flipped = false;
    Indices row_list = {};
    Indices column_list = {};
    sprocket_score by = SPROCKET_LARGEST_MAGNITUDE;
    narrowing sees = {};
    block_shape block = {};

    bool is_interim = false; ///< set when a step is bound, if the entries of `out` lie in the workspace
};

using step = basic_step<index_array, void*>;

/// The most elements of a dense matrix that compete, under a rule that works by row.
template <class Step>
int64_t group_of(const Step& s)
{
    return s.keep.within == scope::group ? lesser(s.keep.group, s.in.columns) : s.in.columns;
}

} // namespace sprocket::detail
