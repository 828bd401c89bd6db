// With nothing stated, the algebra takes operands in any order and with duplicates, and survives damaged ones.
#include "reference/algebra.hpp"
#include "reference/rules.hpp"
#include "tests/support/captured.hpp"
#include "tests/support/disorder.hpp"

#include <cstring>
#include <deque>
#include <memory>

namespace clients::tests {
namespace {

using std::int64_t;

/// Its values are multiples of 1/4, so that every order of a sum gives the same bits.
constexpr sprocket_value_type real = SPROCKET_FLOAT64;

form shaped(sprocket_format format, int64_t rows, int64_t columns, dice& roll)
{
    form how = form(format, real).varied(static_cast<int>(roll.below(1 << 30)));
    how.rows = rows;
    how.columns = columns;
    how.gap = 0;
    return how;
}

/// A sparse operand in some disorder, and the canonical matrix that it stands for.
struct messy {
    form how;
    reference::stored_matrix stored;
    coo_matrix entries;
    csr_matrix summed;
    sprocket_defect defect = SPROCKET_NO_DEFECT;
    std::unique_ptr<device_matrix> arrays;

    messy(sprocket_format format, int64_t rows, int64_t columns, bool is_damaged, dice& roll)
        : how(shaped(format, rows, columns, roll)),
          stored(random_arrays(how, roll.size_up_to(rows * columns / 2 + 1),
                               static_cast<disorder>(roll.below(disorders)), generate::content::ties, roll)),
          entries(reference::entry_positions(stored, how))
    {
        entries.values = stored.values;
        summed = reference::assemble(entries, SPROCKET_ASSEMBLE_SUM, real);
        if (is_damaged) {
            // A vector of one row has no row indices to spoil.
            reference::stored_matrix along = stored;
            along.row_indices.resize(rows == 1 ? 0 : along.row_indices.size());
            defect = damage(along, how, roll);
            along.row_indices.resize(stored.row_indices.size());
            stored = along;
        }
        arrays = std::make_unique<device_matrix>(rows, columns, stored, how);
    }

    const sprocket_matrix* view() const { return &arrays->view; }
};

/// Makes a call in one of the ways that there are, with its scalars where that wants them.
class caller {
public:
    caller(dice& roll, sprocket_defect expected)
        : on_device_(roll.one_in(2)), by_graph_(on_device_ && roll.one_in(2)), lends_(roll.one_in(2)),
          has_pointer_(roll.one_in(2)), expected_(expected)
    {
    }

    void* scalar(const image& content)
    {
        return on_device_ ? device_.emplace_back(content).data() : host_.emplace_back(content).bytes.data();
    }

    image result(int which) const { return on_device_ ? device_[which].download() : host_[which]; }

    /// Returns whether there is a result to check.
    bool run(const std::function<sprocket_status(const sprocket_algebra_options*)>& call, bool waits_for_host = true)
    {
        std::size_t bytes = 0;
        sprocket_algebra_options options{sizeof options, on_device_ ? 1 : 0, nullptr, 0, &bytes, 0, nullptr};
        sprocket::check(call(&options));
        const guarded workspace(lends_ ? bytes : 0);
        const guarded defect(index_image({-1}));
        options = {sizeof options,
                   on_device_ ? 1 : 0,
                   workspace,
                   bytes,
                   nullptr,
                   0,
                   has_pointer_ ? static_cast<int*>(defect) : nullptr};
        sprocket_status status = SPROCKET_SUCCESS;
        if (by_graph_) {
            captured([&] { status = call(&options); }).replay();
        } else {
            status = call(&options);
        }

        const bool is_damaged = expected_ != SPROCKET_NO_DEFECT;
        const bool waits = !on_device_ && waits_for_host;
        EXPECT_EQ(status, is_damaged && waits ? SPROCKET_INVALID_MATRIX : SPROCKET_SUCCESS) << sprocket_last_error();
        if (has_pointer_ && !waits) {
            EXPECT_TRUE(defect.holds(index_image({expected_})));
        }
        const device_matrix sound({1, 1, {0}, {0}, {1}}, form(SPROCKET_COO));
        EXPECT_EQ(sprocket_validate(test_context().get(), &sound.view, SPROCKET_CANONICAL, nullptr),
                  is_damaged && !waits && !has_pointer_ ? SPROCKET_INVALID_MATRIX : SPROCKET_SUCCESS);
        return !is_damaged;
    }

private:
    bool on_device_;
    bool by_graph_;
    bool lends_;
    bool has_pointer_;
    sprocket_defect expected_;
    std::deque<image> host_;
    std::deque<guarded> device_;
};

/// Zeros compare equal whatever their sign.
number_list numbers_of(const image& content)
{
    number_list list(content.bytes.size() / sizeof(double));
    for (std::size_t i = 0; i < list.size(); ++i) {
        double value = 0;
        std::memcpy(&value, &content.bytes[i * sizeof value], sizeof value);
        list[i] = value;
    }
    return list;
}

/// test(roll, is_damaged)
void for_each_case(int batch, const std::function<void(dice&, bool)>& test)
{
    for_each_seed(batch, [&](std::uint64_t seed) {
        dice roll(seed);
        for (int turn = 0; turn < 6; ++turn) {
            SCOPED_TRACE(turn);
            test(roll, turn % 3 == 2);
        }
    });
}

TEST(AnyOrder, Spmv)
{
    for_each_case(0, [](dice& roll, bool is_damaged) {
        const messy a(roll.pick({SPROCKET_CSR, SPROCKET_CSC, SPROCKET_COO}), 1 + roll.size_up_to(200),
                      1 + roll.size_up_to(200), is_damaged, roll);
        const auto operation = roll.pick({SPROCKET_NO_TRANSPOSE, SPROCKET_TRANSPOSE});
        const coo_matrix operated = reference::operated(a.entries, operation);
        const number_list x = generate::values(operated.columns, real, generate::content::ties, 1);
        const guarded in(value_image(x, real));
        const guarded out(value_image(number_list(operated.rows), real));
        const auto x_view = sprocket::dense<double>(1, operated.columns, in);
        const auto y_view = sprocket::dense<double>(1, operated.rows, out);
        caller by(roll, a.defect);
        const void* const one = by.scalar(value_image({1}, real));
        const auto multiply = [&](const sprocket_algebra_options* options) {
            return sprocket_spmv(test_context().get(), operation, one, a.view(), &x_view, one, &y_view, options);
        };
        if (by.run(multiply, false)) {
            number_list expected;
            for (const reference::sum& row : reference::multiply(1, operated, x, 0, number_list(operated.rows))) {
                expected.push_back(row.value);
            }
            EXPECT_EQ(numbers_of(out.download()), expected);
        }
    });
}

TEST(AnyOrder, MinAndMaxSeeTheSumsOfDuplicates)
{
    for_each_case(1, [](dice& roll, bool is_damaged) {
        const bool is_vector = roll.one_in(4);
        const messy a(is_vector ? SPROCKET_COO : roll.pick({SPROCKET_CSR, SPROCKET_CSC, SPROCKET_COO}),
                      is_vector ? 1 : 1 + roll.size_up_to(100), 1 + roll.size_up_to(100), is_damaged, roll);
        const sprocket_monoid monoid = roll.pick({SPROCKET_MIN, SPROCKET_MAX});
        caller by(roll, a.defect);
        void* const result = by.scalar(value_image({-99}, real));
        if (by.run([&](auto* options) {
                return sprocket_reduce(test_context().get(), monoid, a.view(), result, options);
            })) {
            EXPECT_EQ(numbers_of(by.result(0))[0], reference::reduce(monoid, a.summed.values).value);
        }
    });
}

TEST(AnyOrder, ASumLooksAtTheOffsetsAlone)
{
    for_each_case(4, [](dice& roll, bool is_damaged) {
        const messy a(roll.pick({SPROCKET_CSR, SPROCKET_CSC}), 1 + roll.size_up_to(100), 1 + roll.size_up_to(100),
                      is_damaged, roll);
        caller by(roll, a.defect == SPROCKET_BAD_OFFSET ? a.defect : SPROCKET_NO_DEFECT);
        void* const result = by.scalar(value_image({-99}, real));
        if (by.run([&](auto* options) {
                return sprocket_reduce(test_context().get(), SPROCKET_PLUS, a.view(), result, options);
            })) {
            EXPECT_EQ(numbers_of(by.result(0))[0], reference::reduce(SPROCKET_PLUS, a.summed.values).value);
        }
    });
}

TEST(AnyOrder, DotProducts)
{
    for_each_case(2, [](dice& roll, bool is_damaged) {
        const int64_t length = 1 + roll.size_up_to(3000);
        const messy x(SPROCKET_COO, 1, length, is_damaged, roll);
        const messy y(SPROCKET_COO, 1, length, false, roll);
        const device_matrix dense(reference::to_coo(y.summed), form(SPROCKET_DENSE, real));
        const bool with_dense = roll.one_in(2);
        const bool swaps = roll.one_in(2);
        const auto semiring = static_cast<sprocket_semiring>(roll.below(SPROCKET_PLUS_PAIR + 1));
        caller by(roll, x.defect);
        void* const result = by.scalar(value_image({-99}, real));
        auto* const terms =
            roll.one_in(2) ? static_cast<int64_t*>(by.scalar(index_image({-1}, 0, SPROCKET_INDEX64))) : nullptr;
        const sprocket_matrix* const other = with_dense ? &dense.view : y.view();
        if (by.run([&](auto* options) {
                return sprocket_dot(test_context().get(), semiring, SPROCKET_NO_TRANSPOSE, swaps ? other : x.view(),
                                    swaps ? x.view() : other, result, terms, options);
            })) {
            const csr_matrix second = with_dense ? reference::all_elements(reference::to_dense(y.summed)) : y.summed;
            const reference::sum expected = reference::dot(semiring, x.summed, 0, second, 0);
            EXPECT_EQ(numbers_of(by.result(0))[0], expected.value);
            EXPECT_TRUE(terms == nullptr ||
                        same_bits(by.result(1), index_image({expected.terms}, 0, SPROCKET_INDEX64)));
        }
    });
}

TEST(AnyOrder, MaskedProduct)
{
    for_each_case(3, [](dice& roll, bool is_damaged) {
        const int64_t rows = 1 + roll.size_up_to(40);
        const int64_t columns = 1 + roll.size_up_to(40);
        const int64_t length = 1 + roll.size_up_to(100);
        const int64_t spoilt = is_damaged ? roll.below(3) : -1;
        const messy mask(SPROCKET_CSR, rows, columns, spoilt == 0, roll);
        const messy a(SPROCKET_CSR, rows, length, spoilt == 1, roll);
        const messy b(SPROCKET_CSR, columns, length, spoilt == 2, roll);
        const auto semiring = static_cast<sprocket_semiring>(roll.below(SPROCKET_PLUS_PAIR + 1));
        const auto kind = roll.pick({SPROCKET_STRUCTURAL_MASK, SPROCKET_VALUED_MASK});
        const auto expected =
            reference::masked_product(semiring, reference::to_csr(mask.entries), kind, a.summed, b.summed);
        const device_matrix c(rows, columns, form(SPROCKET_CSR, real), mask.stored.entries);
        caller by(roll, std::max({mask.defect, a.defect, b.defect}));
        auto* const entries = static_cast<int64_t*>(by.scalar(index_image({-1}, 0, SPROCKET_INDEX64)));
        if (!by.run([&](auto* options) {
                return sprocket_masked_product(test_context().get(), semiring, mask.view(), kind, a.view(), b.view(),
                                               &c.view, entries, options);
            })) {
            return;
        }
        ASSERT_TRUE(same_bits(by.result(0), index_image({expected.entries()}, 0, SPROCKET_INDEX64)));
        EXPECT_TRUE(c.array(0).holds(index_image(expected.offsets)));
        const number_list values = numbers_of(c.array(3).download());
        image indices = c.array(2).download();
        indices.bytes.resize(expected.entries() * sizeof(int));
        EXPECT_TRUE(same_bits(indices, index_image(expected.indices)));
        for (int64_t i = 0; i < expected.entries(); ++i) {
            ASSERT_EQ(values[i], expected.values[i].value) << i;
        }
    });
}

} // namespace
} // namespace clients::tests
