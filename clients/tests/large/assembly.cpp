// Enough entries of 4 bytes that the sorts save scratch: tiles wait in the result, and long rows take two turns.
#include "tests/large/arrays.hpp"

namespace clients::tests {
namespace {

using std::int64_t;

class LargeAssembly : public Large {
protected:
    static double value(int64_t position) { return static_cast<double>(position % 61 + 1); }

    /// `place` gives the row-major position of each entry, and names each twice.
    void expect_summed(const std::function<int64_t(int64_t)>& place) const
    {
        const auto array = [&](const formula& element) { return huge(SPROCKET_INT32, entries, entries, element); };
        const huge row_indices = array([&](int64_t i) -> int64_t { return place(i) / columns; });
        const huge column_indices = array([&](int64_t i) { return place(i) % columns; });
        const huge values = array([&](int64_t i) { return value(place(i)); });
        const auto ints = [](const huge& a) { return static_cast<const int*>(a.data()); };
        // As many empty rows follow, which keeps the mean length low enough for a sort of each row.
        const huge_matrix sum =
            converted(sprocket::coo(2 * rows, columns, entries, ints(row_indices), ints(column_indices), ints(values)),
                      sprocket::rule().assemble(SPROCKET_ASSEMBLE_SUM), form(SPROCKET_CSR, SPROCKET_INT32));
        ASSERT_EQ(sum.view.entries, entries / 2);
        EXPECT_TRUE(sum.offsets.follows([&](int64_t row) { return std::min(row, rows) * columns; }));
        EXPECT_TRUE(sum.values.follows([](int64_t i) { return 2 * value(i); }));
        EXPECT_EQ(sum.values.reduced(SPROCKET_PLUS), values.reduced(SPROCKET_PLUS));
        EXPECT_EQ(context.validate(sum.view).position, -1);
    }

    const int64_t rows = sized(4099, 9);
    const int64_t columns = 2500;
    const int64_t entries = 2 * rows * columns;
};

TEST_F(LargeAssembly, SumsEntriesThatComeByColumn)
{
    expect_summed([&](int64_t i) { return i % rows * columns + i / rows % columns; });
}

/// The tiles that wait at the start of the result then hold the very entries that belong there.
TEST_F(LargeAssembly, SumsEntriesThatComeInFallingOrder)
{
    expect_summed([&](int64_t i) { return (entries - 1 - i) / 2; });
}

} // namespace
} // namespace clients::tests
