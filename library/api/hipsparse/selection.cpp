#include "api/hipsparse/selection.hpp"

#include <algorithm>
#include <cmath>

namespace sprocket::front {

namespace {

template <class Real>
Real read_scalar(call c, const void* scalar)
{
    if (!c.scalars_on_device) {
        return *static_cast<const Real*>(scalar);
    }
    Real value = 0;
    c.ctx.read(&value, scalar, sizeof value);
    return value;
}

/// Which of `count` ascending magnitudes is the threshold. The rounding of each step shows in the result.
template <class Real>
int64_t rank_of(Real share, int64_t count)
{
    const Real rank = std::ceil(share * static_cast<Real>(count)) - 1;
    return std::clamp<int64_t>(static_cast<int64_t>(rank), 0, count - 1);
}

constexpr double below_all_magnitudes = -1;

selection by_rank(value_type type, int64_t rank)
{
    return {score::magnitude, scope::matrix, criterion::rank, keys_above(type, below_all_magnitudes), 0, rank};
}

} // namespace

void pruning::check_scalar() const
{
    require(percentage_ >= 0 && percentage_ <= 100, "percentage must be from 0 to 100");
}

void pruning::check_pointer() const
{
    require_non_null(pointer_, is_percentage_ ? "info" : "threshold");
}

void pruning::check_sign(call c, value_type type) const
{
    if (is_percentage_ || (c.scalars_on_device && c.ctx.is_capturing())) {
        return;
    }
    if (read_threshold(c, type) < 0) {
        refuse("threshold", "is negative");
    }
}

selection pruning::above_threshold(call c, const matrix_view& a) const
{
    // Under capture a negative threshold escapes its refusal, and then acts as zero.
    const double least = !a.is_dense() && dialect.refuses_negative_csr_threshold ? 0 : below_all_magnitudes;
    return selection::of(c.scalars_on_device ? keys_above(a.type, least, pointer_)
                                             : keys_above(a.type, greater(read_threshold(c, a.type), least)));
}

/// What the percentage means among the magnitudes of `a`, where NaN is the greatest. If the dialect has it as the
/// least, this counts the NaNs, which waits; under capture it cannot.
int64_t pruning::rank(call c, const matrix_view& a) const
{
    constexpr int64_t most_exact_in_float = 1 << 24;
    const auto narrow = static_cast<float>(percentage_);
    const int64_t plain = dialect.ranks_in_mixed_precision ? rank_of<double>(narrow / 100, a.entries)
                          : a.type == SPROCKET_FLOAT32 && a.entries <= most_exact_in_float
                              ? rank_of(narrow / 100, a.entries)
                              : rank_of(percentage_ / 100, a.entries);
    if (!dialect.ranks_nan_lowest || c.ctx.is_capturing()) {
        return plain;
    }
    const selection only_nan = selection::of({keys_above(a.type, INFINITY).least});
    const int64_t nans = c.ctx.receive(
        [&](index_array total) { run(c.ctx, {operation::mark, a, counted_into({}, total), nullptr, only_nan}); });
    return plain >= nans ? plain - nans : a.entries - 1;
}

double pruning::read_threshold(call c, value_type type) const
{
    return type == SPROCKET_FLOAT32 ? read_scalar<float>(c, pointer_) : read_scalar<double>(c, pointer_);
}

std::size_t pruning::buffer_bytes(call c, const matrix_view& a) const
{
    // The scratch of a filter starts with that of a mark.
    return scratch_bytes(c.ctx, is_percentage_ ? step{operation::mark, a, {}, nullptr, by_rank(a.type, 0)}
                                               : step{operation::filter_counted, a, {}, nullptr, selection::of({})});
}

void pruning::count(call c, const matrix_view& a, index_array offsets, int* total, void* buffer) const
{
    matrix_view result = counted_into(offsets, {});
    result.rows = a.rows;
    require_apart(result, a);
    const selection keep = is_percentage_ ? by_rank(a.type, rank(c, a)) : above_threshold(c, a);
    deliver_total(c, total, a.entries, offsets.base, [&](index_array sum) {
        run(c.ctx, {operation::mark, a, counted_into({}, sum), buffer, keep});
        run(c.ctx, {operation::compact, a, result, buffer, keep});
    });
}

void pruning::fill(call c, const matrix_view& a, const csr_view& result, void* buffer) const
{
    matrix_view kept = view_of(result);
    require_apart(kept, a);
    if (is_percentage_) {
        kept.offsets = {};
        run(c.ctx, {operation::compact, a, kept, buffer, by_rank(a.type, 0)});
    } else {
        run(c.ctx, {operation::filter_counted, a, kept, buffer, above_threshold(c, a)});
    }
}

} // namespace sprocket::front
