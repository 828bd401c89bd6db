// From the caller's rule to a conversion. Every field is read or refused.
#include "model/checks.hpp"
#include "model/scores.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace sprocket::detail {

namespace {

void refuse(bool senseless, const char* why)
{
    require(!senseless, why, SPROCKET_NOT_SUPPORTED);
}

void require_enumerators(const sprocket_rule& rule)
{
    require_between(rule.keep, SPROCKET_KEEP_STORED, last_keep, "rule.keep");
    require_between(rule.assembly, SPROCKET_ASSEMBLE_NONE, SPROCKET_ASSEMBLE_MEAN, "rule.assembly");
    require_between(rule.operation, SPROCKET_NO_TRANSPOSE, SPROCKET_CONJUGATE_TRANSPOSE, "rule.operation");
    require_between(rule.by, SPROCKET_LARGEST_MAGNITUDE, SPROCKET_SMALLEST_VALUE, "rule.by");
    require_between(rule.diagonal, SPROCKET_DIAGONAL_AS_OTHERS, SPROCKET_DIAGONAL_LUMP, "rule.diagonal");
    require_between(rule.mask_side, SPROCKET_BOTH_SIDES, SPROCKET_OUTSIDE, "rule.mask_side");
    require_between(rule.band_side, SPROCKET_BOTH_SIDES, SPROCKET_OUTSIDE, "rule.band_side");
    require_between(rule.score_type, SPROCKET_PATTERN, last_value_type, "rule.score_type");
    require_between(rule.scale_type, SPROCKET_PATTERN, last_value_type, "rule.scale_type");
    require_between(rule.selection_type, SPROCKET_INDEX32, SPROCKET_INDEX64, "rule.selection_type");
}

/// A parameter that nothing reads is a mistake, most often a `keep` that was never set.
void refuse_unread(const sprocket_rule& rule)
{
    const keep_traits keep = traits_of(rule.keep);
    const auto reads = [&](parameters bit) { return (keep.reads & bit) != 0; };
    const auto allow = [&](bool is_set, bool is_read, const char* field) {
        if (is_set && !is_read) {
            throw error(SPROCKET_INVALID_ARGUMENT, std::string("rule.") + field +
                                                       " is set, and rule.keep is SPROCKET_KEEP_" + keep.name +
                                                       ", which does not read it");
        }
    };
    const bool has_band = reads(reads_band) || rule.band_side != SPROCKET_BOTH_SIDES;
    allow(rule.threshold != 0, reads(reads_threshold), "threshold");
    allow(rule.count != 0, reads(reads_count), "count");
    allow(rule.group != 0, reads(reads_group), "group");
    allow(rule.lowest_diagonal != 0, has_band, "lowest_diagonal");
    allow(rule.highest_diagonal != 0, has_band, "highest_diagonal");
    allow(rule.mask != nullptr, reads(reads_mask) || rule.mask_side != SPROCKET_BOTH_SIDES, "mask");
    allow(rule.sparsity != 0, reads(reads_sparsity), "sparsity");
    allow(rule.ranking != nullptr, reads(reads_ranking), "ranking");
    allow(rule.member != 0, reads(reads_ranking), "member");
    allow(rule.mask_side != SPROCKET_BOTH_SIDES, !reads(reads_mask), "mask_side");
    allow(rule.band_side != SPROCKET_BOTH_SIDES, !reads(reads_band), "band_side");
    allow(rule.by != SPROCKET_LARGEST_MAGNITUDE, keep.takes_scores() && !reads(reads_ranking), "by");
    allow(rule.scores != nullptr, keep.takes_scores(), "scores");
    allow(rule.row_scale != nullptr, keep.takes_scores(), "row_scale");
    allow(rule.column_scale != nullptr, keep.takes_scores(), "column_scale");
    allow(rule.block_height != 0 || rule.block_width != 0, keep.takes_scores(), "block_height or block_width");
    allow(rule.cuts != nullptr, (reads(reads_count) || reads(reads_sparsity)) && !reads(reads_group), "cuts");
}

selection checked_selection(const sprocket_rule& rule, const matrix_type& source)
{
    const keep_traits row = traits_of(rule.keep);
    const auto reads = [&](parameters bit) { return (row.reads & bit) != 0; };
    selection keep{row.by, row.within, row.keeps, {}, rule.threshold, rule.count, rule.group};
    require(rule.count >= 0, "rule.count is negative");
    require(!std::isnan(rule.threshold), "rule.threshold is NaN");
    if (keep.keeps == criterion::share) {
        require(rule.threshold >= 0 && rule.threshold <= 1, "rule.threshold is not between 0 and 1");
    }
    if (reads(reads_sparsity)) {
        require(rule.sparsity >= 0 && rule.sparsity <= 1, "rule.sparsity is not between 0 and 1");
        keep.sparsity = rule.sparsity;
    }
    if (reads(reads_group)) {
        require(rule.group > 0, "rule.group is not positive");
        require(rule.count <= rule.group, "rule.count is greater than rule.group");
    }
    require(rule.lowest_diagonal <= rule.highest_diagonal, "rule.lowest_diagonal is above rule.highest_diagonal");
    if (reads(reads_band)) {
        keep.lowest_diagonal = rule.lowest_diagonal;
        keep.highest_diagonal = rule.highest_diagonal;
    }
    if (reads(reads_mask) || rule.mask_side != SPROCKET_BOTH_SIDES) {
        checked_values(rule.mask, SPROCKET_BOOL, source.value_count(), "rule.mask");
    }
    // What a dense matrix stores are its non-zeros.
    const bool is_dense = source.is_dense() || source.kind == structure::packed_2_4;
    return keep.keeps == criterion::all && is_dense ? selection::of({}) : keep;
}

void check_shapes(const sprocket_matrix& source, const sprocket_rule& rule, const sprocket_matrix& target,
                  conversion& job)
{
    const bool transposes = rule.operation != SPROCKET_NO_TRANSPOSE;
    const bool wide = rule.selection_type == SPROCKET_INDEX64;
    const auto checked_list = [&](const void* list, const char* name) {
        checked_values(list, wide ? SPROCKET_INT64 : SPROCKET_INT32, 0, name);
        return index_array(list, wide, job.source.column_indices.base);
    };
    job.row_list = checked_list(rule.selected_rows, "rule.selected_rows");
    job.column_list = checked_list(rule.selected_columns, "rule.selected_columns");
    require(!wide || job.has_lists(), "rule.selection_type is set, and nothing is selected");
    job.rows = transposes ? target.columns : target.rows;
    job.columns = transposes ? target.rows : target.columns;
    job.room = job.source.value_count();
    require((job.row_list || job.rows == source.rows) && (job.column_list || job.columns == source.columns),
            "target.rows and target.columns are not those of the source after rule.operation");
    const bool is_dense = job.source.is_dense() || job.source.kind == structure::packed_2_4;
    require(!is_dense || job.rows <= (int64_t{1} << 58) / greater<int64_t>(job.columns, 1),
            "the selection from the dense source is too large to address", SPROCKET_OVERFLOW);
    job.source_flipped = traits_of(source.format).is_transposed;
    job.target_flipped = transposes != traits_of(target.format).is_transposed;
}

scoring checked_scoring(const sprocket_rule& rule, const conversion& job)
{
    const auto type_of = [&](const void* array, value_type type, const char* name) {
        return array != nullptr ? checked_values(array, type, 0, name).type : SPROCKET_PATTERN;
    };
    const bool is_scaled = rule.row_scale != nullptr || rule.column_scale != nullptr;
    require(rule.scores == nullptr || rule.score_type != SPROCKET_PATTERN, "rule.scores has no rule.score_type");
    require(!is_scaled || rule.scale_type != SPROCKET_PATTERN, "a scale has no rule.scale_type");
    require(is_scaled || rule.scale_type == SPROCKET_PATTERN || job.rows == 0 || job.columns == 0,
            "rule.scale_type is set, and both scales are null");
    require(rule.block_height >= 0 && rule.block_width >= 0 && (rule.block_height == 0) == (rule.block_width == 0),
            "rule.block_height and block_width must both be positive, or both zero");
    return {rule.by,
            checked_values(rule.scores, rule.score_type, job.source.value_count(), "rule.scores").type,
            type_of(rule.row_scale, rule.scale_type, "rule.row_scale"),
            type_of(rule.column_scale, rule.scale_type, "rule.column_scale"),
            SPROCKET_PATTERN,
            rule.block_height,
            rule.block_width};
}

void check_narrowing(const sprocket_rule& rule, conversion& job)
{
    require(rule.batch >= 0, "rule.batch is negative");
    require(rule.batch <= 1 || job.rows % rule.batch == 0, "source.rows is not a multiple of rule.batch");
    job.sees = {rule.mask_side,       rule.band_side,        rule.diagonal,
                rule.lowest_diagonal, rule.highest_diagonal, rule.batch > 1 ? job.rows / rule.batch : 0};
    // The band's own marker knows of nothing else.
    if (job.keep.keeps == criterion::band && (job.sees.hides_any() || job.sees.height != 0)) {
        job.sees.band = SPROCKET_INSIDE;
        job.keep = {};
    }
    checked_values(rule.cuts, SPROCKET_FLOAT64, 0, "rule.cuts");
    if (rule.cuts != nullptr) {
        job.cuts = job.keep.within == scope::row      ? divide_up(job.rows, greater(rule.block_height, 1))
                   : job.keep.within == scope::column ? divide_up(job.columns, greater(rule.block_width, 1))
                                                      : greater<int64_t>(rule.batch, 1);
    }
}

// docs/native-api.md lists what the rest refuse.

void refuse_senseless_values(const conversion& job)
{
    const value_type type = job.source.type;
    const bool to_pattern = job.target.type == SPROCKET_PATTERN;
    const bool compares = job.assembly == SPROCKET_ASSEMBLE_LEAST || job.assembly == SPROCKET_ASSEMBLE_GREATEST;
    refuse(type == SPROCKET_PATTERN && !to_pattern && !job.ones,
           "target.value_type asks for values, and the source has none; rule.ones gives it some");
    refuse(is_complex(type) && !is_complex(job.target.type) && !to_pattern && !job.ones,
           "target.value_type is real, and would lose the source's imaginary parts");
    refuse(to_pattern && job.ones, "rule.ones is set, and the target has no values");
    refuse(job.score_type() == SPROCKET_PATTERN && job.keep.by == score::magnitude,
           "rule.keep looks at values, and the source has none");
    refuse(to_pattern && job.refreshable, "rule.refreshable is set, and the target has no values to refresh");
    refuse(job.ones && job.refreshable, "rule.refreshable is set, and rule.ones leaves nothing to refresh");
    refuse(compares && (is_complex(type) || is_complex(job.scores.given)),
           "rule.assembly compares values, and complex numbers have no order");
    refuse(job.assembly == SPROCKET_ASSEMBLE_MEAN && (is_integer(type) || is_integer(job.scores.given)),
           "rule.assembly takes a mean, which integers cannot hold");
    refuse(is_complex(job.scores.row_scale) || is_complex(job.scores.column_scale), "rule.scale_type is complex");
    require_ordered_scores(job);
}

void refuse_senseless_structure(const conversion& job, const sprocket_rule& rule)
{
    const bool keeps_duplicates = job.assembly == SPROCKET_ASSEMBLE_SORT;
    const bool lumps = job.sees.diagonal == SPROCKET_DIAGONAL_LUMP;
    const int64_t height = job.sees.height != 0 ? job.sees.height : job.rows;
    refuse(keeps_duplicates && traits_of(job.target.kind).takes == form::canonical,
           "rule.assembly keeps duplicates, which a dense or BSR target cannot hold");
    refuse(keeps_duplicates && job.keep.within == scope::group,
           "rule.assembly keeps duplicates, and N of M needs one entry a column");
    refuse(keeps_duplicates && (job.sees.spares_diagonal() || job.scores.has_blocks()),
           "rule.assembly keeps duplicates, and blocks or a kept diagonal need one entry a position");
    refuse(job.keep.by == score::mask && job.sees.spares_diagonal(),
           "SPROCKET_KEEP_MASK drops entries before rule.diagonal can spare them; use rule.mask_side");
    refuse(job.symmetric && job.rows != job.columns, "rule.symmetric is set, and the matrix is not square");
    refuse(lumps && height != job.columns, "rule.diagonal lumps, and the matrix is not square");
    refuse(lumps && (job.ones || job.source.type == SPROCKET_PATTERN), "rule.diagonal lumps, and there are no values");
    refuse(lumps && job.records_positions(), "rule.diagonal lumps, which cannot be refreshed or traced");
    if (rule.batch > 1) {
        refuse(job.has_lists() || job.symmetric || rule.operation != SPROCKET_NO_TRANSPOSE,
               "rule.batch is set, and a batch cannot be selected from, mirrored or transposed");
        refuse(job.keep.within == scope::column, "rule.batch is set, and a batch cannot be ranked by column");
        refuse(height % greater(job.scores.block_height, 1) != 0,
               "rule.block_height does not divide the height of the matrices of rule.batch");
    }
}

void refuse_senseless_packing(const conversion& job, const sprocket_rule& rule)
{
    refuse(job.source.kind == structure::packed_2_4 &&
               (rule.mask != nullptr || rule.scores != nullptr || job.records_positions()),
           "the source is packed 2:4, and takes no mask or scores, and cannot be refreshed or traced");
    if (job.target.kind == structure::packed_2_4) {
        refuse(job.keep.within != scope::group || job.keep.count != 2 || job.keep.group != 4,
               "the target is packed 2:4, so rule.keep must be SPROCKET_KEEP_N_OF_M with count 2 and group 4");
        refuse(job.target_flipped || job.sees.spares_diagonal() || job.scores.has_blocks(),
               "the target is packed 2:4, which a transposition, blocks or a kept diagonal would not be");
        refuse(job.records_positions(), "the target is packed 2:4, which cannot be refreshed or traced");
    }
}

} // namespace

bool is_blank_but_for_keep(sprocket_rule rule)
{
    rule.struct_size = 0;
    rule.keep = SPROCKET_KEEP_STORED;
    rule.by = SPROCKET_LARGEST_MAGNITUDE;
    // The struct has no padding.
    const auto bytes = bit_cast<std::array<char, sizeof rule>>(rule);
    return std::all_of(bytes.begin(), bytes.end(), [](char byte) { return byte == 0; });
}

void require_ordered_scores(const conversion& job)
{
    const bool by_value = is_by_value(job.scores.by);
    refuse(by_value && is_complex(job.score_type()), "rule.by goes by value, and complex numbers have no order");
    refuse(by_value && job.scores.has_blocks(), "rule.by goes by value, and a block has only a norm");
    refuse(job.keep.keeps == criterion::share && job.scores.by == SPROCKET_SMALLEST_MAGNITUDE,
           "rule.by favours the smallest magnitudes, and a relative rule compares with the largest");
}

conversion checked_conversion(const sprocket_matrix& source, const sprocket_rule& rule, const sprocket_matrix& target)
{
    conversion job{checked_conversion_source(source, "source"), checked_shape(target, "target")};
    require_enumerators(rule);
    refuse_unread(rule);
    checked_values(rule.defect, SPROCKET_INT32, 0, "rule.defect");
    job.keep = checked_selection(rule, job.source);
    job.symmetric = rule.symmetric != 0;
    job.assembly = job.symmetric ? (rule.assembly == SPROCKET_ASSEMBLE_NONE ? SPROCKET_ASSEMBLE_SUM : rule.assembly)
                                 : (job.source.is_dense() ? SPROCKET_ASSEMBLE_NONE : rule.assembly);
    job.conjugates = rule.operation == SPROCKET_CONJUGATE_TRANSPOSE;
    job.refreshable = rule.refreshable != 0;
    job.ones = rule.ones != 0;
    job.traces = rule.traces != 0;
    check_shapes(source, rule, target, job);
    job.scores = checked_scoring(rule, job);
    check_narrowing(rule, job);
    refuse_senseless_values(job);
    refuse_senseless_structure(job, rule);
    refuse_senseless_packing(job, rule);
    if (rule.keep == SPROCKET_KEEP_ABOVE) {
        job.keep.keys = keys_beyond(final_score_type(job), job.scores.by, rule.threshold);
    }
    return job;
}

} // namespace sprocket::detail
