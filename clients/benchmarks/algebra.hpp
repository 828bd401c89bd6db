// What the algebra's families and the SpMV report share.
#pragma once

#include "benchmarks/run.hpp"

#include <complex>

namespace bench {

/// `count` values, drawn like those of a matrix's column `column`.
host_values drawn_vector(value_type type, std::int64_t count, int column);

std::complex<double> value_at(const host_values& values, std::int64_t index);

/// Scalars in host memory.
const void* one(value_type type);
const void* zero();

/// A sum of drawn values, in double precision.
struct host_sum {
    std::complex<double> value;
    double magnitudes = 0;

    void add(std::complex<double> term)
    {
        value += term;
        magnitudes += std::abs(term.real()) + std::abs(term.imag());
    }

    void merge(const host_sum& other)
    {
        value += other.value;
        magnitudes += other.magnitudes;
    }

    /// The terms have random signs, so in any order the error stays within a few epsilons of their magnitudes.
    bool matches(std::complex<double> found, value_type type) const
    {
        return std::abs(found - value) <= 16 * (type.is_double ? 0x1p-52 : 0x1p-23) * magnitudes;
    }
};

/// The largest error of an element of y, over the largest element.
struct spmv_errors {
    double sprocket = 0;
    double vendor = 0;
};

/// y = A x by the generic API, in both libraries with or in both without its preprocessing.
spmv_errors run_spmv(const input& input, contest& contest, bool preprocesses = true);

/// Prints the usual figures of SpMV for each file of `settings`, or else for the band. Returns whether all was right.
bool report_spmv(const run_settings& settings, const band_settings& band);

} // namespace bench
