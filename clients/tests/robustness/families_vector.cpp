// Whatever takes a vector, in either API, as scripts; and the masked product.
#include "tests/robustness/trial.hpp"
#include "tests/support/sums.hpp"

#include <cmath>

namespace clients::tests {
namespace {

using std::int64_t;

number_list some_values(const trial& t, int64_t count, int seed)
{
    return generate::values(count, t.type, generate::content::uniform, seed);
}

owned describe_vector(const guarded& values, int64_t size, sprocket_value_type type)
{
    return make(ROUTINE(CreateDnVec), {size, values, data_type(type)}, ROUTINE(DestroyDnVec));
}

/// The values of the matrix, at every other position of a vector.
struct sparse_vector {
    sparse_vector(const trial& t, const layout& how)
        : count(t.a.entries()), size(2 * count + 1), base(how.base), dense(some_values(t, size, 2)),
          positions(odd_positions(count)), indices(index_image(positions, base, how.index_type)),
          x(value_image(t.a.values, t.type)), y(value_image(dense, t.type)),
          described_x(make(ROUTINE(CreateSpVec),
                           {size, count, indices, x, index_type(how.index_type), base, data_type(t.type)},
                           ROUTINE(DestroySpVec))),
          described_y(describe_vector(y, size, t.type))
    {
    }

    static index_list odd_positions(int64_t count)
    {
        index_list all(count);
        for (int64_t i = 0; i < count; ++i) {
            all[i] = 2 * i + 1;
        }
        return all;
    }

    input typed_indices() const { return {&indices, "xInd"}; }
    input generic_indices() const { return {&indices, "vecX.indices", size + base}; }

    number_list scattered(const number_list& values) const
    {
        number_list result = dense;
        for (int64_t i = 0; i < count; ++i) {
            result[positions[i]] = values[i];
        }
        return result;
    }

    int64_t count;
    int64_t size;
    int base;
    number_list dense;
    index_list positions;
    guarded indices;
    guarded x;
    guarded y;
    owned described_x;
    owned described_y;
};

void gather_and_scatter(trial& t)
{
    const sparse_vector v(t, t.plain);
    const image values = value_image(t.a.values, t.type);
    const guarded gathered(blank(values));
    const guarded taken(blank(values));
    t.run(SDCZ(t.type, gthr), {v.count, v.y, gathered, v.indices, v.base}, {v.typed_indices(), {&v.y}});
    t.run(SDCZ(t.type, sctr), {v.count, v.x, v.indices, v.y, v.base},
          inputs{v.typed_indices(), {&v.x}} + in_place({{&v.y}}));
    t.run(SDCZ(t.type, gthrz), {v.count, v.y, taken, v.indices, v.base},
          inputs{v.typed_indices()} + in_place({{&v.y}}));
    EXPECT_TRUE(gathered.holds(value_image(reference::gather(v.dense, v.positions), t.type)));
    EXPECT_TRUE(taken.holds(values));
    EXPECT_TRUE(v.y.holds(value_image(v.scattered(number_list(v.count)), t.type)));

    const sparse_vector w(t, t.form);
    t.run(ROUTINE(Scatter), {w.described_x, w.described_y}, inputs{w.generic_indices(), {&w.x}} + in_place({{&w.y}}));
    EXPECT_TRUE(w.y.holds(value_image(w.scattered(t.a.values), t.type)));
    upload(w.x, blank(values));
    t.run(ROUTINE(Gather), {w.described_y, w.described_x}, {w.generic_indices(), {&w.y}});
    EXPECT_TRUE(w.x.holds(values));
}

/// Runs `function(options)` with the scalars and the workspace that the trial asks for.
void run_algebra(trial& t, const char* name, const inputs& reads,
                 const std::function<sprocket_status(const sprocket_algebra_options*)>& function)
{
    sprocket_algebra_options options{sizeof options, t.mode == HIPSPARSE_POINTER_MODE_DEVICE, nullptr, 0, nullptr, 0,
                                     nullptr};
    if (t.lends_workspace) {
        sprocket_algebra_options query = options;
        options.workspace_bytes = SIZE_MAX;
        query.workspace_query = &options.workspace_bytes;
        t.run(name, {}, [&] { return function(&query); });
        options.workspace = t.buffer(options.workspace_bytes);
    }
    t.run(name, reads, [&] { return function(&options); });
}

void add_up(trial& t)
{
    const sparse_vector v(t, t.plain);
    const csr_matrix x{1, v.size, {0, v.count}, v.positions, t.a.values};
    const csr_matrix y = reference::all_elements({1, v.size, v.dense});
    const auto expect_sum = [&](const reference::sum& expected, const std::function<void(void*)>& compute) {
        const scalar result(t.mode, blank(value_image({0}, t.type)));
        compute(result.data());
        EXPECT_TRUE(within_rounding(result.download(), {expected}));
    };
    const reference::sum product = reference::dot(SPROCKET_PLUS_TIMES, x, 0, y, 0);
    expect_sum(product, [&](void* result) {
        t.run(SDCZ(t.type, doti), {v.count, v.x, v.indices, v.y, result, v.base}, {v.typed_indices(), {&v.x}, {&v.y}});
    });
    expect_sum(product, [&](void* result) {
        const arguments given = {HIPSPARSE_OPERATION_NON_TRANSPOSE, v.described_x, v.described_y, result,
                                 data_type(t.type)};
        t.run(ROUTINE(SpVV), given + arguments{t.buffer(ROUTINE(SpVV_bufferSize), given)},
              {v.generic_indices(), {&v.x}, {&v.y}});
    });

    const device_matrix first(reference::to_coo(x), t.native(SPROCKET_COO));
    const auto along = [](const device_matrix& a, const char* name) {
        return inputs{arrays_of(a, name)[2], {&a.array(3)}};
    };
    for (const sprocket_format format : {SPROCKET_DENSE, SPROCKET_COO}) {
        const device_matrix second(reference::to_coo(y), t.native(format));
        expect_sum(product, [&](void* result) {
            run_algebra(t, "sprocket_dot", along(first, "x") + along(second, "y"), [&](const auto* options) {
                return sprocket_dot(t.context, SPROCKET_PLUS_TIMES, SPROCKET_NO_TRANSPOSE, &first.view, &second.view,
                                    result, nullptr, options);
            });
        });
    }
    expect_sum(reference::reduce(SPROCKET_PLUS, t.a.values), [&](void* result) {
        run_algebra(t, "sprocket_reduce", arrays_of(first), [&](const auto* options) {
            return sprocket_reduce(t.context, SPROCKET_PLUS, &first.view, result, options);
        });
    });
}

struct product {
    int operation;
    void* alpha;
    const guarded& x;
    int64_t x_size;
    void* beta;
    const guarded& y;
    int64_t y_size;
    inputs vectors;
};

/// Plain with beta 0 over NaN and infinity, and transposed with beta 2; in base 1, the other way round.
void expect_products(trial& t, const std::function<void(const product&)>& multiply)
{
    for (const sprocket_operation operation : {SPROCKET_NO_TRANSPOSE, SPROCKET_TRANSPOSE}) {
        const coo_matrix a = reference::operated(reference::to_coo(t.a), operation);
        const number factor = operation == t.form.base ? 0 : 2;
        const number_list in = some_values(t, a.columns, 3);
        number_list out = some_values(t, a.rows, 4);
        for (int64_t i = 0; i < a.rows && factor == 0.0; ++i) {
            out[i] = i % 3 == 2 ? INFINITY : NAN;
        }
        const scalar alpha(t.mode, value_image({0.5}, t.type));
        const scalar beta(t.mode, value_image({factor}, t.type));
        const guarded x(value_image(in, t.type));
        const guarded y(value_image(out, t.type));
        multiply({operation, alpha.data(), x, a.columns, beta.data(), y, a.rows, inputs{{&x}} + in_place({{&y}})});
        EXPECT_TRUE(within_rounding(y.download(), reference::multiply(0.5, a, in, factor, out)));
    }
}

void typed_products(trial& t)
{
    const guarded_csr a(t.a, t.plain);
    const inputs reads = arrays_of(a, "csrRowPtr", "csrColInd");
    const arguments arrays = {t.descriptor, a.values, a.offsets, a.indices};
    expect_products(t, [&](const product& p) {
        t.run(SDCZ(t.type, csrmv),
              arguments{p.operation, a.m, a.n, a.nnz, p.alpha} + arrays + arguments{p.x, p.beta, p.y},
              reads + p.vectors);
    });
    const owned hyb = make(ROUTINE(CreateHybMat), {}, ROUTINE(DestroyHybMat));
    t.run(SDCZ(t.type, csr2hyb), arguments{a.m, a.n} + arrays + arguments{hyb, 0, HIPSPARSE_HYB_PARTITION_AUTO}, reads);
    expect_products(t, [&](const product& p) {
        t.run(SDCZ(t.type, hybmv), {p.operation, p.alpha, t.descriptor, hyb, p.x, p.beta, p.y}, p.vectors);
    });
}

void generic_products(trial& t)
{
    const auto multiply = [&](const owned& matrix, const inputs& reads) {
        expect_products(t, [&](const product& p) {
            const owned x = describe_vector(p.x, p.x_size, t.type);
            const owned y = describe_vector(p.y, p.y_size, t.type);
            const arguments given = {p.operation, p.alpha, matrix, x, p.beta, y, data_type(t.type), 0};
            const arguments buffer = {t.buffer(ROUTINE(SpMV_bufferSize), given)};
            if (p.operation != SPROCKET_TRANSPOSE) {
                t.run(ROUTINE(SpMV_preprocess), given + buffer, reads);
            }
            t.run(ROUTINE(SpMV), given + buffer, reads + p.vectors);
        });
    };
    const coo_matrix entries = reference::to_coo(t.a);
    const guarded_csr csr(t.a, t.form);
    const guarded_csr csc(reference::transpose(t.a), t.form);
    const guarded_coo coo(entries, t.form);
    multiply(describe_csr(csr), arrays_of(csr, "matA.csrRowOffsets", "matA.csrColInd"));
    multiply(describe_csc(csc), arrays_of(csc, "matA.cscColOffsets", "matA.cscRowInd"));
    multiply(describe_coo(coo), arrays_of(coo, "matA.cooRowInd", "matA.cooColInd"));

    index_list pairs;
    for (int64_t i = 0; i < entries.entries(); ++i) {
        pairs.insert(pairs.end(), {entries.row_indices[i], entries.column_indices[i]});
    }
    const guarded interleaved(index_image(pairs, t.form.base, t.form.index_type));
    multiply(make(ROUTINE(CreateCooAoS),
                  {coo.m, coo.n, coo.nnz, interleaved, coo.values, index_type(t.form.index_type), t.form.base,
                   data_type(t.type)},
                  ROUTINE(DestroySpMat)),
             {{&interleaved, "matA.cooInd", std::max(t.a.rows, t.a.columns) + t.form.base}, {&coo.values}});
}

void native_products(trial& t)
{
    for (const sprocket_format format : {SPROCKET_CSR, SPROCKET_CSC, SPROCKET_COO}) {
        const device_matrix a(reference::to_coo(t.a), t.native(format));
        expect_products(t, [&](const product& p) {
            sprocket_matrix x = sprocket::dense<void>(p.x_size, 1, p.x);
            sprocket_matrix y = sprocket::dense<void>(p.y_size, 1, p.y);
            x.value_type = y.value_type = t.type;
            run_algebra(t, "sprocket_spmv", arrays_of(a, "a") + p.vectors, [&](const auto* options) {
                return sprocket_spmv(t.context, static_cast<sprocket_operation>(p.operation), p.alpha, &a.view, &x,
                                     p.beta, &y, options);
            });
        });
    }
}

/// A A^T on the diagonal and just above it; or, as CSC, the same arrays as the transposes.
void masked_product(trial& t)
{
    coo_matrix band{t.a.rows, t.a.rows};
    for (int64_t i = 0; i + 1 < 2 * t.a.rows; ++i) {
        band.row_indices.push_back(i / 2);
        band.column_indices.push_back((i + 1) / 2);
        band.values.emplace_back(1);
    }
    const csr_matrix pattern = reference::to_csr(band);
    const auto expected = reference::masked_product(SPROCKET_PLUS_TIMES, pattern, SPROCKET_STRUCTURAL_MASK, t.a, t.a);
    const bool as_csc = t.form.base == 1;
    const form how = t.native(as_csc ? SPROCKET_CSC : SPROCKET_CSR);
    const auto oriented = [&](const coo_matrix& a) { return as_csc ? reference::transpose(a) : a; };
    const device_matrix mask(oriented(band), how);
    const device_matrix a(oriented(reference::to_coo(t.a)), how);
    const device_matrix b(oriented(reference::to_coo(t.a)), how);
    const device_matrix c(t.a.rows, t.a.rows, how, expected.entries());
    const scalar total(t.mode, blank(index_image({0}, 0, SPROCKET_INDEX64)));
    run_algebra(t, "sprocket_masked_product", arrays_of(mask, "mask") + arrays_of(a, "a") + arrays_of(b, "b"),
                [&](const auto* options) {
                    return sprocket_masked_product(t.context, SPROCKET_PLUS_TIMES, &mask.view, SPROCKET_STRUCTURAL_MASK,
                                                   &a.view, &b.view, &c.view, static_cast<int64_t*>(total.data()),
                                                   options);
                });
    EXPECT_TRUE(same_bits(total.download(), index_image({expected.entries()}, 0, SPROCKET_INDEX64)));
    EXPECT_TRUE(c.array(0).holds(index_image(expected.offsets, how.base, how.offset_type)));
    EXPECT_TRUE(c.array(as_csc ? 1 : 2).holds(index_image(expected.indices, how.base, how.index_type)));
    EXPECT_TRUE(within_rounding(c.array(3).download(), expected.values));
}

} // namespace

std::vector<family> vector_families()
{
    return {{"gthr", anything, gather_and_scatter},
            {"dot", finite_values, add_up},
            {"csrmv", finite_values | few_columns, typed_products},
            {"SpMV", finite_values | few_columns, generic_products},
            {"native_spmv", finite_values | few_columns, native_products},
            {"masked_product", finite_values | real_values, masked_product}};
}

} // namespace clients::tests
