// Device memory from the caller.
#include "tests/support/conversions.hpp"

#include <map>
#include <numeric>

namespace clients::tests {
namespace {

using sprocket::rule;

/// Hands out guarded garbage, aligned no further than the header asks.
class native_allocator : public testing::Test {
protected:
    native_allocator() { context.set_allocator(&allocator); }
    void TearDown() override { EXPECT_TRUE(lent.empty()); }

    static void* allocate(void* user, std::size_t bytes, void* stream)
    {
        auto& self = *static_cast<native_allocator*>(user);
        EXPECT_EQ(stream, test_stream());
        EXPECT_NE(bytes, 0U);
        if (self.refuses) {
            return nullptr;
        }
        void* const memory = static_cast<char*>(self.blocks.emplace_back(bytes + self.shift).data()) + self.shift;
        self.lent[memory] = bytes;
        return memory;
    }

    static void release(void* user, void* memory, std::size_t bytes, void* stream)
    {
        auto& self = *static_cast<native_allocator*>(user);
        EXPECT_EQ(stream, test_stream());
        EXPECT_EQ(self.lent[memory], bytes);
        self.lent.erase(memory);
    }

    std::size_t bytes_lent() const
    {
        return std::accumulate(lent.begin(), lent.end(), std::size_t{0},
                               [](std::size_t sum, const auto& block) { return sum + block.second; });
    }

    std::vector<guarded> blocks;
    std::map<void*, std::size_t> lent;
    bool refuses = false;
    std::size_t shift = 16;
    sprocket_allocator allocator{sizeof allocator, allocate, release, this};
    const sprocket::context context{test_stream()};

    const coo_matrix a = sorted_matrix(generate::shape_named("sample"), SPROCKET_FLOAT32);
    const device_matrix source{a, form(SPROCKET_CSR)};
    const device_matrix target{a.rows, a.columns, form(SPROCKET_CSC), a.entries()};
};

TEST_F(native_allocator, serves_plans_and_calls_and_gets_everything_back)
{
    sprocket::plan plan(context, source.view, rule().allow_refresh(), target.view);
    EXPECT_TRUE(blocks.empty());
    plan.fill(target.view);
    EXPECT_TRUE(target.holds(a));
    EXPECT_EQ(lent.size(), 1U) << "the positions, since a refresh needs no workspace";
    plan.convert(target.view);
    const std::size_t held = lent.size();
    EXPECT_GT(held, 1U) << "a graph may use the workspace of a convert";
    plan.fill(target.view);
    EXPECT_EQ(lent.size(), held);

    EXPECT_EQ(context.validate(target.view).defect, SPROCKET_NO_DEFECT);
    EXPECT_GT(blocks.size(), 2U);
    EXPECT_EQ(lent.size(), held);
}

TEST_F(native_allocator, is_not_asked_by_a_plan_that_needs_no_workspace)
{
    const device_matrix entries(a.rows, a.columns, form(SPROCKET_COO), a.entries());
    sprocket_matrix stated = source.view;
    stated.known = SPROCKET_KNOWN_CANONICAL;
    sprocket::plan plan(context, stated, rule(), entries.view);
    plan.fill(entries.view);
    plan.convert(entries.view);
    EXPECT_TRUE(entries.holds(a));
    EXPECT_TRUE(blocks.empty());
}

TEST_F(native_allocator, serves_a_sort_only_once_the_source_is_found_out_of_order)
{
    const form coo(SPROCKET_COO);
    const device_matrix entries(a, coo);
    const device_matrix rows(a.rows, a.columns, form(SPROCKET_CSR), a.entries());
    sprocket::plan plan(context, entries.view, rule(), rows.view);
    plan.fill(rows.view);
    EXPECT_LT(bytes_lent(), 1024 + a.rows * sizeof(int)) << "the inspection may keep the offsets that it finds";
    entries.assign(reference::gather(a, generate::permutation(a.entries(), 1)));
    plan.fill(rows.view);
    EXPECT_TRUE(rows.holds(a));
    EXPECT_GT(bytes_lent(), a.entries() * sizeof(int));
    EXPECT_LE(bytes_lent(), plan.workspace_size());
}

TEST_F(native_allocator, serves_a_selection_by_its_size_and_not_the_sources)
{
    // Nine entries in ten lie in the first tenth of the columns.
    constexpr std::int64_t rows = 2000;
    constexpr std::int64_t columns = 1000;
    constexpr std::int64_t tenth = columns / 10;
    coo_matrix skewed{rows, columns};
    for (std::int64_t row = 0; row < rows; ++row) {
        for (std::int64_t k = 0; k < 50; ++k) {
            skewed.row_indices.push_back(row);
            skewed.column_indices.push_back(k < 45 ? 2 * k + row % 2 : (k - 44) * tenth + row % tenth);
            skewed.values.emplace_back(1 + (row + k) % 97);
        }
    }
    device_matrix whole(skewed, form(SPROCKET_CSR));
    whole.view.known = SPROCKET_KNOWN_CANONICAL;

    for (const std::int64_t first : {tenth, std::int64_t{0}}) {
        index_list chosen(tenth);
        std::iota(chosen.begin(), chosen.end(), first);
        coo_matrix expected{rows, tenth};
        for (std::int64_t i = 0; i < skewed.entries(); ++i) {
            if (const std::int64_t column = skewed.column_indices[i] - first; column >= 0 && column < tenth) {
                expected.row_indices.push_back(skewed.row_indices[i]);
                expected.column_indices.push_back(column);
                expected.values.push_back(skewed.values[i]);
            }
        }
        const guarded list(index_image(chosen));
        const device_matrix part(rows, tenth, form(SPROCKET_CSR), expected.entries());
        sprocket::plan plan(context, whole.view, rule().select<int>(nullptr, list), part.view);
        plan.fill(part.view);
        EXPECT_TRUE(part.holds(expected));
        EXPECT_LE(bytes_lent(), first == 0 ? plan.workspace_size() : plan.workspace_size() / 2);
    }
}

TEST_F(native_allocator, serves_a_selection_of_a_small_matrix_in_less_than_that_matrix_takes)
{
    constexpr std::int64_t side = 640;
    constexpr std::int64_t in_row = 16;
    coo_matrix even{side, side};
    for (std::int64_t i = 0; i < side * in_row; ++i) {
        even.row_indices.push_back(i / in_row);
        even.column_indices.push_back(i % in_row * (side / in_row) + i / in_row % (side / in_row));
        even.values.emplace_back(1);
    }
    const device_matrix whole(even, form(SPROCKET_CSR));
    index_list chosen(side / 10);
    std::iota(chosen.begin(), chosen.end(), 0);
    const guarded list(index_image(chosen));
    const device_matrix part(side, side / 10, form(SPROCKET_CSR), even.entries() / 10);
    sprocket::plan plan(context, whole.view, rule().select<int>(nullptr, list), part.view);
    EXPECT_EQ(plan.count(), even.entries() / 10);
    EXPECT_LT(bytes_lent(), even.entries() * (sizeof(int) + sizeof(float)));
}

TEST_F(native_allocator, gets_back_the_positions_that_a_refreshable_plan_outgrows)
{
    constexpr std::int64_t side = 16;
    coo_matrix nonzeros{side, side};
    const device_matrix dense(nonzeros, form(SPROCKET_DENSE));
    const device_matrix sparse(side, side, form(SPROCKET_CSR), side * side);
    sprocket::plan plan(context, dense.view, rule().allow_refresh(), sparse.view);
    for (std::int64_t i = 0; i < side * side; ++i) {
        nonzeros.row_indices.push_back(i / side);
        nonzeros.column_indices.push_back(i % side);
        nonzeros.values.emplace_back(1);
        dense.assign(nonzeros);
        plan.fill(sparse.view);
        ASSERT_LE(bytes_lent(), 1024 + (i + 1) * sizeof(int));
    }
    EXPECT_TRUE(sparse.holds(nonzeros));
}

TEST_F(native_allocator, gets_its_memory_back_after_it_was_replaced)
{
    sprocket::plan first(context, source.view, rule(), target.view);
    first.fill(target.view);
    const std::size_t taken = blocks.size();
    context.set_allocator(nullptr);
    sprocket::plan(context, source.view, rule(), target.view).fill(target.view);
    EXPECT_TRUE(target.holds(a));
    EXPECT_EQ(blocks.size(), taken);
    EXPECT_EQ(lent.size(), 1U);
}

TEST_F(native_allocator, may_refuse_and_is_asked_again)
{
    sprocket::plan plan(context, source.view, rule(), target.view);
    refuses = true;
    EXPECT_TRUE(fails(sprocket_fill(plan.get(), &target.view), SPROCKET_OUT_OF_MEMORY, "allocator refused"));
    refuses = false;
    shift = 8;
    EXPECT_TRUE(fails(sprocket_fill(plan.get(), &target.view), SPROCKET_INVALID_ARGUMENT, "not aligned"));
    shift = 16;
    plan.fill(target.view);
    EXPECT_TRUE(target.holds(a));
}

TEST_F(native_allocator, needs_its_size_and_both_functions)
{
    const auto set = [&](sprocket_allocator given) { return sprocket_context_set_allocator(context.get(), &given); };
    EXPECT_TRUE(fails(set({8, allocate, release, this}), SPROCKET_INVALID_ARGUMENT, "allocator.struct_size"));
    EXPECT_TRUE(fails(set({sizeof allocator, nullptr, release, this}), SPROCKET_INVALID_ARGUMENT, ".allocate"));
    EXPECT_TRUE(fails(set({sizeof allocator, allocate, nullptr, this}), SPROCKET_INVALID_ARGUMENT, ".release"));
    EXPECT_TRUE(fails(sprocket_context_set_allocator(nullptr, &allocator), SPROCKET_INVALID_ARGUMENT, "context"));
}

} // namespace
} // namespace clients::tests
