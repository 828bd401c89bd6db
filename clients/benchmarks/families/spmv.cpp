// The product of a CSR matrix and a vector.
#include "benchmarks/algebra.hpp"
#include "benchmarks/checks.hpp"
#include "benchmarks/families.hpp"
#include "benchmarks/sparse_api.hpp"

namespace bench {
namespace {

host_array<host_sum> multiply_on_host(const host_csr& a, const host_values& x)
{
    host_array<host_sum> y(a.rows);
    parallel_rows(a.rows, [&](std::int64_t row) {
        host_sum sum;
        for (int entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry) {
            sum.add(value_at(a.values, entry) * value_at(x, a.indices[entry]));
        }
        y[row] = sum;
    });
    return y;
}

host_array<host_sum> multiply_transpose_on_host(const host_csr& a, const host_values& x)
{
    host_array<host_sum> y(a.columns);
    std::fill_n(y.data(), y.size(), host_sum());
    a.visit_range(0, a.size(), [&](std::int64_t entry, int row, int column) {
        y[column].add(value_at(a.values, entry) * value_at(x, row));
    });
    return y;
}

/// Throws if an element is wrong.
double relative_error(const host_values& found, const host_array<host_sum>& expected)
{
    std::mutex totals_mutex;
    bool all_match = true;
    double largest_error = 0;
    double largest_element = 0;
    parallel_ranges(expected.size(), light_grain, [&](std::int64_t first, std::int64_t last) {
        bool match = true;
        double error = 0;
        double element = 0;
        for (std::int64_t row = first; row < last; ++row) {
            match = match && expected[row].matches(value_at(found, row), found.type);
            error = std::max(error, std::abs(value_at(found, row) - expected[row].value));
            element = std::max(element, std::abs(expected[row].value));
        }
        const std::lock_guard lock(totals_mutex);
        all_match = all_match && match;
        largest_error = std::max(largest_error, error);
        largest_element = std::max(largest_element, element);
    });
    expect(all_match, "an element of y is wrong");
    return largest_element > 0 ? largest_error / largest_element : 0;
}

spmv_errors multiply(const input& input, contest& contest, bool preprocesses, bool transposes)
{
    const device_csr& a = input.device;
    const int x_length = transposes ? a.rows : a.columns;
    const int y_length = transposes ? a.columns : a.rows;
    const host_values host_x = drawn_vector(a.type, x_length, -1);
    const host_array<host_sum> expected =
        (transposes ? multiply_transpose_on_host : multiply_on_host)(input.host, host_x);
    const device_buffer x(host_x.words);
    const device_buffer y(y_length * a.type.bytes());
    contest.set_bytes(a.bytes() + x.bytes() + y.bytes());

    spmv_errors errors;
    run_both(contest, [&](auto& library, trial& trial) {
        const auto handle = SPARSE_NEW(Create, Destroy)();
        const auto type = SPARSE_DATA_TYPE(a.type);
        const auto matrix = SPARSE_NEW(CreateCsr, DestroySpMat)(
            a.rows, a.columns, a.entries, a.offsets.get(), a.indices.get(), a.values.get(), SPARSE_INDEX_TYPE(a.width),
            SPARSE_INDEX_TYPE(a.width), SPARSE_ENUM(INDEX_BASE_ZERO), type);
        const auto in = SPARSE_NEW(CreateDnVec, DestroyDnVec)(x_length, x.get(), type);
        const auto out = SPARSE_NEW(CreateDnVec, DestroyDnVec)(y_length, y.get(), type);
        const auto call = [&](auto function, auto last) {
            function(handle, transposes ? SPARSE_ENUM(OPERATION_TRANSPOSE) : SPARSE_ENUM(OPERATION_NON_TRANSPOSE),
                     one(a.type), matrix, in, zero(), out, type, SPARSE_ENUM(SPMV_ALG_DEFAULT), last);
        };
        std::size_t bytes = 0;
        call(SPARSE(SpMV_bufferSize), &bytes);
        const auto buffer = trial.workspace(bytes);
        if (preprocesses) {
            call(SPARSE(SpMV_preprocess), buffer);
        }
        trial.time([&] { call(SPARSE(SpMV), buffer); }, [&] { y.poison(); });
        (library.is_vendor ? errors.vendor : errors.sprocket) =
            relative_error({a.type, y.download<std::uint32_t>()}, expected);
    });
    return errors;
}

} // namespace

spmv_errors run_spmv(const input& input, contest& contest, bool preprocesses)
{
    return multiply(input, contest, preprocesses, false);
}

std::vector<family> spmv_families()
{
    const auto run = [](const input& input, contest& contest) { run_spmv(input, contest); };
    const auto run_unprepared = [](const input& input, contest& contest) { run_spmv(input, contest, false); };
    const auto run_transposed = [](const input& input, contest& contest) { multiply(input, contest, true, true); };
    return {{"spmv", sparse_input, run, value_types::all, wide_calls::usual},
            {"spmv-unprepared", sparse_input, run_unprepared, value_types::all},
            {"spmv-transposed", scattered_input, run_transposed}};
}

} // namespace bench
