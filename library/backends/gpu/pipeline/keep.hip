// The keep rules. Each marks a mask, except where a routine that tests and moves at once exists.
#include "backends/gpu/formats/from_dense.hpp"
#include "backends/gpu/pipeline/masked_stage.hpp"
#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/select/row_rules.hpp"
#include "backends/gpu/select/row_select.hpp"
#include "backends/gpu/select/select.hpp"

namespace sprocket::detail {

namespace {

/// How many entries the rule keeps: on the host where the shape alone decides that.
extent kept_count(workspace& memory, const any_view& a, const sprocket_rule& rule)
{
    const bool dense = a.format == SPROCKET_DENSE;
    const int64_t all = a.entries.bound;
    const auto at_most = [&](int64_t bound, bool exact) { return exact ? extent(bound) : take_count(memory, bound); };
    switch (rule.keep) {
    case SPROCKET_KEEP_LARGEST: return at_most(lesser(rule.count, all), !a.entries.on_device);
    case SPROCKET_KEEP_LARGEST_PER_ROW: return at_most(rule.count > all / a.rows ? all : rule.count * a.rows, dense);
    case SPROCKET_KEEP_N_OF_M:
        if (dense) {
            return a.rows * (a.columns / rule.group * rule.count + lesser(a.columns % rule.group, rule.count));
        }
        [[fallthrough]];
    default: return take_count(memory, all);
    }
}

any_view result_of(workspace& memory, const keep_job& job)
{
    const sprocket_format from_dense = job.format == SPROCKET_COO ? SPROCKET_COO : SPROCKET_CSR;
    return job.a
        .shaped_as(job.a.format == SPROCKET_DENSE ? from_dense : job.a.format, kept_count(memory, job.a, job.rule))
        .with_values({nullptr, job.written});
}

key_range range_of(const keep_job& job)
{
    return job.rule.keep == SPROCKET_KEEP_ABOVE ? keys_above(job.judged.type, job.rule.threshold) : key_range{};
}

class keep_dense_range : public stage {
public:
    keep_dense_range(workspace& memory, const keep_job& job)
        : a_(job.a.dense()), range_(range_of(job)), buffer_(memory.take_bytes(static_cast<int64_t>(prune_bytes(a_))))
    {
        result_ = result_of(memory, job);
    }

    void count(context& ctx) const override { count_kept(ctx, a_, range_, {}, result_.entries.on_device, buffer_); }
    void write(context& ctx, const any_view& to) const override
    {
        copy_counted(ctx, a_, to.coo(), to.offsets, buffer_);
    }

    void count_and_write(context& ctx, const any_view& to) const override { convert_and_report(ctx, to, nullptr); }

    bool convert_and_report(context& ctx, const any_view& to, sprocket_outcome* outcome) const override
    {
        coo_view room = to.coo();
        room.entries = to.entries.bound;
        copy_kept(ctx, a_, range_, room, to.offsets, result_.entries.on_device, buffer_, outcome);
        return true;
    }

private:
    dense_view a_;
    key_range range_;
    void* buffer_;
};

/// A caller's mask is the non-zero rule on its bytes.
class keep_range : public masked_stage {
public:
    keep_range(workspace& memory, const keep_job& job)
        : masked_stage(memory, job.a, false, result_of(memory, job)), judged_(job.a.with_values(job.judged)),
          range_(range_of(job))
    {
    }

private:
    void mark(context& ctx) const override
    {
        if (judged_.format == SPROCKET_DENSE) {
            mask_.mark(ctx, judged_.dense(), range_);
        } else {
            mask_.mark(ctx, judged_.values, judged_.entries, range_);
        }
    }

    any_view judged_;
    key_range range_;
};

/// Finds the least magnitude to keep. One more read marks all that exceed it and, in a second mask, all that tie with
/// it. Ranking that mask tells which ties are early enough, at the same cost however many there are.
class keep_largest : public masked_stage {
public:
    keep_largest(workspace& memory, const keep_job& job)
        : masked_stage(memory, job.a, false, result_of(memory, job)), judged_(job.a.with_values(job.judged)),
          count_(job.rule.count), select_(memory, a_.entries.bound, job.judged.type), ties_(memory, mask_.view())
    {
    }

private:
    void mark(context& ctx) const override
    {
        const key_window* const cut = select_.result();
        const key_range above{0, UINT64_MAX, &cut->greatest};
        if (judged_.format == SPROCKET_DENSE) {
            select_(ctx, judged_.dense(), -count_);
            mask_.mark(ctx, judged_.dense(), above, {cut, ties_.view()});
        } else {
            select_(ctx, judged_.values, judged_.entries, -count_);
            mask_.mark(ctx, judged_.values, judged_.entries, above, {cut, ties_.view()});
        }
        ties_.rank(ctx);
        mask_.admit_first(ctx, ties_.view(), &cut->from_rank);
    }

    any_view judged_;
    int64_t count_;
    radix_select select_;
    ranked_mask ties_;
};

/// For the rules that walk rows. A dense matrix gets offsets.
class keep_in_rows : public masked_stage {
protected:
    keep_in_rows(workspace& memory, const keep_job& job)
        : masked_stage(memory, job.a, true, result_of(memory, job)), rule_(job.rule),
          source_{{a_.offsets, a_.rows},
                  a_.columns,
                  a_.column_indices,
                  a_.format == SPROCKET_DENSE ? element_sequence(a_.with_values(job.judged).dense())
                                              : element_sequence(job.judged, a_.entries)}
    {
        if (a_.format == SPROCKET_DENSE) {
            source_.rows.offsets = memory.take_indices(source_.rows.rows + 1, true);
        }
    }

    virtual void mark_rows(context& ctx) const = 0;

    sprocket_rule rule_;
    row_source source_;

private:
    void mark(context& ctx) const override
    {
        if (a_.format == SPROCKET_DENSE) {
            fill_sequence(ctx, source_.rows.offsets, source_.rows.rows + 1, 0, source_.columns);
        }
        mark_rows(ctx);
    }
};

class keep_largest_per_row : public keep_in_rows {
public:
    keep_largest_per_row(workspace& memory, const keep_job& job)
        : keep_in_rows(memory, job), select_(memory, source_.rows.rows, source_.columns, a_.entries.bound)
    {
    }

private:
    void mark_rows(context& ctx) const override
    {
        select_(ctx, source_.rows, source_.values, rule_.count, mask_.view());
    }

    row_select select_;
};

class keep_by_neighbours : public keep_in_rows {
public:
    keep_by_neighbours(workspace& memory, const keep_job& job)
        : keep_in_rows(memory, job),
          row_keys_(memory.take<uint64_t>(job.rule.keep == SPROCKET_KEEP_RELATIVE ? a_.rows : 0))
    {
    }

private:
    void mark_rows(context& ctx) const override
    {
        clear_mask(ctx);
        if (rule_.keep == SPROCKET_KEEP_BAND) {
            mark_band(ctx, source_, rule_.lowest_diagonal, rule_.highest_diagonal, mask_.view());
        } else if (rule_.keep == SPROCKET_KEEP_RELATIVE) {
            mark_relative(ctx, source_, rule_.threshold, row_keys_, mask_.view());
        } else {
            mark_n_of_m(ctx, source_, rule_.count, rule_.group, mask_.view());
        }
    }

    uint64_t* row_keys_;
};

} // namespace

stage_pointer keep_stage(workspace& memory, const keep_job& job)
{
    const sprocket_keep keep = job.rule.keep;
    if (keep == SPROCKET_KEEP_LARGEST) {
        return std::make_shared<keep_largest>(memory, job);
    }
    if (keep == SPROCKET_KEEP_LARGEST_PER_ROW) {
        return std::make_shared<keep_largest_per_row>(memory, job);
    }
    if (needs_rows(keep)) {
        return std::make_shared<keep_by_neighbours>(memory, job);
    }
    if (job.a.format == SPROCKET_DENSE && keep != SPROCKET_KEEP_MASK && job.rule.refreshable == 0) {
        return std::make_shared<keep_dense_range>(memory, job);
    }
    return std::make_shared<keep_range>(memory, job);
}

} // namespace sprocket::detail
