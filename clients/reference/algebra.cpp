#include "reference/algebra.hpp"

#include "reference/convert.hpp"

#include <cmath>

namespace clients::reference {
namespace {

void add(sum& total, number term)
{
    total.value += term;
    total.magnitudes += std::fabs(term.real()) + std::fabs(term.imag());
    ++total.terms;
}

} // namespace

std::vector<sum> multiply(number alpha, const coo_matrix& a, const number_list& x, number beta, const number_list& y)
{
    std::vector<sum> result(a.rows);
    for (std::int64_t row = 0; row < a.rows && beta != 0.0; ++row) {
        add(result[row], beta * y[row]);
    }
    for (std::int64_t entry = 0; entry < a.entries(); ++entry) {
        add(result[a.row_indices[entry]], alpha * a.values[entry] * x[a.column_indices[entry]]);
    }
    return result;
}

coo_matrix operated(coo_matrix a, sprocket_operation operation)
{
    for (number& value : a.values) {
        value = operation == SPROCKET_CONJUGATE_TRANSPOSE ? std::conj(value) : value;
    }
    return operation == SPROCKET_NO_TRANSPOSE ? a : transpose(a);
}

coo_matrix mirrored(coo_matrix a)
{
    for (std::int64_t entry = 0, stored = a.entries(); entry < stored; ++entry) {
        if (a.row_indices[entry] != a.column_indices[entry]) {
            a.row_indices.push_back(a.column_indices[entry]);
            a.column_indices.push_back(a.row_indices[entry]);
            a.values.push_back(a.values[entry]);
        }
    }
    return a;
}

sum reduce(sprocket_monoid monoid, const number_list& values)
{
    sum total;
    double least = HUGE_VAL;
    double greatest = -HUGE_VAL;
    for (const number value : values) {
        add(total, value);
        least = std::fmin(least, value.real());
        greatest = std::fmax(greatest, value.real());
    }
    if (monoid == SPROCKET_PLUS) {
        return total;
    }
    const double extreme = monoid == SPROCKET_MIN ? least : greatest;
    // Only the winning term was rounded.
    return {extreme, total.terms == 0 ? 0 : std::fabs(extreme) / static_cast<double>(total.terms), total.terms};
}

sum dot(sprocket_semiring semiring, const csr_matrix& a, std::int64_t i, const csr_matrix& b, std::int64_t j)
{
    number_list terms;
    std::int64_t q = b.offsets[j];
    for (std::int64_t p = a.offsets[i]; p < a.offsets[i + 1]; ++p) {
        while (q < b.offsets[j + 1] && b.indices[q] < a.indices[p]) {
            ++q;
        }
        if (q == b.offsets[j + 1] || b.indices[q] != a.indices[p]) {
            continue;
        }
        switch (semiring) {
        case SPROCKET_PLUS_TIMES: terms.push_back(a.values[p] * b.values[q]); break;
        case SPROCKET_PLUS_PAIR: terms.emplace_back(1); break;
        default: terms.push_back(a.values[p] + b.values[q]);
        }
    }
    return reduce(semiring == SPROCKET_MIN_PLUS   ? SPROCKET_MIN
                  : semiring == SPROCKET_MAX_PLUS ? SPROCKET_MAX
                                                  : SPROCKET_PLUS,
                  terms);
}

host_csr<sum> masked_product(sprocket_semiring semiring, const csr_matrix& mask, sprocket_mask_kind kind,
                             const csr_matrix& a, const csr_matrix& b)
{
    host_csr<sum> c{mask.rows, mask.columns};
    for (std::int64_t row = 0; row < mask.rows; ++row) {
        for (std::int64_t entry = mask.offsets[row]; entry < mask.offsets[row + 1]; ++entry) {
            const sum result = dot(semiring, a, row, b, mask.indices[entry]);
            if (result.terms != 0 && (kind == SPROCKET_STRUCTURAL_MASK || mask.values[entry] != 0.0)) {
                c.indices.push_back(mask.indices[entry]);
                c.values.push_back(result);
            }
        }
        c.offsets.push_back(static_cast<std::int64_t>(c.indices.size()));
    }
    return c;
}

} // namespace clients::reference
