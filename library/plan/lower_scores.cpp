// What a selection judges. Scores are a matrix with the entries of the result so far, and other values.
#include "model/scores.hpp"
#include "plan/lowering.hpp"

namespace sprocket::detail {

/// The source's values for the entries of `a`, whose own values are positions.
planned_step lowering::gather(const planned_matrix& a, const planned_matrix& out) const
{
    planned_step s{operation::map_values, source_, out};
    s.route = route_;
    s.route.sources = a.values;
    return s;
}

/// One of the caller's arrays that are laid out as the source's values, as the values of `a_`.
planned_matrix lowering::companion(buffer_id array, value_type type, sprocket_assembly merge)
{
    if (a_.is_dense() && !job_.has_lists()) {
        return a_.with_values(array, type);
    }
    planned_step fetch = gather(a_, with_new_values(a_, type));
    fetch.in = source_.with_values(array, type);
    fetch.route.merge = merge;
    return a_.with_values(add(fetch).values, type);
}

planned_matrix lowering::raw_scores()
{
    if (keep_.by == score::mask) {
        return companion(given(home::mask), SPROCKET_BOOL, route_.merge);
    }
    if (job_.scores.given != SPROCKET_PATTERN) {
        return companion(given(home::scores), job_.scores.given, route_.merge);
    }
    return carries_positions_ && keep_.by == score::magnitude ? companion(source_.values, source_.type, route_.merge)
                                                              : a_;
}

/// As a pointwise step takes it: dense or COO, and as the rule speaks of it. Entries and values stay where they are.
planned_matrix lowering::located(const planned_matrix& a, bool flipped)
{
    const planned_matrix entries = regrouped(a, coo);
    return flipped ? entries.transposed() : entries;
}

planned_matrix lowering::cast(const planned_matrix& a, value_type type)
{
    return a.type == type ? a : add(pointwise(task::cast_values, a, with_new_values(a, type)));
}

void lowering::add_scales(planned_step& s)
{
    const auto scale = [&](home where, int64_t length, value_type type) {
        if (type == SPROCKET_PATTERN) {
            return buffer_id{};
        }
        return cast(plain_dense(1, length, type).with_values(given(where), type), scaled_score_type(job_)).values;
    };
    s.row_scale = scale(home::row_scale, job_.rows, job_.scores.row_scale);
    s.column_scale = scale(home::column_scale, job_.columns, job_.scores.column_scale);
}

/// Of a dense matrix, first across and then down, so that no thread has a whole block to itself.
planned_matrix lowering::block_sums(const planned_matrix& a, task terms, block_shape block)
{
    const auto summed = [&](const planned_matrix& in, task what, block_shape by) {
        const planned_matrix sums =
            plain_dense(divide_up(in.rows, by.rows), divide_up(in.columns, by.columns), SPROCKET_FLOAT64);
        planned_step sum = pointwise(what, in, with_new_arrays(sums));
        sum.block = by;
        return add(sum);
    };
    return summed(summed(a, terms, {1, block.columns}), task::sum_blocks, {block.rows, 1});
}

/// A matrix with an entry for each block, which faces the scope. The blocks of a sparse one are its duplicates, once
/// its indices are divided.
planned_matrix lowering::block_norms(const planned_matrix& scores)
{
    const block_shape block{job_.scores.block_height, job_.scores.block_width};
    const planned_matrix entries = located(scores, flipped_);
    planned_matrix squares = entries;
    if (entries.is_dense()) {
        squares = block_sums(entries, task::sum_squares, block);
    } else {
        squares.rows = divide_up(entries.rows, block.rows);
        squares.columns = divide_up(entries.columns, block.columns);
        squares.type = SPROCKET_FLOAT64;
        planned_step coarsen = pointwise(task::coarsen, entries, with_new_arrays(squares));
        coarsen.block = block;
        squares = add(coarsen);
        squares.known = form::in_range;
    }
    squares = winners_are_flipped() ? squares.transposed() : squares;
    if (!squares.is_dense()) {
        const bool carried = std::exchange(carries_positions_, false);
        squares = merged(sorted(squares, false), SPROCKET_ASSEMBLE_SUM);
        carries_positions_ = carried;
    }
    return add(pointwise(task::take_roots, squares, with_new_values(squares, SPROCKET_FLOAT64)));
}

planned_matrix lowering::final_scores(planned_matrix scores)
{
    if (const value_type type = scaled_score_type(job_); type != SPROCKET_PATTERN) {
        const planned_matrix scaled = with_new_values(scores, type);
        planned_step scale = pointwise(task::scale_scores, located(scores, flipped_), scaled);
        scale.keep = keep_;
        scale.by = job_.scores.by;
        add_scales(scale);
        add(scale);
        scores = scaled;
    }
    scores = job_.scores.has_blocks() ? block_norms(scores) : scores;
    return job_.scores.ranked_as != SPROCKET_PATTERN ? cast(scores, job_.scores.ranked_as) : scores;
}

/// Values whose largest magnitudes belong to the favoured scores.
planned_matrix lowering::keys_of(const planned_matrix& scores)
{
    if (job_.scores.by == SPROCKET_LARGEST_MAGNITUDE || keep_.keeps == criterion::share) {
        return scores;
    }
    planned_step order =
        pointwise(task::order_scores, scores, with_new_values(scores, key_type(scores.type, job_.scores.by)));
    order.by = job_.scores.by;
    return add(order);
}

} // namespace sprocket::detail
