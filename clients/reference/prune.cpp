#include "reference/prune.hpp"

#include <algorithm>
#include <cmath>

namespace clients::reference {
namespace {

using std::int64_t;

template <class Real>
int64_t rank_in(int64_t count, double percentage)
{
    const Real share = static_cast<Real>(percentage) / 100;
    const Real rank = std::ceil(share * static_cast<Real>(count)) - 1;
    return std::clamp(static_cast<int64_t>(rank), int64_t{0}, count - 1);
}

} // namespace

double magnitude(number value, sprocket_value_type type)
{
    if (std::isnan(value.real()) || std::isnan(value.imag())) {
        return NAN;
    }
    const double modulus = value.imag() == 0 ? std::fabs(value.real()) : std::abs(value);
    return type == SPROCKET_COMPLEX64 ? static_cast<float>(modulus) : modulus;
}

csr_matrix keep_if(const csr_matrix& a, const std::function<bool(int64_t entry)>& keep)
{
    csr_matrix kept{a.rows, a.columns};
    for (int64_t row = 0; row < a.rows; ++row) {
        for (int64_t entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry) {
            if (keep(entry)) {
                kept.indices.push_back(a.indices[entry]);
                kept.values.push_back(a.values[entry]);
            }
        }
        kept.offsets.push_back(static_cast<int64_t>(kept.indices.size()));
    }
    return kept;
}

csr_matrix keep_nonzero(const csr_matrix& a)
{
    return keep_if(a, [&](int64_t entry) { return a.values[entry] != 0.0; });
}

csr_matrix keep_above(const csr_matrix& a, double threshold, sprocket_value_type type)
{
    return keep_if(a, [&](int64_t entry) { return magnitude(a.values[entry], type) > threshold; });
}

int64_t percentage_rank(int64_t count, double percentage, sprocket_value_type type)
{
    if (format_of(type).part_bytes == 8) {
        return rank_in<double>(count, percentage);
    }
    return count > 1 << 24 ? rank_in<double>(count, static_cast<float>(percentage)) : rank_in<float>(count, percentage);
}

double percentage_threshold(const number_list& values, double percentage, sprocket_value_type type)
{
    if (values.empty()) {
        return 0;
    }
    std::vector<double> magnitudes;
    magnitudes.reserve(values.size());
    for (const number value : values) {
        magnitudes.push_back(magnitude(value, type));
    }
    const auto chosen = magnitudes.begin() + percentage_rank(static_cast<int64_t>(values.size()), percentage, type);
    std::nth_element(magnitudes.begin(), chosen, magnitudes.end(),
                     [](double a, double b) { return !std::isnan(a) && (std::isnan(b) || a < b); });
    return *chosen;
}

} // namespace clients::reference
