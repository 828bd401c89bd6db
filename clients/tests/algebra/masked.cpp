// The masked product, by each of its kernels.
#include "api/sprocket/masked.hpp"
#include "api/sprocket/handles.hpp"
#include "common/generate.hpp"
#include "reference/convert.hpp"
#include "tests/support/captured.hpp"
#include "tests/support/operands.hpp"
#include "tests/support/sums.hpp"

#include <array>
#include <utility>

namespace clients::tests {
namespace {

using generate::content;
using sprocket::detail::dot_kernel;

constexpr std::array types = {SPROCKET_INT32, SPROCKET_INT64, SPROCKET_FLOAT32, SPROCKET_FLOAT64};
constexpr std::array semirings = {SPROCKET_PLUS_TIMES, SPROCKET_MIN_PLUS, SPROCKET_MAX_PLUS, SPROCKET_PLUS_PAIR};

struct masked_case {
    dot_kernel kernel;
    sprocket_semiring semiring;
    sprocket_value_type type;
    int turn; ///< chooses all other settings
    bool a_is_dense = false;
    bool b_is_dense = false;
};

/// Rows from empty to full, so that every pair of length classes meets.
generate::shape mixed_rows(std::int64_t rows, std::int64_t columns)
{
    return {"mixed", rows, columns, [=](std::int64_t row) {
                return std::min(std::array<std::int64_t, 11>{0, 1, 2, 5, 11, 13, 33, 49, 70, 140, 300}[row % 11],
                                columns);
            }};
}

/// The shapes are of the matrices whose rows are the vectors. CSC gets their transposes.
void check_product(const masked_case& c, const generate::shape& of_mask, const generate::shape& of_a,
                   const generate::shape& of_b)
{
    SCOPED_TRACE(testing::Message() << "kernel " << static_cast<int>(c.kernel) << ", semiring " << c.semiring << ", "
                                    << format_of(c.type).name << ", turn " << c.turn);
    const bool by_columns = c.turn / 2 % 2 == 1;
    const sprocket_format format = by_columns ? SPROCKET_CSC : SPROCKET_CSR;
    const sprocket_mask_kind kind = c.turn % 3 == 1 ? SPROCKET_VALUED_MASK : SPROCKET_STRUCTURAL_MASK;
    const auto form = [&](sprocket_value_type type, int salt) {
        const int pick = c.turn + salt;
        const bool wide = c.turn % 2 == 1;
        return layout{type,
                      pick / 3 % 2,
                      wide ? SPROCKET_INDEX64 : SPROCKET_INDEX32,
                      wide && pick % 3 != 0 ? SPROCKET_INDEX64 : SPROCKET_INDEX32,
                      pick % 2 == 0 ? SPROCKET_ROW_MAJOR : SPROCKET_COLUMN_MAJOR,
                      pick % 3,
                      pick % 5 == 0};
    };
    const content values = format_of(c.type).exponent_bits == 0 || c.turn % 5 < 2 ? content::ties : content::uniform;
    const auto vectors = [&](const generate::shape& shape, bool is_dense, int seed) {
        const csr_matrix m = generate::sparse(shape, c.type, generate::columns::sorted, values, seed);
        return is_dense ? reference::all_elements(reference::to_dense(m)) : m;
    };
    const auto stored = [&](const csr_matrix& m, bool is_dense, int salt) {
        const bool bare = c.semiring == SPROCKET_PLUS_PAIR && !is_dense && salt == 1;
        return operand(by_columns ? reference::transpose(m) : m, is_dense ? SPROCKET_DENSE : format,
                       form(bare ? SPROCKET_PATTERN : c.type, salt));
    };
    const sprocket_value_type mask_type =
        std::array{SPROCKET_FLOAT64, SPROCKET_BOOL, SPROCKET_INT32, SPROCKET_FLOAT16}[c.turn % 4];
    const csr_matrix mask = generate::sparse(of_mask, mask_type, generate::columns::shuffled, content::ties, 3);
    const csr_matrix a = vectors(of_a, c.a_is_dense, 1);
    const csr_matrix b = vectors(of_b, c.b_is_dense, 2);
    const host_csr<reference::sum> expected =
        by_columns ? reference::masked_product(c.semiring, reference::transpose(mask), kind, b, a)
                   : reference::masked_product(c.semiring, mask, kind, a, b);
    const csr_matrix pattern{expected.rows, expected.columns, expected.offsets, expected.indices,
                             number_list(expected.entries())};

    const operand device_mask(mask, format, form(mask_type, 0));
    const operand device_a = stored(a, c.a_is_dense, 1);
    const operand device_b = stored(b, c.b_is_dense, 2);
    const layout c_form = form(c.type, 4);
    const operand device_c(by_columns ? reference::transpose(pattern) : pattern, format, c_form, role::output);
    std::int64_t entries = -1;
    std::size_t bytes = 0;
    const auto multiply = [&](const sprocket_algebra_options& options) {
        sprocket::detail::masked_product_by(c.kernel, algebra_context(), c.semiring, device_mask, kind, device_a,
                                            device_b, device_c, &entries, &options);
    };
    multiply({sizeof(sprocket_algebra_options), 0, nullptr, 0, &bytes, 0, nullptr});
    const guarded workspace(bytes);
    multiply({sizeof(sprocket_algebra_options), 0, workspace.data(), bytes, nullptr, 0, nullptr});

    const guarded_csr& found = device_c.compressed();
    ASSERT_EQ(entries, expected.entries());
    ASSERT_TRUE(found.offsets.holds(index_image(expected.offsets, c_form.base, c_form.offset_type)));
    ASSERT_TRUE(found.indices.holds(index_image(expected.indices, c_form.base, c_form.index_type)));
    EXPECT_TRUE(within_rounding(found.values.download(), expected.values, values == content::ties));
}

class MaskedKernel : public testing::TestWithParam<dot_kernel> {};

TEST_P(MaskedKernel, TakesEverySemiringAndType)
{
    const dot_kernel kernel = GetParam();
    int turn = 0;
    for (const sprocket_value_type type : types) {
        for (const sprocket_semiring semiring : semirings) {
            masked_case c{kernel, semiring, type, turn++};
            c.a_is_dense = kernel == dot_kernel::dense_dense || (kernel == dot_kernel::sparse_dense && turn % 3 == 0);
            c.b_is_dense = kernel == dot_kernel::dense_dense || (kernel == dot_kernel::sparse_dense && !c.a_is_dense);
            const std::int64_t length =
                kernel == dot_kernel::dense_dense ? std::array{1, 9, 50, 131, 8}[turn % 5] : 331;
            check_product(c, generate::ragged("mask", 23, 22, 12), mixed_rows(23, length), mixed_rows(22, length));
        }
        ++turn;
    }
}

INSTANTIATE_TEST_SUITE_P(Forced, MaskedKernel,
                         testing::Values(dot_kernel::automatic, dot_kernel::dense_dense, dot_kernel::sparse_dense,
                                         dot_kernel::short_short, dot_kernel::short_long, dot_kernel::long_long));

TEST(MaskedShapes, MasksOfManyTiles)
{
    int turn = 0;
    for (const char* name : {"no_entries", "one_column", "rows_8193", "rows_up_to_128", "many_empty_rows"}) {
        const generate::shape& mask = generate::shape_named(name);
        check_product({dot_kernel::automatic, semirings[turn % 4], types[turn % 4], turn}, mask,
                      generate::ragged("a", mask.rows, 200, 5), mixed_rows(mask.columns, 200));
        ++turn;
    }
}

TEST(MaskedShapes, VeryLongVectors)
{
    const generate::shape& vectors = generate::shape_named("rows_above_4096");
    const generate::shape all{"all", vectors.rows, vectors.rows, [&](std::int64_t) { return vectors.rows; }};
    for (const dot_kernel kernel : {dot_kernel::automatic, dot_kernel::short_long, dot_kernel::long_long}) {
        check_product({kernel, SPROCKET_PLUS_TIMES, SPROCKET_INT64, 0}, all, vectors, vectors);
    }
}

TEST(MaskedShapes, OperandsWithoutEntries)
{
    for (const bool is_dense : {false, true}) {
        check_product({dot_kernel::automatic, SPROCKET_MIN_PLUS, SPROCKET_FLOAT32, 3, is_dense, is_dense},
                      generate::ragged("mask", 5, 6, 3), mixed_rows(5, 0), mixed_rows(6, 0));
    }
}

TEST(MaskedShapes, MillionsOfEntries)
{
    if (!has_gpu()) {
        GTEST_SKIP() << "too large for the host back end";
    }
    check_product({dot_kernel::automatic, SPROCKET_PLUS_TIMES, SPROCKET_FLOAT32, 0},
                  generate::ragged("mask", 40'003, 30'011, 50), mixed_rows(40'003, 2000), mixed_rows(30'011, 2000));
}

/// Rows 0 and 1 cancel, rows 0 and 2 share no index, and every sum of two entries of row 2 is negative.
class Masked : public testing::Test {
protected:
    sprocket_status multiply(sprocket_semiring semiring, const sprocket_algebra_options* options = nullptr)
    {
        return sprocket_masked_product(algebra_context(), semiring, mask, kind, a, b, c, total, options);
    }

    const csr_matrix vectors{3, 4, {0, 2, 4, 6}, {0, 1, 0, 1, 2, 3}, {1, 1, 2, -2, -3, -4}};
    const csr_matrix wanted{3, 3, {0, 2, 2, 3}, {1, 2, 2}, {1, 1, 1}};
    operand a{vectors, SPROCKET_CSR, {}};
    operand b{vectors, SPROCKET_CSR, {}};
    operand mask{wanted, SPROCKET_CSR, {SPROCKET_PATTERN}};
    operand c{wanted, SPROCKET_CSR, {}, role::output};
    sprocket_mask_kind kind = SPROCKET_STRUCTURAL_MASK;
    std::int64_t entries = -1;
    std::int64_t* total = &entries;
};

TEST_F(Masked, KeepsAZeroAndDropsNoResult)
{
    sprocket::check(multiply(SPROCKET_PLUS_TIMES));
    const csr_matrix found = download(c.compressed(), entries);
    EXPECT_EQ(found.offsets, (index_list{0, 1, 1, 2}));
    EXPECT_EQ(found.indices, (index_list{1, 2}));
    EXPECT_EQ(found.values, (number_list{0, 25}));
}

TEST_F(Masked, StopsAtTheCapacity)
{
    c.matrix.entries = 1;
    EXPECT_EQ(multiply(SPROCKET_PLUS_PAIR), SPROCKET_OVERFLOW);
    EXPECT_EQ(entries, 2);
    image one_value = blank(value_image({0, 0, 0}, SPROCKET_FLOAT32));
    std::copy_n(value_image({2}, SPROCKET_FLOAT32).bytes.begin(), sizeof(float), one_value.bytes.begin());
    EXPECT_TRUE(c.compressed().values.holds(one_value));
    EXPECT_TRUE(c.compressed().offsets.holds(index_image({0, 1, 1, 1})));
}

TEST_F(Masked, IsCapturedOnlyWithItsCountOnTheDevice)
{
    const guarded count(blank(value_image({0}, SPROCKET_INT64)));
    const sprocket_algebra_options on_device{sizeof on_device, 1, nullptr, 0, nullptr, 0, nullptr};
    const captured graph([&] {
        EXPECT_EQ(multiply(SPROCKET_MAX_PLUS), SPROCKET_NOT_SUPPORTED);
        total = count;
        sprocket::check(multiply(SPROCKET_MAX_PLUS, &on_device));
    });
    EXPECT_TRUE(count.is_blank());
    graph.replay();
    EXPECT_TRUE(count.holds(value_image({2}, SPROCKET_INT64)));
    EXPECT_EQ(download(c.compressed(), 2).values, (number_list{3, -6}));
}

TEST_F(Masked, RefusesEachBadArgument)
{
    const auto refuses = [&](auto& field, auto wrong, sprocket_status status, const char* words) {
        const auto right = std::exchange(field, wrong);
        EXPECT_EQ(multiply(SPROCKET_PLUS_TIMES), status) << words;
        EXPECT_NE(std::string(sprocket_last_error()).find(words), std::string::npos) << sprocket_last_error();
        field = right;
    };
    refuses(kind, SPROCKET_VALUED_MASK, SPROCKET_NOT_SUPPORTED, "mask has no values");
    refuses(mask.matrix.format, SPROCKET_SLICED_ELL, SPROCKET_NOT_SUPPORTED, "mask.format");
    refuses(a.matrix.format, SPROCKET_SLICED_ELL, SPROCKET_NOT_SUPPORTED, "a.format");
    refuses(c.matrix.format, SPROCKET_DENSE, SPROCKET_NOT_SUPPORTED, "c.format");
    refuses(b.matrix.value_type, SPROCKET_INT32, SPROCKET_NOT_SUPPORTED, "b.value_type");
    refuses(c.matrix.value_type, SPROCKET_COMPLEX64, SPROCKET_NOT_SUPPORTED, "c.value_type");
    refuses(a.matrix.rows, 2, SPROCKET_INVALID_ARGUMENT, "shape");
    refuses(b.matrix.columns, 5, SPROCKET_INVALID_ARGUMENT, "shape");
    refuses(c.matrix.rows, 2, SPROCKET_INVALID_ARGUMENT, "c.rows");
    refuses(a.matrix.values, nullptr, SPROCKET_INVALID_ARGUMENT, "a.values");
    refuses(c.matrix.offsets, nullptr, SPROCKET_INVALID_ARGUMENT, "c.offsets");
    const sprocket_algebra_options too_small{sizeof too_small, 0, a.matrix.values, 4, nullptr, 0, nullptr};
    EXPECT_EQ(multiply(SPROCKET_PLUS_TIMES, &too_small), SPROCKET_INVALID_ARGUMENT);
    const sprocket_algebra_options unsized{};
    EXPECT_EQ(multiply(SPROCKET_PLUS_TIMES, &unsized), SPROCKET_INVALID_ARGUMENT);
    if (algebra_context()->runs_kernels()) {
        EXPECT_THROW(sprocket::detail::masked_product_by(dot_kernel::dense_dense, algebra_context(),
                                                         SPROCKET_PLUS_TIMES, mask, kind, a, b, c, total, nullptr),
                     std::runtime_error);
    }
    EXPECT_TRUE(c.compressed().offsets.is_blank());
    EXPECT_EQ(entries, -1);
}

} // namespace
} // namespace clients::tests
