// Shape does not set the time. This is among the large tests because it needs the GPU to itself.
#include "reference/convert.hpp"
#include "tests/large/arrays.hpp"

#include <chrono>
#include <cstdio>
#include <map>

namespace clients::tests {
namespace {

using std::int64_t;

constexpr sprocket_value_type real = SPROCKET_FLOAT64;

class LargeLopsided : public Large {
protected:
    /// Of several runs, so that neither loading a kernel nor a busy host counts.
    double least_seconds(const routine& function, const arguments& given) const
    {
        std::chrono::duration<double> least = std::chrono::hours(1);
        for (int repeat = 0; repeat < sized(20, 1); ++repeat) {
            const auto start = std::chrono::steady_clock::now();
            run(function, given);
            check_hip(hipDeviceSynchronize());
            least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
        }
        return least.count();
    }

    /// `pattern` is square, and its values are 1.
    std::map<std::string, double> seconds_on(const csr_matrix& pattern) const
    {
        const int64_t nnz = pattern.entries();
        const device_matrix stored(reference::to_coo(pattern), form(SPROCKET_CSR, real));
        const sprocket_matrix& a = stored.view;
        const huge_matrix t(form(SPROCKET_CSC, real), n, n, nnz);
        const huge x(real, n, 1, [](int64_t) { return 1; });
        const huge y(real, n);
        const double one = 1;
        const double zero = 0;
        const owned descriptor = matrix_descriptor(0);
        const huge scratch = buffer(ROUTINE(Xcsrsort_bufferSizeExt), {n, n, nnz, a.offsets, a.column_indices});

        std::map<std::string, double> seconds;
        seconds["csrmv"] =
            least_seconds(ROUTINE(Dcsrmv), {HIPSPARSE_OPERATION_NON_TRANSPOSE, n, n, nnz, &one, descriptor, a.values,
                                            a.offsets, a.column_indices, x, &zero, y});
        EXPECT_TRUE(y.follows([&](int64_t row) { return pattern.offsets[row + 1] - pattern.offsets[row]; }));
        seconds["csr2coo"] = least_seconds(ROUTINE(Xcsr2coo), {a.offsets, nnz, n, t.row_indices, 0});
        seconds["csr2csc"] = least_seconds(ROUTINE(Dcsr2csc), {n, n, nnz, a.values, a.offsets, a.column_indices,
                                                               t.values, t.row_indices, t.offsets, 1, 0});
        seconds["csrsort"] = least_seconds(
            ROUTINE(Xcsrsort), {n, n, nnz, descriptor, a.offsets, a.column_indices, t.row_indices, scratch});
        return seconds;
    }

    csr_matrix ones(const std::function<int64_t(int64_t)>& row_length) const
    {
        csr_matrix a{n, n};
        for (int64_t row = 0; row < n; ++row) {
            for (int64_t k = 0; k < row_length(row); ++k) {
                a.indices.push_back(std::min(row, n - row_length(row)) + k);
            }
            a.offsets.push_back(static_cast<int64_t>(a.indices.size()));
        }
        a.values.assign(a.indices.size(), 1);
        return a;
    }

    const int64_t n = sized(1'000'000, 5000);
};

TEST_F(LargeLopsided, AFullRowOrColumnTakesAboutAsLongAsTwoEntriesInEachRow)
{
    const auto even = seconds_on(ones([](int64_t) { return 2; }));
    const csr_matrix arrow = ones([&](int64_t row) { return row == 0 ? n : 1; });
    for (const csr_matrix& lopsided : {arrow, reference::transpose(arrow)}) {
        for (const auto& [name, seconds] : seconds_on(lopsided)) {
            std::printf("%s takes %.1f times as long\n", name.c_str(), seconds / even.at(name));
            // The executor's time says nothing of a GPU's.
            EXPECT_TRUE(!has_gpu() || seconds < 5 * even.at(name)) << name;
        }
    }
}

} // namespace
} // namespace clients::tests
