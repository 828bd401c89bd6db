#include "distributed/exchange.hpp"

#include "backends/pinned.hpp"
#include "backends/routines.hpp"
#include "model/checks.hpp"
#include "model/overlap.hpp"

namespace sprocket::detail {

namespace {

sprocket_rule checked_rule(sprocket_rule rule)
{
    require_between(rule.assembly, SPROCKET_ASSEMBLE_NONE, SPROCKET_ASSEMBLE_MEAN, "rule.assembly");
    require_between(rule.operation, SPROCKET_NO_TRANSPOSE, SPROCKET_CONJUGATE_TRANSPOSE, "rule.operation");
    sprocket_rule taken{};
    std::swap(taken.assembly, rule.assembly);
    std::swap(taken.operation, rule.operation);
    std::swap(taken.refreshable, rule.refreshable);
    require(rule.keep == SPROCKET_KEEP_STORED && rule.by == SPROCKET_LARGEST_MAGNITUDE && is_blank_but_for_keep(rule),
            "across ranks, a rule can set only assembly, operation and refreshable", SPROCKET_NOT_SUPPORTED);
    taken.assembly = taken.assembly != SPROCKET_ASSEMBLE_NONE ? taken.assembly : SPROCKET_ASSEMBLE_SUM;
    return taken;
}

device_memory allocate(context& ctx, int64_t count, int bytes_each)
{
    return ctx.allocate(greater<int64_t>(count * bytes_each, 1));
}

int index_bytes(bool wide)
{
    return wide ? 8 : 4;
}

} // namespace

exchange::exchange(context& ctx, const group& ranks, const request& given)
    : ctx_(ctx), ranks_(ranks), given_{given.source, checked_rule(given.rule), given.target},
      source_(checked_source(given.source, "source"))
{
    require(!ctx.is_capturing(), "a call across ranks waits, so a graph cannot capture it", SPROCKET_NOT_SUPPORTED);
    checked_shape(given.target, "target");
    require(given.source.format == SPROCKET_COO || given.source.format == SPROCKET_CSR,
            "across ranks, source.format is COO or CSR", SPROCKET_NOT_SUPPORTED);
    require(given.target.format == SPROCKET_CSR, "across ranks, target.format is CSR", SPROCKET_NOT_SUPPORTED);
    const index_names names = index_names::fields("source", given.source.format);
    check_statement(ctx, source_, names);
    found_ = inspected_form(ctx, source_, names);
    if (given.target.value_type == SPROCKET_PATTERN) {
        source_ = source_.pattern();
    }
}

std::optional<owned_matrix> exchange::leaving(const placed_matrix& own) const
{
    const collecting* const routines = collecting_of(ctx_);
    // A refresh sends all values along the path of the first ones.
    const bool may_stay = routines != nullptr && given_.rule.refreshable == 0 && (transposes() || !source_.offsets);
    return may_stay ? routines->outside(ctx_, own, given_.target.rows) : std::nullopt;
}

parcel exchange::deal(const matrix_view& a, int64_t top, const std::vector<int64_t>& first_rows, bool wide)
{
    const int64_t entries = a.entries;
    parcel out{allocate(ctx_, entries, index_bytes(wide)), allocate(ctx_, entries, index_bytes(wide)),
               allocate(ctx_, entries, bytes_of(source_.type))};
    traffic_.sent.assign(first_rows.size(), 0);
    if (entries == 0) {
        return out;
    }
    matrix_view listed = a;
    device_memory rows;
    if (source_.has_offsets()) {
        const bool has_wide_rows = source_.rows > INT32_MAX;
        rows = allocate(ctx_, entries, index_bytes(has_wide_rows));
        listed.kind = structure::coordinates;
        listed.offsets = {};
        listed.row_indices = {rows.get(), has_wide_rows, 0};
        run(ctx_, {operation::copy_rows, a, listed});
    }
    const std::size_t list_bytes = first_rows.size() * sizeof(int64_t);
    const device_memory firsts = ctx_.allocate(list_bytes);
    const device_memory starts = ctx_.allocate(list_bytes);
    upload(ctx_, firsts.get(), first_rows.data(), list_bytes);
    if (given_.rule.refreshable != 0) {
        origins_ = allocate(ctx_, entries, index_bytes(entries > INT32_MAX));
    }

    dealing job{
        coo_of(listed),
        top,
        0,
        ranks_.size(),
        static_cast<int64_t*>(firsts.get()),
        {0, 0, entries, {out.rows.get(), wide, 0}, {out.columns.get(), wide, 0}, {out.values.get(), source_.type}},
        static_cast<int64_t*>(starts.get()),
        {origins_.get(), entries > INT32_MAX, 0}};
    if (transposes()) {
        job.entries = job.entries.transposed();
        job.dealt = job.dealt.transposed();
        std::swap(job.top, job.left);
    }
    routines_of(ctx_).deal(ctx_, job);
    ctx_.read(traffic_.sent.data(), starts.get(), list_bytes);
    return out;
}

int64_t exchange::send_and_count()
{
    const sprocket_rule& rule = given_.rule;
    const bool is_split = source_.has_offsets();
    ranks_.require_same({{"source.format", given_.source.format},
                         {"source.value_type", given_.source.value_type},
                         {"source.rows, which for COO are those of the whole matrix,", is_split ? 0 : source_.rows},
                         {"source.columns", source_.columns},
                         {"target.value_type", given_.target.value_type},
                         {"rule.assembly", rule.assembly},
                         {"rule.operation", rule.operation},
                         {"rule.refreshable", rule.refreshable != 0 ? 1 : 0}});
    const std::vector<int64_t> tops = ranks_.starts_of(is_split ? source_.rows : 0);
    const std::vector<int64_t> first_rows = ranks_.starts_of(given_.target.rows);
    const int64_t rows = is_split ? tops.back() : source_.rows;
    const bool wide = greater(rows, source_.columns) > INT32_MAX;

    const placed_matrix own{by_target_row(source_), tops[ranks_.rank()], -first_rows[ranks_.rank()]};
    std::optional<stayers> stayed;
    parcel outgoing;
    ranks_.together([&] {
        const auto [height, width] = transposes() ? std::pair(source_.columns, rows) : std::pair(rows, source_.columns);
        if (first_rows.back() != height || given_.target.columns != width) {
            const auto shape = [](int64_t m, int64_t n) { return std::to_string(m) + " x " + std::to_string(n); };
            throw error(SPROCKET_INVALID_ARGUMENT, "the ranks' targets make a matrix of " +
                                                       shape(first_rows.back(), given_.target.columns) +
                                                       ", and the result is " + shape(height, width));
        }
        const std::optional<owned_matrix> others = leaving(own);
        if (others) {
            stayed = {own, source_.entries - others->view.entries, 0, false};
        }
        outgoing = deal(others ? by_target_row(others->view) : source_, own.top, first_rows, wide);
    });
    ranks_.announce(traffic_);
    // An array at a time, so that only one is ever held twice.
    const auto send = [&](device_memory items, int bytes) { return ranks_.send(ctx_, items.get(), bytes, traffic_); };
    parcel received;
    received.rows = send(std::move(outgoing.rows), index_bytes(wide));
    received.columns = send(std::move(outgoing.columns), index_bytes(wide));
    received.values = send(std::move(outgoing.values), bytes_of(source_.type));

    int64_t unsorted_sources = is_split && found_ == form::canonical ? 0 : 1;
    ranks_.sum(&unsorted_sources, 1);
    if (stayed) {
        stayed->received_before = traffic_.received[ranks_.rank()];
        stayed->are_all_canonical = unsorted_sources == 0;
    }
    const sprocket_matrix& target = given_.target;
    const coo_view view{transposes() ? target.columns : target.rows,
                        transposes() ? target.rows : target.columns,
                        traffic_.received.back(),
                        {received.rows.get(), wide, 0},
                        {received.columns.get(), wide, 0},
                        {received.values.get(), source_.type}};
    ranks_.together(
        [&] { arrived_ = std::make_unique<arrivals>(ctx_, std::move(received), view, stayed, rule, target); });
    return arrived_->entries();
}

void exchange::fill(const sprocket_matrix* target)
{
    ranks_.together([&] {
        require(!is_filled_, "the exchange has been filled already");
        const sprocket_matrix given = read_struct(target, "target");
        // Only some routes still read the source, but a program must not come to depend on which.
        require_apart(footprints_of(arrived_->checked_target(given), "target"), footprints_of(source_, "source"));
        arrived_->fill(given);
    });
    is_filled_ = true;
    arrived_->release_entries();
}

void exchange::refresh(const void* source_values, void* target_values)
{
    const int64_t entries = source_.entries;
    const int bytes = bytes_of(source_.type);
    device_memory outgoing;
    ranks_.together([&] {
        require(given_.rule.refreshable != 0, "the exchange's rule is not refreshable");
        require(is_filled_, "the exchange has no fill to redo");
        require(!ctx_.is_capturing(), "a call across ranks waits, so a graph cannot capture it",
                SPROCKET_NOT_SUPPORTED);
        const value_array given = checked_values(source_values, source_.type, entries, "source_values");
        outgoing = allocate(ctx_, entries, bytes);
        if (entries != 0) {
            routines_of(ctx_).gather(ctx_, given, {origins_.get(), entries > INT32_MAX, 0}, entries,
                                     {outgoing.get(), source_.type});
        }
    });
    const device_memory incoming = ranks_.send(ctx_, outgoing.get(), bytes, traffic_);
    ranks_.together([&] {
        arrived_->refresh(incoming.get(), target_values);
        ctx_.wait();
    });
}

} // namespace sprocket::detail
