#include "plan/ranking.hpp"

#include "model/checks.hpp"
#include "model/scores.hpp"
#include "plan/plan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sprocket::detail {

namespace {

quota checked_quota(sprocket_rule rule)
{
    require_between(rule.keep, SPROCKET_KEEP_STORED, last_keep, "rule.keep");
    require_between(rule.by, SPROCKET_LARGEST_MAGNITUDE, SPROCKET_SMALLEST_VALUE, "rule.by");
    const bool is_share = rule.keep == SPROCKET_KEEP_SPARSITY;
    require(is_share || rule.keep == SPROCKET_KEEP_LARGEST,
            "rule.keep is neither SPROCKET_KEEP_LARGEST nor SPROCKET_KEEP_SPARSITY");
    const quota kept = is_share ? quota{0, std::exchange(rule.sparsity, 0)} : quota{std::exchange(rule.count, 0)};
    require(kept.count >= 0, "rule.count is negative");
    require(!is_share || (kept.sparsity >= 0 && kept.sparsity <= 1), "rule.sparsity is not between 0 and 1");
    require(is_blank_but_for_keep(rule),
            "rule sets a field that a ranking does not read; each matrix has a rule of its own");
    return kept;
}

void require_rule_of_member(const sprocket_rule& rule)
{
    require_between(rule.keep, SPROCKET_KEEP_STORED, SPROCKET_KEEP_STORED, "rule.keep, which must be zero here,");
    require_between(rule.operation, SPROCKET_NO_TRANSPOSE, SPROCKET_NO_TRANSPOSE,
                    "rule.operation, which must be zero here,");
    require(rule.selected_rows == nullptr && rule.selected_columns == nullptr && rule.refreshable == 0 &&
                rule.ones == 0 && rule.traces == 0 && rule.defect == nullptr && rule.ranking == nullptr &&
                rule.member == 0,
            "rule sets a field that only a conversion reads");
}

int64_t sum_of(const std::vector<int64_t>& counts)
{
    return std::accumulate(counts.begin(), counts.end(), int64_t{0});
}

/// Steps that wait for more of their kind, to run together.
class due_steps {
public:
    explicit due_steps(context& ctx) : ctx_(ctx) {}

    void add(const step& work)
    {
        steps_.push_back(work);
        if (steps_.size() == enough_) {
            run();
            enough_ = lesser<std::size_t>(2 * enough_, most_steps_together);
        }
    }

    void run()
    {
        if (const std::vector<step> all = std::exchange(steps_, {}); !all.empty()) {
            backend_of(ctx_).run_together(ctx_, all.data(), static_cast<int>(all.size()));
        }
    }

    /// Whether one writes where a dense matrix lies, as with two layers that share their weights.
    bool touch(const matrix_view& a) const
    {
        const auto starts_before_end = [](const matrix_view& x, const matrix_view& y) {
            return std::less<const void*>()(x.values,
                                            static_cast<char*>(y.values) + y.value_count() * bytes_of(y.type));
        };
        return std::any_of(steps_.begin(), steps_.end(), [&](const step& each) {
            return starts_before_end(a, each.out) && starts_before_end(each.out, a);
        });
    }

private:
    context& ctx_;
    std::vector<step> steps_;
    std::size_t enough_ = 4; ///< few at first, since the device is idle until then
};

/// visit(matrix, rule) for each, up to the first that fails.
template <class Visit>
void for_each_member(const sprocket_member* members, int64_t count, Visit visit)
{
    require(count == 0 || (count > 0 && members != nullptr), "count is negative, or members is null");
    for (int64_t i = 0; i < count; ++i) {
        const auto [matrix, rule] = members[i];
        visit(read_struct(matrix, "matrix"), rule != nullptr ? read_struct(rule, "rule") : sprocket_rule{});
    }
}

/// Without these, a fill in place has nothing to refuse that its conversion does not.
bool has_more_arrays(const sprocket_matrix& matrix, const sprocket_rule& rule)
{
    return matrix.origins != nullptr || matrix.destinations != nullptr || rule.scores != nullptr ||
           rule.mask != nullptr || rule.row_scale != nullptr || rule.column_scale != nullptr || rule.cuts != nullptr;
}

} // namespace

ranking::ranking(context& ctx, const sprocket_rule& rule, value_type score_type)
    : ctx_(ctx), quota_(checked_quota(rule)), by_(rule.by), type_(score_type)
{
    require(type_ != SPROCKET_PATTERN && !is_complex(type_), "score_type is not a real or an integer type");
    open_window(0, key_bits(key_type(type_, by_)));
}

ranking::~ranking()
{
    order_.follow(ctx_);
}

void ranking::open_window(uint64_t least, int bits)
{
    const int shift = greater(bits - key_digits::most_bits, 0);
    window_ = {least, shift, 1 << (bits - shift)};
}

void ranking::order_scores(conversion& job) const
{
    job.scores.by = by_;
    job.scores.ranked_as = type_;
    require_ordered_scores(job);
}

int64_t* ranking::counts_for(int64_t member)
{
    const int64_t row = is_last_pass() ? member : 0;
    const int64_t length = window_.bins + 1;
    if (row / rows_in_slab() == static_cast<int64_t>(slabs_.size())) {
        const std::size_t bytes = rows_in_slab() * length * sizeof(int64_t);
        device_memory slab = ctx_.allocate(bytes);
        ctx_.clear(slab.get(), bytes);
        slabs_.push_back(std::move(slab));
    }
    return static_cast<int64_t*>(slabs_.back().get()) + row % rows_in_slab() * length;
}

void ranking::add(const sprocket_member* members, int64_t count)
{
    require(!ctx_.is_capturing(), "a ranking waits, so a graph cannot capture it", SPROCKET_NOT_SUPPORTED);
    require(state_.is_finished == 0, "the ranking is finished");
    require(all_.empty(), "the histogram of this pass has been taken, so the pass must end first");
    const call_order::scope ordered(order_, ctx_);
    due_steps due(ctx_);
    try {
        for_each_member(members, count, [&](const sprocket_matrix& matrix, const sprocket_rule& rule) {
            if (const std::optional<step> only = add(matrix, rule)) {
                due.add(*only);
            }
        });
    } catch (...) {
        due.run();
        throw;
    }
    due.run();
}

std::optional<step> ranking::add(const sprocket_matrix& matrix, sprocket_rule rule)
{
    require_rule_of_member(rule);
    rule.keep = SPROCKET_KEEP_RANKED;
    sprocket_matrix pattern{};
    pattern.format = SPROCKET_COO;
    pattern.index_type = SPROCKET_INDEX64;
    pattern.rows = matrix.rows;
    pattern.columns = matrix.columns;
    conversion job = checked_conversion(matrix, rule, pattern);
    order_scores(job);
    require(passes_ == 0 || (added_ < static_cast<int64_t>(members_.size()) && members_[added_].rows == job.rows &&
                             members_[added_].columns == job.columns),
            "matrix is not the one that the first pass had in this place");

    const index_names names = index_names::fields("matrix", matrix.format);
    check_statement(ctx_, job.source, names);
    job.source.known = inspected_form(ctx_, job.source, names);
    const program work = compile(lower(job, window_), backend_of(ctx_), true);
    const device_memory memory = work.needs_workspace() ? ctx_.allocate(work.workspace_bytes) : nullptr;
    bindings arrays;
    arrays.set_source(job.source);
    arrays.set_rule(rule);
    arrays.set_arena(home::workspace, memory.get());
    arrays[home::outcome] = counts_for(added_);
    const bool is_one_step = work.steps.size() == 1 && memory == nullptr;
    arrays.run(ctx_, work, 0, is_one_step ? 0 : work.steps.size());
    if (passes_ == 0) {
        members_.push_back({job.rows, job.columns});
    }
    ++added_;
    return is_one_step ? std::optional(arrays.bind(work, work.steps[0])) : std::nullopt;
}

std::vector<int64_t>& ranking::histogram()
{
    require(!ctx_.is_capturing(), "a ranking waits, so a graph cannot capture it", SPROCKET_NOT_SUPPORTED);
    require(state_.is_finished == 0, "the ranking is finished");
    if (!all_.empty()) {
        return all_;
    }
    require(added_ == static_cast<int64_t>(members_.size()), "this pass has had fewer matrices than the first");
    const call_order::scope ordered(order_, ctx_);
    const std::size_t length = window_.bins + 1;
    const std::size_t slab_length = rows_in_slab() * length;
    own_rows_.assign(slabs_.size() * slab_length, 0);
    for (std::size_t i = 0; i < slabs_.size(); ++i) {
        ctx_.read(&own_rows_[i * slab_length], slabs_[i].get(), slab_length * sizeof(int64_t));
    }
    own_.assign(window_.bins, 0);
    for (std::size_t row = 0; row < own_rows_.size(); row += length) {
        std::transform(own_.begin(), own_.end(), &own_rows_[row], own_.begin(), std::plus<>());
    }
    require(passes_ == 0 || sum_of(own_) == own_in_window_, "the matrices have changed since the pass before");
    return all_ = own_;
}

sprocket_ranking_state ranking::end_pass()
{
    const std::vector<int64_t>& counts = histogram();
    require(std::equal(own_.begin(), own_.end(), counts.begin(), std::less_equal<>()),
            "the histogram holds less than this process's own counts");
    if (passes_ == 0) {
        state_.entries = sum_of(counts);
        wanted_ = state_.kept = lesser(quota_.of(state_.entries), state_.entries);
    }
    require(sum_of(counts) >= wanted_, "the histogram holds less than the pass before had found");
    int bin = window_.bins - 1;
    for (; wanted_ > counts[bin]; --bin) {
        wanted_ -= counts[bin];
    }
    if (state_.kept == 0) {
        state_.is_finished = 1;
        state_.cut = NAN;
    } else if (is_last_pass()) {
        finish(bin);
    } else {
        own_in_window_ = own_[bin];
        open_window(window_.least + (static_cast<uint64_t>(bin) << window_.shift), window_.shift);
    }
    ++passes_;
    added_ = 0;
    slabs_.clear();
    all_.clear();
    return state_;
}

void ranking::finish(int bin)
{
    cut_ = window_.least + bin;
    const int64_t* counts = own_rows_.data();
    for (member_state& member : members_) {
        member.above = std::accumulate(counts + bin + 1, counts + window_.bins + 1, int64_t{0});
        member.ties = counts[bin];
        member.earlier_ties = state_.own_ties;
        state_.own_ties += member.ties;
        counts += window_.bins + 1;
    }
    state_.is_finished = 1;
    state_.cut = static_cast<double>(score_of_key(cut_, type_, by_));
}

void ranking::set_earlier_ties(int64_t ties)
{
    require(state_.is_finished != 0, "the ranking is not finished");
    require(ties >= 0, "ties is negative");
    earlier_ties_ = lesser(ties, wanted_);
}

void ranking::prune(const sprocket_member* members, int64_t count) const
{
    require(!ctx_.is_capturing(), "a graph cannot capture a ranking's pruning", SPROCKET_NOT_SUPPORTED);
    require(state_.is_finished != 0, "the ranking is not finished");
    require(count == static_cast<int64_t>(members_.size()), "count is not the number of the ranking's matrices");
    // All are checked before one is changed. Planning takes longer, so it is left until the device has work.
    std::vector<std::pair<sprocket_matrix, sprocket_rule>> all;
    all.reserve(members_.size());
    for_each_member(members, count, [&](const sprocket_matrix& matrix, sprocket_rule rule) {
        require(matrix.format == SPROCKET_DENSE, "matrix is not dense, so it cannot be pruned in place");
        require_rule_of_member(rule);
        rule.keep = SPROCKET_KEEP_RANKED;
        rule.member = static_cast<int64_t>(all.size());
        conversion job = checked_conversion(matrix, rule, matrix);
        complete(job, rule.member);
        if (has_more_arrays(matrix, rule)) {
            plan(ctx_, matrix, rule, matrix, this).require_dense_target(matrix);
        }
        all.emplace_back(matrix, rule);
    });
    // The one that is ranked again goes first, since another that shares its values would change its ranking.
    const auto ranked_again = std::find_if(all.begin(), all.end(),
                                           [&](const auto& each) { return splits_ties(members_[each.second.member]); });
    if (ranked_again != all.end()) {
        std::rotate(all.begin(), ranked_again, ranked_again + 1);
    }

    due_steps due(ctx_);
    for (const auto& [matrix, rule] : all) {
        plan pruning(ctx_, matrix, rule, matrix, this);
        const std::optional<step> only = pruning.only_step(matrix);
        const bool is_threshold = only && only->op == operation::zero_dropped;
        if (!is_threshold || due.touch(only->in)) {
            due.run();
        }
        is_threshold ? due.add(*only) : pruning.fill(matrix);
    }
    due.run();
}

int64_t ranking::kept_ties_of(const member_state& own) const
{
    return std::clamp<int64_t>(wanted_ - earlier_ties_ - own.earlier_ties, 0, own.ties);
}

bool ranking::splits_ties(const member_state& own) const
{
    const int64_t kept_ties = kept_ties_of(own);
    return kept_ties != 0 && kept_ties != own.ties;
}

void ranking::complete(conversion& job, int64_t member) const
{
    require(state_.is_finished != 0, "rule.ranking is not finished");
    require(member >= 0 && member < static_cast<int64_t>(members_.size()), "rule.member is not one of rule.ranking's");
    const member_state& own = members_[member];
    require(!job.has_lists() && own.rows == job.rows && own.columns == job.columns,
            "source is not the matrix that rule.ranking has as rule.member");
    order_scores(job);
    const int64_t kept_ties = kept_ties_of(own);
    if (own.above + kept_ties == 0 || splits_ties(own)) {
        job.keep.count = own.above + kept_ties;
    } else {
        job.keep = selection::of({kept_ties != 0 ? cut_ : cut_ + 1, UINT64_MAX});
    }
}

} // namespace sprocket::detail
