// SPROCKET_CHECK=1: no call follows an index that it has not validated.
#include "tests/robustness/trial.hpp"
#include "tests/support/captured.hpp"

#include <algorithm>
#include <cstdlib>

namespace clients::tests {
namespace {

using sprocket::rule;
using std::int64_t;

/// The variable is read when a handle or context is made.
session session_with_checks(bool wanted)
{
    const char* const found = std::getenv("SPROCKET_CHECK");
    const std::string before = found != nullptr ? found : "";
    setenv("SPROCKET_CHECK", wanted ? "1" : "0", 1);
    session made;
    setenv("SPROCKET_CHECK", before.c_str(), 1);
    return made;
}

std::string sentence(const std::string& array, int64_t position, int64_t value)
{
    return array + " at position " + std::to_string(position) + " is " + std::to_string(value) + ", ";
}

void expect_refusals(const call& each, const input& indices)
{
    const image original = indices.array->download();
    const int width = format_of(original.type).bytes();
    const auto middle = static_cast<int64_t>(original.bytes.size() / width / 2);
    for (const int64_t position : {middle - 1, middle}) {
        const int64_t value = position == middle && indices.end != 0 ? indices.end : -2;
        const image element = index_image({value}, 0, width == 8 ? SPROCKET_INDEX64 : SPROCKET_INDEX32);
        image spoilt = original;
        std::copy(element.bytes.begin(), element.bytes.end(), spoilt.bytes.begin() + position * width);
        upload(*indices.array, spoilt);
        EXPECT_TRUE(fails(each.run(), SPROCKET_INVALID_MATRIX, sentence(indices.name, position, value)))
            << each.name << " with a bad " << indices.name;
    }
    upload(*indices.array, original);
}

using Checking = EachFamily;

TEST_P(Checking, RefusesABadElementOfEachIndexArrayByName)
{
    const session with = session_with_checks(true);
    for (const int turn : {0, 3, 5}) {
        settings given = settings::varied(SPROCKET_FLOAT32, turn);
        given.perform = [](const call& each) {
            const snapshot before(each);
            for (const input& one : each.reads) {
                if (!one.name.empty()) {
                    expect_refusals(each, one);
                }
            }
            before.expect_unchanged(true);
            each.succeed();
        };
        GetParam().run(with, tiny_matrix(), given);
    }
}

INSTANTIATE_FOR_EACH_FAMILY(Checking);

class CheckedCalls : public testing::Test {
protected:
    sprocket_status count(const coo_matrix& a, sprocket_format from, sprocket_known known) const
    {
        device_matrix source(a, form(from));
        source.view.known = known;
        const device_matrix target(a.rows, a.columns, form(SPROCKET_BSR), 0);
        int64_t entries = 0;
        return sprocket_count(sprocket::plan(with.context, source.view, rule(), target.view).get(), &entries);
    }

    static testing::AssertionResult refuses(hipsparseStatus_t status, const std::string& words)
    {
        return fails(status == invalid ? SPROCKET_INVALID_MATRIX : SPROCKET_SUCCESS, SPROCKET_INVALID_MATRIX, words);
    }

    const session with = session_with_checks(true);
    const owned descriptor = matrix_descriptor();
    const coo_matrix falling_rows{3, 4, {0, 2, 1}, {0, 1, 2}, {1, 2, 3}};
    const coo_matrix falling_columns{3, 4, {0, 0, 1}, {3, 1, 2}, {1, 2, 3}};
    const coo_matrix duplicates{3, 4, {0, 1, 1}, {3, 2, 2}, {1, 2, 3}};
};

TEST_F(CheckedCalls, APlanDemandsJustWhatTheCallerStates)
{
    constexpr sprocket_status refused = SPROCKET_INVALID_MATRIX;
    EXPECT_TRUE(fails(count(falling_rows, SPROCKET_COO, SPROCKET_KNOWN_SORTED), refused,
                      "source.row_indices at position 2 is 1, out of order"));
    EXPECT_TRUE(fails(count(falling_columns, SPROCKET_COO, SPROCKET_KNOWN_CANONICAL), refused,
                      "source.column_indices at position 1 is 1, out of order"));
    EXPECT_TRUE(fails(count(duplicates, SPROCKET_CSR, SPROCKET_KNOWN_CANONICAL), refused,
                      "source.column_indices at position 2 is 2, a duplicate"));
    EXPECT_EQ(count(falling_rows, SPROCKET_COO, SPROCKET_KNOWN_NOTHING), SPROCKET_SUCCESS);
    EXPECT_EQ(count(falling_rows, SPROCKET_COO, SPROCKET_KNOWN_WELL_FORMED), SPROCKET_SUCCESS);
    EXPECT_EQ(count(duplicates, SPROCKET_CSR, SPROCKET_KNOWN_SORTED), SPROCKET_SUCCESS);
}

TEST_F(CheckedCalls, SoDoesTheAlgebraAndTheTypedRoutinesWhatTheyNeed)
{
    const guarded_coo coo(falling_rows, {});
    const guarded_csr csr(reference::to_csr(duplicates), {});
    const guarded offsets = blank_indices(4);
    EXPECT_TRUE(refuses(ROUTINE(Xcoo2csr)({with.handle, coo.rows, 3, 3, offsets, 0}),
                        "cooRowInd at position 2 is 1, out of order"));
    EXPECT_TRUE(refuses(ROUTINE(Xcsr2coo)({with.handle, csr.offsets, 4, 3, offsets, 0}),
                        "csrRowPtr at position 3 is 3, out of place"));
    EXPECT_TRUE(offsets.is_blank());

    device_matrix sparse({1, 4, {0, 0}, {2, 1}, {1, 2}}, form(SPROCKET_COO));
    const device_matrix dense({1, 4, {0}, {2}, {5}}, form(SPROCKET_DENSE));
    float result = 0;
    const auto dot = [&](const device_matrix& y) {
        return sprocket_dot(with.context.get(), SPROCKET_PLUS_TIMES, SPROCKET_NO_TRANSPOSE, &sparse.view, &y.view,
                            &result, nullptr, nullptr);
    };
    EXPECT_EQ(dot(dense), SPROCKET_SUCCESS);
    EXPECT_EQ(result, 5);
    sparse.view.known = SPROCKET_KNOWN_SORTED;
    EXPECT_TRUE(fails(dot(dense), SPROCKET_INVALID_MATRIX, "x.column_indices at position 1 is 1, out of order"));
}

TEST_F(CheckedCalls, ALastOffsetBelowTheBaseIsNamed)
{
    const guarded offsets(index_image({0, 1, 2, -7}));
    const guarded_csr a(reference::to_csr(duplicates), {});
    const guarded_dense to(reference::to_dense(reference::to_csr(duplicates)), {}, role::output);
    EXPECT_TRUE(
        refuses(ROUTINE(Scsr2dense)({with.handle, 3, 4, descriptor, a.values, offsets, a.indices, to.values, 3}),
                sentence("csrRowPtr", 3, -7)));
    EXPECT_TRUE(to.values.is_blank());
}

TEST_F(CheckedCalls, AHybMatrixInTheWrongBaseIsRefused)
{
    const guarded_csr a(reference::to_csr(falling_columns), {});
    const guarded_csr back(reference::to_csr({3, 4, {0, 0, 0, 0, 0, 0}, index_list(6), number_list(6)}), {},
                           role::output);
    const guarded x(value_image(number_list(4), SPROCKET_FLOAT32));
    const owned hyb = make(ROUTINE(CreateHybMat), {}, ROUTINE(DestroyHybMat));
    const owned one_based = matrix_descriptor(1);
    const float one = 1;
    const auto build = [&](const guarded& indices, int width) {
        ROUTINE(Scsr2hyb).run(
            {with.handle, 3, 4, descriptor, a.values, a.offsets, indices, hyb, width, HIPSPARSE_HYB_PARTITION_USER});
    };
    build(a.indices, 1);
    EXPECT_TRUE(refuses(ROUTINE(Shyb2csr)({with.handle, one_based, hyb, back.values, back.offsets, back.indices}),
                        sentence("hybA.coo_rows", 0, 0) + "outside the range 1 to 3"));
    build(guarded(index_image({3, 1, 0})), 2);
    EXPECT_TRUE(refuses(ROUTINE(Shybmv)({with.handle, 0, &one, one_based, hyb, x, &one, back.values}),
                        sentence("hybA.ell_columns", 1, 0) + "outside the range 1 to 4"));
}

TEST_F(CheckedCalls, NothingIsCheckedUnderCaptureOrWhenTheVariableIsNotOne)
{
    // A false statement that is harmless to act on.
    device_matrix x({1, 4, {0, 0}, {2, 2}, {1, 2}}, form(SPROCKET_COO));
    x.view.known = SPROCKET_KNOWN_CANONICAL;
    const device_matrix y({1, 4, {0}, {1}, {5}}, form(SPROCKET_COO));
    const guarded result(blank(value_image({0}, SPROCKET_FLOAT32)));
    const sprocket_algebra_options options{sizeof options, 1, nullptr, 0, nullptr, 0, nullptr};
    const auto dot = [&](const session& by) {
        return sprocket_dot(by.context.get(), SPROCKET_PLUS_TIMES, SPROCKET_NO_TRANSPOSE, &x.view, &y.view, result,
                            nullptr, &options);
    };
    EXPECT_EQ(dot(with), SPROCKET_INVALID_MATRIX);
    const captured graph([&] { EXPECT_EQ(dot(with), SPROCKET_SUCCESS); });
    graph.replay();
    EXPECT_TRUE(result.holds(value_image({0}, SPROCKET_FLOAT32)));
    EXPECT_EQ(dot(session_with_checks(false)), SPROCKET_SUCCESS);
}

} // namespace
} // namespace clients::tests
