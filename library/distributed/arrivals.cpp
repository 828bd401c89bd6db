#include "distributed/arrivals.hpp"

#include "model/checks.hpp"

namespace sprocket::detail {

namespace {

/// For arrays of one width and no base. The view of CSC is that of its transpose.
sprocket_matrix description_of(const matrix_view& view, sprocket_format format)
{
    const matrix_view seen = format == SPROCKET_CSC ? view.transposed() : view;
    sprocket_matrix a{};
    a.struct_size = sizeof a;
    a.format = format;
    a.value_type = seen.type;
    a.offset_type = a.index_type = view.column_indices.wide ? SPROCKET_INDEX64 : SPROCKET_INDEX32;
    a.rows = seen.rows;
    a.columns = seen.columns;
    a.entries = seen.entries;
    a.offsets = seen.offsets.data;
    a.row_indices = seen.row_indices.data;
    a.column_indices = seen.column_indices.data;
    a.values = seen.type != SPROCKET_PATTERN ? seen.values : nullptr;
    return a;
}

placed_matrices pieces_of(const coo_view& received, const stayers& stayed)
{
    const auto between = [&](int64_t first, int64_t last) {
        coo_view part = received;
        part.entries = last - first;
        part.row_indices = part.row_indices.from(first);
        part.column_indices = part.column_indices.from(first);
        part.values.data = static_cast<char*>(part.values.data) + first * part.values.element_bytes();
        return placed_matrix{view_of(part)};
    };
    return {between(0, stayed.received_before), stayed.source, between(stayed.received_before, received.entries.bound)};
}

} // namespace

arrivals::arrivals(context& ctx, parcel received, const coo_view& view, const std::optional<stayers>& stayed,
                   const sprocket_rule& rule, const sprocket_matrix& target)
    : ctx_(ctx), received_(std::move(received))
{
    sprocket_matrix source = description_of(view_of(view), SPROCKET_COO);
    if (stayed) {
        const bool transposes = rule.operation != SPROCKET_NO_TRANSPOSE;
        const placed_matrices pieces = pieces_of(transposes ? view : view.transposed(), *stayed);
        entries_ = view.entries.bound + stayed->entries;
        if (stayed->are_all_canonical && rule.operation == SPROCKET_TRANSPOSE &&
            target.value_type == view.values.type && entries_ <= checked_shape(target, "target").offsets.limit()) {
            pieces_ = pieces;
            plan_ = std::make_unique<plan>(ctx, source, rule, target); // only to check the target
            return;
        }
        owned_matrix grouped(ctx, {structure::compressed, target.rows, target.columns, entries_, view.values.type});
        collecting_of(ctx)->by_column(ctx, pieces, csr_of(grouped.view));
        ctx.wait();
        received_ = {};
        grouped_ = std::move(grouped.memory);
        source = description_of(grouped.view, transposes ? SPROCKET_CSC : SPROCKET_CSR);
    }
    plan_ = std::make_unique<plan>(ctx, source, rule, target);
    entries_ = plan_->count();
}

void arrivals::fill(const sprocket_matrix& target)
{
    if (pieces_) {
        collecting_of(ctx_)->by_column(ctx_, *pieces_, csr_of(checked_target(target)));
    } else {
        plan_->fill(target);
    }
    ctx_.wait();
}

void arrivals::release_entries()
{
    received_ = {};
    grouped_.reset();
}

} // namespace sprocket::detail
