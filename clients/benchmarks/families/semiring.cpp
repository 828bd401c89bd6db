// Reductions and masked products, by the native API.
#include "benchmarks/algebra.hpp"
#include "benchmarks/checks.hpp"
#include "benchmarks/families.hpp"
#include "benchmarks/native_api.hpp"
#include "benchmarks/sparse_api.hpp"

#include <atomic>

namespace bench {
namespace {

using sprocket::check;

/// The length of the vectors of the dense-dense product.
constexpr int features = 128;

sprocket_matrix feature_rows(int rows, value_type type, const device_buffer& values)
{
    return typed(sprocket::dense<void>(rows, features, nullptr), native_type(type), values);
}

/// Options with the workspace that `call(options)` asks for.
template <class Call>
sprocket_algebra_options options_for(trial& trial, bool scalars_on_device, const Call& call)
{
    std::size_t bytes = 0;
    call({sizeof(sprocket_algebra_options), scalars_on_device ? 1 : 0, nullptr, 0, &bytes, 0, nullptr});
    return {sizeof(sprocket_algebra_options),
            scalars_on_device ? 1 : 0,
            trial.workspace(bytes),
            bytes,
            nullptr,
            0,
            nullptr};
}

/// The sum of a matrix's values, left on the device.
void reduce(const input& input, contest& contest)
{
    const auto expected = summarise<host_sum>(
        input.host, [&](host_sum& sum, std::int64_t index, int, int) { sum.add(value_at(input.host.values, index)); });
    const device_buffer result(input.type.bytes());
    contest.set_bytes(input.device.values.bytes());

    contest.run_sprocket([&](trial& trial) {
        const sprocket::context context;
        const sprocket_matrix a = stated(trial, view_of(input.device));
        const auto call = [&](const sprocket_algebra_options& options) {
            check(sprocket_reduce(context.get(), SPROCKET_PLUS, &a, result.get(), &options));
        };
        const sprocket_algebra_options options = options_for(trial, true, call);
        trial.time([&] { call(options); }, [&] { result.poison(); });
        expect(expected.matches(value_at({input.type, result.download<std::uint32_t>()}, 0), input.type),
               "the sum is wrong");
    });
}

/// A dot product of two dense rows for each entry of the input.
void dense_masked_product(const input& input, contest& contest)
{
    const device_csr& mask = input.device;
    const host_values host_a = drawn_vector(input.type, std::int64_t{mask.rows} * features, -1);
    const host_values host_b = drawn_vector(input.type, std::int64_t{mask.columns} * features, -2);
    const device_buffer a(host_a.words);
    const device_buffer b(host_b.words);
    device_csr c(mask.rows, mask.columns, input.type);
    c.allocate(mask.entries);
    contest.set_bytes(a.bytes() + b.bytes() + mask.offsets.bytes() + mask.indices.bytes() + c.bytes());

    const auto expect_values = [&] {
        const host_values found{input.type, c.values.download<std::uint32_t>()};
        std::atomic<bool> all_match = true;
        parallel_entries(input.host, [&](std::int64_t index, std::int64_t row, std::int64_t column) {
            host_sum sum;
            for (int k = 0; k < features; ++k) {
                sum.add(value_at(host_a, row * features + k).real() * value_at(host_b, column * features + k).real());
            }
            if (!sum.matches(value_at(found, index), input.type)) {
                all_match = false;
            }
        });
        expect(all_match, "a dot product is wrong");
    };

    contest.run_sprocket([&](trial& trial) {
        const sprocket::context context;
        const sprocket_matrix m = stated(trial, view_of(mask));
        const sprocket_matrix left = feature_rows(mask.rows, input.type, a);
        const sprocket_matrix right = feature_rows(mask.columns, input.type, b);
        const sprocket_matrix product = view_of(c);
        const auto call = [&](const sprocket_algebra_options& options) {
            check(sprocket_masked_product(context.get(), SPROCKET_PLUS_TIMES, &m, SPROCKET_STRUCTURAL_MASK, &left,
                                          &right, &product, nullptr, &options));
        };
        const sprocket_algebra_options options = options_for(trial, true, call);
        trial.time([&] { call(options); }, [&] { c.poison(); });
        expect_equal(c.offsets, input.host.offsets, "offsets");
        expect_equal(c.indices, input.host.indices, "indices");
        expect_values();
    });
#ifdef SPROCKET_BENCH_CUSPARSE
    contest.run_vendor([&](trial& trial) {
        sparse_library<true> library;
        const auto handle = SPARSE_NEW(Create, Destroy)();
        const auto type = SPARSE_DATA_TYPE(input.type);
        const auto dense = SPARSE_NEW(CreateDnMat, DestroyDnMat);
        const auto left = dense(mask.rows, features, features, a.get(), type, CUSPARSE_ORDER_ROW);
        const auto right = dense(features, mask.columns, features, b.get(), type, CUSPARSE_ORDER_COL);
        const auto product = SPARSE_NEW(CreateCsr, DestroySpMat)(
            mask.rows, mask.columns, mask.entries, mask.offsets.get(), mask.indices.get(), c.values.get(),
            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type);
        const auto call = [&](auto function, auto last) {
            library.checked("SDDMM", function)(handle, CUSPARSE_OPERATION_NON_TRANSPOSE,
                                               CUSPARSE_OPERATION_NON_TRANSPOSE, one(input.type), left, right, zero(),
                                               product, type, CUSPARSE_SDDMM_ALG_DEFAULT, last);
        };
        std::size_t bytes = 0;
        call(cusparseSDDMM_bufferSize, &bytes);
        const auto buffer = trial.workspace(bytes);
        call(cusparseSDDMM_preprocess, buffer);
        trial.time([&] { call(cusparseSDDMM, buffer); }, [&] { c.values.copy_from(mask.values); });
        expect_values();
    });
#endif
}

/// Each edge of the graph once, from its greater end to its lesser, with the value 1.
host_csr lower_triangle(const host_pattern& graph, value_type type)
{
    std::vector<std::vector<int>> rows(graph.rows);
    graph.visit_range(0, graph.size(), [&](std::int64_t, int row, int column) {
        if (row != column) {
            rows[std::max(row, column)].push_back(std::min(row, column));
        }
    });
    host_csr lower =
        with_drawn_values(pattern_from_rows(
                              graph.rows, graph.rows, [&](int row) { return static_cast<int>(rows[row].size()); },
                              [&](int row, int* out, int count) { std::copy_n(rows[row].data(), count, out); }),
                          type);
    parallel_for(lower.size(),
                 [&](std::int64_t i) { std::memcpy(&lower.values.words[i * type.words()], one(type), type.bytes()); });
    return lower;
}

/// The sum of `term(row, column)` over the entries of `a`.
template <class Term>
std::int64_t sum_over(const host_pattern& a, const Term& term)
{
    std::atomic<std::int64_t> total = 0;
    parallel_rows(a.rows, [&](std::int64_t row) {
        std::int64_t sum = 0;
        for (int entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry) {
            sum += term(row, a.indices[entry]);
        }
        total += sum;
    });
    return total;
}

std::int64_t count_on_host(const host_pattern& lower)
{
    return sum_over(lower, [&](std::int64_t row, int column) {
        std::int64_t shared = 0;
        for (int i = lower.offsets[row], j = lower.offsets[column];
             i < lower.offsets[row + 1] && j < lower.offsets[column + 1];) {
            const int difference = lower.indices[i] - lower.indices[j];
            shared += difference == 0 ? 1 : 0;
            i += difference <= 0 ? 1 : 0;
            j += difference >= 0 ? 1 : 0;
        }
        return shared;
    });
}

#ifdef SPROCKET_BENCH_CUSPARSE
/// L L, which has far fewer terms than L L^T and the same sum under the mask. The buffers that the warm-up allocates
/// serve the timed runs. cuSPARSE cannot mask, so the host does, outside the time.
std::int64_t count_by_spgemm(trial& trial, const host_pattern& lower, const device_csr& l)
{
    device_csr square(l.rows, l.rows, l.type);
    device_buffer estimation;
    device_buffer computation;
    sparse_library<true> lasting;
    const auto handle = lasting.creator("Create", cusparseCreate, cusparseDestroy)();
    const auto run = [&] {
        sparse_library<true> library;
        const auto type = SPARSE_DATA_TYPE(l.type);
        const auto describe = [&](const device_csr& a, int entries) {
            return SPARSE_NEW(CreateCsr, DestroySpMat)(a.rows, a.columns, entries, a.offsets.get(), a.indices.get(),
                                                       a.values.get(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                                       CUSPARSE_INDEX_BASE_ZERO, type);
        };
        const auto factor = describe(l, l.entries);
        const auto product = describe(square, 0);
        const auto job =
            library.creator("SpGEMM_createDescr", cusparseSpGEMM_createDescr, cusparseSpGEMM_destroyDescr)();
        const auto call = [&](auto function, auto... last) {
            library.checked("SpGEMM", function)(handle, CUSPARSE_OPERATION_NON_TRANSPOSE,
                                                CUSPARSE_OPERATION_NON_TRANSPOSE, one(l.type), factor, factor, zero(),
                                                product, type, CUSPARSE_SPGEMM_DEFAULT, job, last...);
        };
        const auto call_with = [&](auto function, device_buffer& buffer) {
            std::size_t bytes = 0;
            call(function, &bytes, nullptr);
            if (bytes > buffer.bytes()) {
                buffer = device_buffer(bytes);
            }
            call(function, &bytes, buffer.get());
        };
        call_with(cusparseSpGEMM_workEstimation, estimation);
        call_with(cusparseSpGEMM_compute, computation);
        std::int64_t rows = 0, columns = 0, entries = 0;
        SPARSE(SpMatGetSize)(product, &rows, &columns, &entries);
        if (entries != square.entries) {
            square.allocate(entries);
        }
        SPARSE(CsrSetPointers)(product, square.offsets.get(), square.indices.get(), square.values.get());
        call(cusparseSpGEMM_copy);
    };
    trial.time(run, [&] { square.poison(); });

    const host_csr paths = square.download();
    return sum_over(lower, [&](std::int64_t row, int column) {
        const int* const last = paths.indices.data() + paths.offsets[row + 1];
        const int* const at = std::lower_bound<const int*>(paths.indices.data() + paths.offsets[row], last, column);
        return at != last && *at == column ? std::llround(paths.values.magnitude(at - paths.indices.data())) : 0;
    });
}
#endif

/// From the lower triangle L to the count on the host: C<L> = L L^T under plus-pair, and the sum of C.
void triangles(const input& input, contest& contest)
{
    const host_csr lower = lower_triangle(input.host, input.type);
    const std::int64_t expected = count_on_host(lower);
    const device_csr l(lower);
    // Its doubles make room for 64-bit counts.
    device_csr counts(l.rows, l.rows, {true, false});
    counts.allocate(l.entries);
    contest.set_bytes(l.offsets.bytes() + l.indices.bytes());

    contest.run_sprocket([&](trial& trial) {
        const sprocket::context context;
        const sprocket_matrix graph = stated(trial, view_of(l));
        sprocket_matrix c = view_of(counts);
        c.value_type = SPROCKET_INT64;
        const auto multiply = [&](const sprocket_algebra_options& options) {
            c.entries = l.entries;
            check(sprocket_masked_product(context.get(), SPROCKET_PLUS_PAIR, &graph, SPROCKET_STRUCTURAL_MASK, &graph,
                                          &graph, &c, &c.entries, &options));
        };
        const sprocket_algebra_options options = options_for(trial, false, multiply);
        std::int64_t found = -1;
        const auto run = [&] {
            multiply(options);
            check(sprocket_reduce(context.get(), SPROCKET_PLUS, &c, &found, nullptr));
        };
        trial.time(run, [&] { counts.poison(); });
        expect(found == expected, "the count is wrong");
    });
#ifdef SPROCKET_BENCH_CUSPARSE
    contest.run_vendor(
        [&](trial& trial) { expect(count_by_spgemm(trial, lower, l) == expected, "the count is wrong"); });
#endif
}

} // namespace

std::vector<family> semiring_families()
{
    return {{"reduce", sparse_input, reduce},
            {"masked-dense", graph_input, dense_masked_product, value_types::real},
            {"triangles", graph_input, triangles, value_types::real}};
}

} // namespace bench
