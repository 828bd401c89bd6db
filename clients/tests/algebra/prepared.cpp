// SpMV's hints: which a matrix gets, and that they never change a product.
#include "api/sprocket/handles.hpp"
#include "backends/gpu/algebra/multiply_rows.hpp"
#include "common/generate.hpp"
#include "reference/convert.hpp"
#include "tests/support/captured.hpp"
#include "tests/support/operands.hpp"
#include "tests/support/sums.hpp"

#include <random>

namespace clients::tests {
namespace {

using sprocket::detail::preparation;

constexpr std::int64_t columns = 1 << 18;

using column_draw = std::function<std::int64_t(std::mt19937_64&, std::int64_t entry)>;

/// `count` columns, the first and the last among them, take three quarters of the entries.
column_draw hot(std::int64_t count)
{
    return [=](std::mt19937_64& random, std::int64_t) {
        return static_cast<std::int64_t>(random() % 4 == 0 ? random() % columns
                                                           : random() % count * (columns - 1) / (count - 1));
    };
}

/// Short rows, one long one, and a stretch of empty ones; `shift` moves them and keeps the sizes.
csr_matrix drawn(std::int64_t rows, sprocket_value_type type, const column_draw& draw, std::int64_t shift = 0)
{
    const auto length = [=](std::int64_t row) {
        const std::int64_t place = (row + shift) % rows;
        return place == 7 ? 9000 : place % 4000 < 1500 ? 0 : place % 41;
    };
    csr_matrix a = generate::sparse({"a", rows, columns, length}, type);
    std::mt19937_64 random(shift);
    for (std::int64_t entry = 0; entry < a.entries(); ++entry) {
        a.indices[entry] = draw(random, entry);
    }
    return a;
}

/// A vector x and a workspace, for any matrix of one size.
class products {
public:
    products(const operand& a, sprocket_value_type type)
        : type_(type), x_(reference::all_elements({1, columns, generate::values(columns, type, {}, 2)})),
          device_x_(x_, SPROCKET_DENSE, {type}), workspace_(bytes_for(a, type)),
          options{sizeof options, 0, workspace_.data(), bytes_for(a, type), nullptr, 0, nullptr}
    {
    }

    /// As if the matrix were large.
    preparation prepare(const operand& a)
    {
        const sprocket_matrix& m = a.matrix;
        const sprocket::detail::csr_view view{m.rows,
                                              m.columns,
                                              m.entries,
                                              {m.offsets, m.offset_type == SPROCKET_INDEX64, m.base},
                                              {m.column_indices, m.index_type == SPROCKET_INDEX64, m.base},
                                              {m.values, m.value_type}};
        const preparation held = prepare_rows(*algebra_context(), view, type_, options.workspace, true);
        options.hints = static_cast<std::int64_t>(held);
        return held;
    }

    sprocket_status multiply(const operand& a, const operand& y, const sprocket_algebra_options* given) const
    {
        const image alpha = value_image({alpha_}, type_);
        const image beta = value_image({beta_}, type_);
        return sprocket_spmv(algebra_context(), SPROCKET_NO_TRANSPOSE, alpha.bytes.data(), a, device_x_,
                             beta.bytes.data(), y, given);
    }

    operand new_y(std::int64_t rows) const
    {
        return {reference::all_elements({1, rows, old_y(rows)}), SPROCKET_DENSE, {type_}};
    }

    /// The product without hints, which must be right.
    image plain(const operand& a, const csr_matrix& on_host) const
    {
        const operand y = new_y(on_host.rows);
        sprocket::check(multiply(a, y, nullptr));
        image found = y.dense().values.download();
        EXPECT_TRUE(within_rounding(
            found, reference::multiply(alpha_, reference::to_coo(on_host), x_.values, beta_, old_y(on_host.rows))));
        return found;
    }

    testing::AssertionResult gives(const operand& a, const image& expected) const
    {
        const operand y = new_y(a.matrix.rows);
        sprocket::check(multiply(a, y, &options));
        return y.dense().values.holds(expected);
    }

private:
    /// Products with these round, so that a different fusing of operations would show.
    static constexpr double alpha_ = 0.3F;
    static constexpr double beta_ = 0.7F;

    number_list old_y(std::int64_t rows) const { return generate::values(rows, type_, {}, 3); }

    static std::size_t bytes_for(const operand& a, sprocket_value_type type)
    {
        std::size_t bytes = 0;
        sprocket_algebra_options query{sizeof query, 0, nullptr, 0, &bytes, 0, nullptr};
        sprocket::check(sprocket_spmv_prepare(algebra_context(), SPROCKET_NO_TRANSPOSE, a, type, &query));
        return bytes;
    }

    sprocket_value_type type_;
    csr_matrix x_;
    operand device_x_;
    guarded workspace_;

public:
    sprocket_algebra_options options;
};

TEST(PreparedSpmv, GivesTheSameBitsInEveryLayout)
{
    constexpr auto wide = SPROCKET_INDEX64;
    const std::vector<std::pair<layout, sprocket_value_type>> cases = {
        {{SPROCKET_FLOAT32, 1}, SPROCKET_FLOAT32},
        {{SPROCKET_FLOAT32, 0, wide, wide}, SPROCKET_FLOAT32},
        {{SPROCKET_FLOAT64, 0, wide}, SPROCKET_FLOAT64},
        {{SPROCKET_FLOAT32, 1}, SPROCKET_FLOAT64},
        {{SPROCKET_COMPLEX64}, SPROCKET_COMPLEX64}};
    for (const auto& [form, type] : cases) {
        const csr_matrix host_a = drawn(24'000, form.type, hot(1200));
        const operand a(host_a, SPROCKET_CSR, form);
        products p(a, type);
        EXPECT_EQ(p.prepare(a), type == SPROCKET_COMPLEX64 ? preparation::starts : preparation::starts_and_table);
        EXPECT_TRUE(p.gives(a, p.plain(a, host_a))) << format_of(type).name;
    }
}

TEST(PreparedSpmv, TakesATableOnlyWhereItSparesMisses)
{
    const auto held_for = [](const column_draw& draw) {
        const operand a(drawn(24'000, SPROCKET_FLOAT32, draw), SPROCKET_CSR, {});
        return products(a, SPROCKET_FLOAT32).prepare(a);
    };
    EXPECT_EQ(held_for(hot(columns)), preparation::starts) << "no column is hot";
    EXPECT_EQ(held_for(hot(100)), preparation::starts) << "the cache keeps so few";
    EXPECT_EQ(held_for([](auto&, std::int64_t entry) { return entry % 1200; }), preparation::starts)
        << "neighbours share a line";
}

TEST(PreparedSpmv, OutlivesItsMatrixAndItsWorkspace)
{
    constexpr auto type = SPROCKET_FLOAT32;
    const operand earlier(drawn(24'000, type, hot(1200)), SPROCKET_CSR, {type, 1});
    const csr_matrix host_a = drawn(24'000, type, hot(900), 1234);
    const operand a(host_a, SPROCKET_CSR, {type, 1});
    products p(a, type);
    const image expected = p.plain(a, host_a);
    ASSERT_EQ(p.prepare(earlier), preparation::starts_and_table);
    for (const preparation held : {preparation::starts_and_table, preparation::starts}) {
        p.options.hints = static_cast<std::int64_t>(held);
        EXPECT_TRUE(p.gives(a, expected));
    }
    for (const int byte : {0x00, 0x7f, 0xff}) {
        p.options.hints = static_cast<std::int64_t>(preparation::starts_and_table);
        check_hip(hipMemsetAsync(p.options.workspace, byte, p.options.workspace_bytes, test_stream()));
        EXPECT_TRUE(p.gives(a, expected)) << "a workspace of bytes " << byte;
    }
}

TEST(PreparedSpmv, IsCapturedWithItsHintsAndMakesNoneUnderCapture)
{
    constexpr auto type = SPROCKET_FLOAT64;
    const csr_matrix host_a = drawn(24'000, type, hot(1200));
    const operand a(host_a, SPROCKET_CSR, {type});
    products p(a, type);
    const operand y = p.new_y(host_a.rows);
    ASSERT_EQ(p.prepare(a), preparation::starts_and_table);
    const captured graph([&] {
        sprocket::check(p.multiply(a, y, &p.options));
        sprocket::check(sprocket_spmv_prepare(algebra_context(), SPROCKET_NO_TRANSPOSE, a, type, &p.options));
    });
    EXPECT_EQ(p.options.hints, 0);
    const image before = y.dense().values.download();
    const image expected = p.plain(a, host_a);
    for (int turn = 0; turn < 2; ++turn) {
        check_hip(hipMemcpy(y.matrix.values, before.bytes.data(), before.bytes.size(), hipMemcpyHostToDevice));
        check_hip(hipDeviceSynchronize());
        graph.replay();
        EXPECT_TRUE(y.dense().values.holds(expected));
    }
}

TEST(PreparedSpmv, GivesOnlyALargeGraphATable)
{
    constexpr auto type = SPROCKET_FLOAT32;
    for (const std::int64_t rows : {24'000, has_gpu() ? 1'100'000 : 100}) {
        const csr_matrix host_a = drawn(rows, type, hot(rows / 20));
        const operand a(host_a, SPROCKET_CSR, {});
        products p(a, type);
        sprocket::check(sprocket_spmv_prepare(algebra_context(), SPROCKET_NO_TRANSPOSE, a, type, &p.options));
        EXPECT_EQ(static_cast<preparation>(p.options.hints),
                  rows > 1'000'000 ? preparation::starts_and_table : preparation::starts);
        EXPECT_TRUE(p.gives(a, p.plain(a, host_a)));
    }
}

TEST(PreparedSpmv, NeedsNoLargerWorkspaceForANarrowerType)
{
    const sprocket::detail::csr_view a{1 << 22, 1 << 22, 1 << 26, {}, {}, {}};
    std::size_t narrower = 0;
    for (const auto type : {SPROCKET_FLOAT32, SPROCKET_FLOAT64, SPROCKET_COMPLEX64, SPROCKET_COMPLEX128}) {
        EXPECT_LE(narrower, multiply_rows_bytes(a, type));
        narrower = multiply_rows_bytes(a, type);
    }
}

TEST(PreparedSpmv, RefusesEachBadArgument)
{
    constexpr auto type = SPROCKET_FLOAT64;
    constexpr auto plain = SPROCKET_NO_TRANSPOSE;
    const operand a(drawn(10, type, hot(2)), SPROCKET_CSR, {type});
    products p(a, type);
    const auto prepare = [&](sprocket_value_type as, sprocket_algebra_options options) {
        return sprocket_spmv_prepare(algebra_context(), plain, a, as, &options);
    };
    EXPECT_EQ(sprocket_spmv_prepare(nullptr, plain, a, type, &p.options), SPROCKET_INVALID_ARGUMENT);
    EXPECT_EQ(sprocket_spmv_prepare(algebra_context(), plain, nullptr, type, &p.options), SPROCKET_INVALID_ARGUMENT);
    EXPECT_EQ(sprocket_spmv_prepare(algebra_context(), plain, a, type, nullptr), SPROCKET_INVALID_ARGUMENT);
    EXPECT_EQ(prepare(SPROCKET_INT64, p.options), SPROCKET_NOT_SUPPORTED);
    EXPECT_EQ(prepare(SPROCKET_FLOAT32, p.options), SPROCKET_NOT_SUPPORTED);
    EXPECT_EQ(prepare(type, {sizeof p.options, 0, nullptr, 0, nullptr, 0, nullptr}), SPROCKET_INVALID_ARGUMENT);
    EXPECT_EQ(prepare(type, {sizeof p.options, 0, p.options.workspace, 1, nullptr, 0, nullptr}),
              SPROCKET_INVALID_ARGUMENT);

    const operand y = p.new_y(10);
    const image before = y.dense().values.download();
    for (const std::int64_t hints : {-1, 3}) {
        p.options.hints = hints;
        EXPECT_EQ(p.multiply(a, y, &p.options), SPROCKET_INVALID_ARGUMENT);
    }
    EXPECT_TRUE(y.dense().values.holds(before));
}

} // namespace
} // namespace clients::tests
