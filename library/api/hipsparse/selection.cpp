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

} // namespace

void selection::check_scalar() const
{
    require(percentage_ >= 0 && percentage_ <= 100, "percentage must be from 0 to 100");
}

void selection::check_pointer() const
{
    require_non_null(pointer_, is_percentage_ ? "info" : "threshold");
}

void selection::check_sign(call c, value_type type) const
{
    if (is_percentage_ || (c.scalars_on_device && c.ctx.is_capturing())) {
        return;
    }
    if (read_threshold(c, type) < 0) {
        refuse("threshold", "is negative");
    }
}

key_range selection::rule(call c, value_type type, double floor) const
{
    if (is_percentage_) {
        return keys_above(type, floor);
    }
    if (c.scalars_on_device) {
        return keys_above(type, floor, pointer_);
    }
    const double threshold = read_threshold(c, type);
    return keys_above(type, threshold < floor ? floor : threshold); // NaN stays, and keeps nothing
}

int64_t selection::plain_rank(value_type type, int64_t count) const
{
    const float narrow = static_cast<float>(percentage_);
    if (dialect.ranks_in_mixed_precision) {
        return rank_of<double>(narrow / 100, count);
    }
    return type == SPROCKET_FLOAT32 ? rank_of(narrow / 100, count) : rank_of(percentage_ / 100, count);
}

double selection::read_threshold(call c, value_type type) const
{
    return type == SPROCKET_FLOAT32 ? read_scalar<float>(c, pointer_) : read_scalar<double>(c, pointer_);
}

} // namespace sprocket::front
