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

} // namespace

spmv_errors run_spmv(const input& input, contest& contest, bool preprocesses)
{
    const device_csr& a = input.device;
    const host_values host_x = drawn_vector(a.type, a.columns, -1);
    const host_array<host_sum> expected = multiply_on_host(input.host, host_x);
    const device_buffer x(host_x.words);
    const device_buffer y(a.rows * a.type.bytes());
    contest.set_bytes(a.bytes() + x.bytes() + y.bytes());

    spmv_errors errors;
    run_both(contest, [&](auto& library, trial& trial) {
        const auto handle = SPARSE_NEW(Create, Destroy)();
        const auto type = SPARSE_DATA_TYPE(a.type);
        const auto matrix = SPARSE_NEW(CreateCsr, DestroySpMat)(
            a.rows, a.columns, a.entries, a.offsets.get(), a.indices.get(), a.values.get(), SPARSE_INDEX_TYPE(a.width),
            SPARSE_INDEX_TYPE(a.width), SPARSE_ENUM(INDEX_BASE_ZERO), type);
        const auto in = SPARSE_NEW(CreateDnVec, DestroyDnVec)(a.columns, x.get(), type);
        const auto out = SPARSE_NEW(CreateDnVec, DestroyDnVec)(a.rows, y.get(), type);
        const auto call = [&](auto function, auto last) {
            function(handle, SPARSE_ENUM(OPERATION_NON_TRANSPOSE), one(a.type), matrix, in, zero(), out, type,
                     SPARSE_ENUM(SPMV_ALG_DEFAULT), last);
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

std::vector<family> spmv_families()
{
    const auto run = [](const input& input, contest& contest) { run_spmv(input, contest); };
    const auto run_unprepared = [](const input& input, contest& contest) { run_spmv(input, contest, false); };
    return {{"spmv", sparse_input, run, value_types::all, wide_calls::usual},
            {"spmv-unprepared", sparse_input, run_unprepared, value_types::all}};
}

} // namespace bench
