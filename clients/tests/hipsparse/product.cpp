// SpMV, csrmv, hybmv and the dot products.
#include "tests/hipsparse/fixtures.hpp"
#include "tests/support/captured.hpp"
#include "tests/support/sums.hpp"

#include <cmath>

namespace clients::tests {
namespace {

using generate::content;

constexpr auto plain = SPROCKET_NO_TRANSPOSE;
constexpr auto transposed = SPROCKET_TRANSPOSE;
constexpr auto adjoint = SPROCKET_CONJUGATE_TRANSPOSE;
constexpr auto on_host = HIPSPARSE_POINTER_MODE_HOST;

enum class route { csr, csc, coo, coo_aos, csrmv, symmetric, hybmv };
constexpr std::array routes = {route::csr,   route::csc,       route::coo,  route::coo_aos,
                               route::csrmv, route::symmetric, route::hybmv};

owned describe_vector(const guarded& values, std::int64_t size, sprocket_value_type type)
{
    return make(ROUTINE(CreateDnVec), {size, values, data_type(type)}, ROUTINE(DestroyDnVec));
}

scalar scalar_of(hipsparsePointerMode_t mode, number value, sprocket_value_type type)
{
    return {mode, value_image({value}, type)};
}

/// The factors are small multiples of powers of two, so with tied values no step rounds.
struct product_case {
    route by;
    sprocket_operation operation;
    layout form;
    sprocket_value_type type = form.type;
    hipsparsePointerMode_t mode = on_host;
    content values = content::uniform;
    bool overwrites = false;
    bool with_buffer = true;
    bool preprocessed = false;
};

/// Multiplies, checks y against the reference, and returns it.
image checked_product(hipsparseHandle_t handle, const csr_matrix& a, const product_case& c)
{
    SCOPED_TRACE(testing::Message() << "route " << static_cast<int>(c.by) << ", operation " << c.operation << ", "
                                    << format_of(c.form.type).name << " in " << format_of(c.type).name);
    coo_matrix entries = reference::to_coo(a);
    const coo_matrix op =
        reference::operated(c.by == route::symmetric ? reference::mirrored(entries) : entries, c.operation);
    const bool is_complex = format_of(c.type).parts == 2;
    const number alpha(-2, is_complex ? 1 : 0);
    const number beta = c.overwrites ? 0 : number(0.5, is_complex ? -1 : 0);
    const number_list host_x = generate::values(op.columns, c.type, c.values, 2);
    const number_list host_y =
        c.overwrites ? number_list(op.rows, NAN) : generate::values(op.rows, c.type, c.values, 3);
    const guarded x(value_image(host_x, c.type), c.form.misaligned);
    const guarded y(value_image(host_y, c.type), c.form.misaligned);
    const scalar device_alpha = scalar_of(c.mode, alpha, c.type);
    const scalar device_beta = scalar_of(c.mode, beta, c.type);

    image result;
    const auto run = [&](const routine& call, const arguments& given) {
        call.run(given);
        result = y.download();
    };
    const auto generic = [&](const owned& matrix) {
        const owned in = describe_vector(x, op.columns, c.type);
        const owned out = describe_vector(y, op.rows, c.type);
        const arguments given = {handle, c.operation, device_alpha, matrix, in, device_beta, out, data_type(c.type), 0};
        const guarded buffer(c.with_buffer ? ROUTINE(SpMV_bufferSize).size(given) : 0);
        if (c.preprocessed) {
            ROUTINE(SpMV_preprocess).run(given + arguments{buffer});
        }
        run(ROUTINE(SpMV), given + arguments{buffer});
    };
    if (c.by == route::csr) {
        generic(describe_csr(guarded_csr(a, c.form)));
    } else if (c.by == route::csc) {
        generic(describe_csc(guarded_csr(reference::transpose(a), c.form)));
    } else if (c.by == route::coo) {
        generic(describe_coo(guarded_coo(entries, c.form)));
    } else if (c.by == route::coo_aos) {
        entries = reference::gather(entries, generate::permutation(a.entries(), 4));
        index_list pairs;
        for (std::int64_t i = 0; i < a.entries(); ++i) {
            pairs.insert(pairs.end(), {entries.row_indices[i], entries.column_indices[i]});
        }
        const guarded indices(index_image(pairs, c.form.base, c.form.index_type));
        const guarded values(value_image(entries.values, c.form.type));
        generic(make(ROUTINE(CreateCooAoS),
                     {a.rows, a.columns, a.entries(), indices, values, index_type(c.form.index_type), c.form.base,
                      data_type(c.form.type)},
                     ROUTINE(DestroySpMat)));
    } else {
        const guarded_csr m(a, {c.type, c.form.base});
        const owned descriptor = matrix_descriptor(
            c.form.base, c.by == route::symmetric ? HIPSPARSE_MATRIX_TYPE_SYMMETRIC : HIPSPARSE_MATRIX_TYPE_GENERAL);
        if (c.by == route::hybmv) {
            const owned hyb = make(ROUTINE(CreateHybMat), {}, ROUTINE(DestroyHybMat));
            SDCZ(c.type, csr2hyb).run({handle, m.m, m.n, descriptor, m.values, m.offsets, m.indices, hyb, 0, 0});
            run(SDCZ(c.type, hybmv), {handle, c.operation, device_alpha, descriptor, hyb, x, device_beta, y});
        } else {
            run(SDCZ(c.type, csrmv), {handle, c.operation, m.m, m.n, m.nnz, device_alpha, descriptor, m.values,
                                      m.offsets, m.indices, x, device_beta, y});
        }
    }
    EXPECT_TRUE(
        within_rounding(result, reference::multiply(alpha, op, host_x, beta, host_y), c.values == content::ties));
    return result;
}

TEST_P(Sparse, MultipliesAVector)
{
    csr_matrix a = sparse(generate::columns::duplicated);
    if (a.columns > 2'000'000) {
        GTEST_SKIP() << "x would be too long";
    }
    const content values = GetParam().content == content::uniform ? content::uniform : content::ties;
    a.values = generate::values(a.entries(), type, values, 1);
    product_case c{route::csr, plain, any_form, type, mode, values, draw({true, false, false, true, false})};
    const image first = checked_product(handle, a, c);
    if (values == content::uniform) {
        c.preprocessed = true;
        EXPECT_TRUE(same_bits(checked_product(handle, a, c), first));
        c.with_buffer = false;
        EXPECT_TRUE(same_bits(checked_product(handle, a, c), first));
    }
    c.by = draw({route::csc, route::coo, route::hybmv, route::coo_aos, route::csrmv, route::coo, route::hybmv});
    c.operation = draw({plain, transposed, adjoint, plain, adjoint});
    checked_product(handle, a, c);
}

using Product = WithHandle;

csr_matrix square_matrix(sprocket_value_type type)
{
    return generate::sparse({"square", 70, 70, [](std::int64_t row) { return row * 7 % 68; }}, type);
}

TEST_F(Product, TakesEveryRouteOperationAndType)
{
    for (const sprocket_value_type type : value_types) {
        const csr_matrix a = square_matrix(type);
        for (const route by : routes) {
            for (const sprocket_operation operation : {plain, transposed, adjoint}) {
                checked_product(handle, a, {by, operation, {type, operation % 2}});
            }
        }
    }
}

TEST_F(Product, WidensTheMatrixToTheComputeType)
{
    for (const auto& [stored, computed] : {std::pair{SPROCKET_FLOAT32, SPROCKET_FLOAT64},
                                           {SPROCKET_FLOAT32, SPROCKET_COMPLEX64},
                                           {SPROCKET_FLOAT64, SPROCKET_COMPLEX128},
                                           {SPROCKET_COMPLEX64, SPROCKET_COMPLEX128}}) {
        for (const route by : {route::csr, route::csc, route::coo}) {
            checked_product(handle, square_matrix(stored), {by, adjoint, {stored}, computed});
        }
    }
}

TEST_F(Product, ScalesYWhenTheMatrixIsEmpty)
{
    for (const route by : routes) {
        for (const bool overwrites : {true, false}) {
            for (const auto& [m, n] : {std::pair{3, 3}, {3, 0}, {0, 3}}) {
                const product_case c{
                    by, m == 0 ? transposed : plain, {}, SPROCKET_FLOAT32, on_host, content::ties, overwrites};
                checked_product(handle, {m, n, index_list(m + 1)}, c);
            }
        }
    }
}

TEST_F(Product, ReplaysItsFirstCallFromAGraph)
{
    const auto floats = [](const number_list& values) { return value_image(values, SPROCKET_FLOAT32); };
    const guarded_csr a({2, 2, {0, 2, 3}, {0, 1, 1}, {1, 2, 3}}, {});
    const guarded x(floats({0, 0}));
    const guarded y(blank(floats({0, 0})));
    const owned matrix = describe_csr(a);
    const owned in = describe_vector(x, 2, SPROCKET_FLOAT32);
    const owned out = describe_vector(y, 2, SPROCKET_FLOAT32);
    const float one = 1;
    const float zero = 0;
    const auto multiply = [&] {
        ROUTINE(SpMV).run({handle, plain, &one, matrix, in, &zero, out, HIP_R_32F, 0, nullptr});
    };
    const auto gives = [&](const std::function<void()>& work, const number_list& from, const number_list& expected) {
        check_hip(hipMemcpy(x.data(), floats(from).bytes.data(), 2 * sizeof(float), hipMemcpyHostToDevice));
        check_hip(hipStreamSynchronize(nullptr));
        work();
        return y.holds(floats(expected));
    };
    {
        const captured graph(multiply);
        EXPECT_TRUE(gives([&] { graph.replay(); }, {1, 1}, {3, 3}));
        EXPECT_TRUE(gives([&] { graph.replay(); }, {2, 0}, {2, 0}));
    }
    EXPECT_TRUE(gives(multiply, {0, 1}, {2, 3}));
}

TEST_F(Product, RefusesEachBadArgument)
{
    const guarded_csr a(small_matrix(), {});
    const guarded x(value_image({1, 1, 1, 1, 1}, SPROCKET_FLOAT32));
    const guarded y(value_image({0, 0, 0, 0}, SPROCKET_FLOAT32));
    const float one = 1;
    const argument factor = required(&one);
    const owned descriptor = matrix_descriptor();
    const owned hermitian = matrix_descriptor(0, HIPSPARSE_MATRIX_TYPE_HERMITIAN);
    const owned symmetric = matrix_descriptor(0, HIPSPARSE_MATRIX_TYPE_SYMMETRIC);
    const owned triangular = matrix_descriptor(0, HIPSPARSE_MATRIX_TYPE_TRIANGULAR);
    ROUTINE(Scsrmv).run_after_refusals(
        {required(handle), choice(plain), extent(4), extent(5), extent(7), factor,
         required(descriptor).or_bad(hermitian, unsupported).or_bad(symmetric).or_bad(triangular), required(a.values),
         required(a.offsets), required(a.indices), required(x), factor, required(y)});
    ROUTINE(Scsrmv).run_after_refusals({required(handle), choice(plain), extent(0), extent(5), extent(0), factor,
                                        required(descriptor), nullptr, nullptr, nullptr, nullptr, factor, nullptr});

    const owned hyb = make(ROUTINE(CreateHybMat), {}, ROUTINE(DestroyHybMat));
    ROUTINE(Scsr2hyb).run({handle, a.m, a.n, descriptor, a.values, a.offsets, a.indices, hyb, 0, 0});
    ROUTINE(Shybmv).run_after_refusals({required(handle), choice(plain), factor, general(descriptor), required(hyb),
                                        required(x), factor, required(y)});

    const owned matrix = describe_csr(a);
    const owned blocked =
        make(ROUTINE(CreateBlockedEll), {4, 5, 1, 1, a.indices, a.values, HIPSPARSE_INDEX_32I, 0, HIP_R_32F},
             ROUTINE(DestroySpMat));
    const guarded_csr doubles(small_matrix(), {SPROCKET_FLOAT64});
    const guarded_csr wide_indices(small_matrix(), {SPROCKET_FLOAT32, 0, SPROCKET_INDEX32, SPROCKET_INDEX64});
    const owned too_precise = describe_csr(doubles);
    const owned too_wide = describe_csr(wide_indices);
    const owned in = describe_vector(x, 5, SPROCKET_FLOAT32);
    const owned out = describe_vector(y, 4, SPROCKET_FLOAT32);
    const owned too_short = describe_vector(y, 3, SPROCKET_FLOAT32);
    const owned other_type = describe_vector(x, 5, SPROCKET_FLOAT64);
    const auto vector = [&](const owned& v) { return required(v).or_bad(too_short).or_bad(other_type, unsupported); };
    const arguments given = {
        required(handle),
        choice(plain),
        factor,
        required(matrix).or_bad(blocked).or_bad(too_precise, unsupported).or_bad(too_wide, unsupported),
        vector(in),
        factor,
        vector(out),
        choice(HIP_R_32F).or_bad(HIP_R_64F, unsupported),
        choice(8).or_bad(9)};
    std::size_t bytes = 0;
    ROUTINE(SpMV_bufferSize).run_after_refusals(given + arguments{required(&bytes)});
    EXPECT_GT(bytes, 0U);
    ROUTINE(SpMV_preprocess).run_after_refusals(given + arguments{nullptr});
    ROUTINE(SpMV).run_after_refusals(given + arguments{nullptr});
    EXPECT_TRUE(y.holds(value_image({-3, 9, 15, 21}, SPROCKET_FLOAT32)));
}

using Dot = WithHandle;

TEST_F(Dot, SumsInEveryTypeAndPointerMode)
{
    constexpr std::int64_t size = 9000;
    int turn = 0;
    for (const sprocket_value_type type : value_types) {
        const bool is_complex = format_of(type).parts == 2;
        const number_list host_y = generate::values(size, type, content::uniform, 2);
        const guarded y(value_image(host_y, type));
        for (const std::int64_t entries : {0, 1, 700, 8200}) {
            for (const bool conjugates : {false, true}) {
                const hipsparsePointerMode_t mode = pointer_modes[++turn % 3 % 2];
                set_mode(mode);
                const layout form{type, turn / 2 % 2};
                const csr_matrix a = generate::sparse({"x", 1, size, [=](std::int64_t) { return entries; }}, type,
                                                      generate::columns::duplicated);
                const guarded_csr x(a, form);
                coo_matrix row = reference::to_coo(a);
                row = conjugates ? reference::transpose(reference::operated(row, adjoint)) : row;

                const auto result_of = [&](const routine& call, const arguments& before, const arguments& after) {
                    image result = blank(value_image({0}, type));
                    const guarded device_result(result);
                    call.run(before + arguments{mode == on_host ? result.bytes.data() : device_result.data()} + after);
                    return mode == on_host ? result : device_result.download();
                };
                const routine typed = conjugates && is_complex
                                          ? (type == SPROCKET_COMPLEX64 ? ROUTINE(Cdotci) : ROUTINE(Zdotci))
                                          : SDCZ(type, doti);
                const image sum = result_of(typed, {handle, x.nnz, x.values, x.indices, y}, {form.base});
                EXPECT_TRUE(within_rounding(sum, reference::multiply(1, row, host_y, 0, {})));

                const guarded wide(index_image(a.indices, form.base, SPROCKET_INDEX64));
                const owned sparse =
                    make(ROUTINE(CreateSpVec),
                         {size, entries, wide, x.values, HIPSPARSE_INDEX_64I, form.base, data_type(type)},
                         ROUTINE(DestroySpVec));
                const owned dense = describe_vector(y, size, type);
                const arguments given = {handle, conjugates ? adjoint : plain, sparse, dense};
                const guarded buffer(ROUTINE(SpVV_bufferSize).size(given + arguments{y, data_type(type)}));
                EXPECT_TRUE(same_bits(result_of(ROUTINE(SpVV), given, {data_type(type), buffer}), sum));
            }
        }
    }
}

TEST_F(Dot, RefusesEachBadArgument)
{
    const guarded values(value_image({{1, 2}, {3, -1}}, SPROCKET_COMPLEX64));
    const guarded indices(index_image({2, 1}, 0));
    std::complex<float> result;
    ROUTINE(Cdotci).run_after_refusals({required(handle), extent(2), required(values), required(indices),
                                        required(values), required(&result), choice(1)});
    EXPECT_EQ(result, std::complex<float>(2, 0));

    const owned x =
        make(ROUTINE(CreateSpVec), {2, 2, indices, values, HIPSPARSE_INDEX_32I, 1, HIP_C_32F}, ROUTINE(DestroySpVec));
    const owned y = describe_vector(values, 2, SPROCKET_COMPLEX64);
    const owned other_type = describe_vector(values, 2, SPROCKET_FLOAT32);
    const arguments given = {required(handle),  choice(plain).or_bad(transposed, unsupported),
                             required(x),       required(y).or_bad(other_type, unsupported),
                             required(&result), choice(HIP_C_32F).or_bad(HIP_C_64F, unsupported)};
    std::size_t bytes = 0;
    ROUTINE(SpVV_bufferSize).run_after_refusals(given + arguments{required(&bytes)});
    const guarded buffer(bytes);
    ROUTINE(SpVV).run_after_refusals(given + arguments{required(buffer)});
    EXPECT_EQ(result, std::complex<float>(10, 10));
}

} // namespace
} // namespace clients::tests
