// What the block conversions offer beyond the drop-in: every word size, 64-bit indices and capacities.
#include "backends/gpu/formats/block.hpp"

#include "common/generate.hpp"
#include "reference/block.hpp"
#include "tests/support/matrices.hpp"

#include <algorithm>
#include <array>

namespace clients::tests {
namespace {

namespace detail = sprocket::detail;

detail::csr_view view_of(const guarded_csr& a, const csr_matrix& like)
{
    return {like.rows,
            like.columns,
            like.entries(),
            {a.offsets.data(), a.form.offset_type == SPROCKET_INDEX64, a.form.base},
            {a.indices.data(), a.form.index_type == SPROCKET_INDEX64, a.form.base},
            {a.values.data(), a.form.type}};
}

/// The first `capacity` entries, each of `values_each` values.
csr_matrix cut_short(csr_matrix a, std::int64_t capacity, std::int64_t values_each)
{
    for (std::int64_t& offset : a.offsets) {
        offset = std::min(offset, capacity);
    }
    a.indices.resize(a.entries());
    a.values.resize(a.entries() * values_each);
    return a;
}

/// Both targets get `percent` of the room that they need.
void expect_round_trip(const csr_matrix& a, reference::block_shape shape, const layout& from, const layout& to,
                       int percent)
{
    detail::context ctx;
    ctx.set_stream(test_stream());
    const detail::block_shape device_shape{shape.rows, shape.columns, shape.column_major};
    const guarded total(index_image({-1}, 0, SPROCKET_INDEX64));
    const detail::index_array total_array(total.data(), true, 0);

    const reference::block_matrix blocks = reference::to_blocks(a, shape);
    const csr_matrix kept_blocks = cut_short(blocks.blocks, blocks.blocks.entries() * percent / 100, shape.cells());
    const guarded_csr input(a, from);
    const guarded_csr b(kept_blocks, to, role::output);
    const detail::csr_view source = view_of(input, a).counted_on_device();
    const detail::bsr_view target{view_of(b, kept_blocks), device_shape};
    const guarded buffer(detail::to_blocks_bytes(source, device_shape));
    detail::count_blocks(ctx, source, target, total_array, buffer);
    detail::fill_blocks(ctx, source, target, nullptr);
    EXPECT_TRUE(total.holds(index_image({blocks.blocks.entries()}, 0, SPROCKET_INDEX64)));
    EXPECT_TRUE(b.holds(kept_blocks));

    const csr_matrix cells = reference::expand(blocks);
    const csr_matrix kept_cells = cut_short(cells, cells.entries() * percent / 100, 1);
    const guarded_csr whole(blocks.blocks, to);
    const guarded_csr c(kept_cells, from, role::output);
    detail::expand_blocks(ctx, {view_of(whole, blocks.blocks).counted_on_device(), device_shape},
                          view_of(c, kept_cells), total_array);
    EXPECT_TRUE(total.holds(index_image({cells.entries()}, 0, SPROCKET_INDEX64)));
    EXPECT_TRUE(c.holds(kept_cells));
}

TEST(BlockConversions, TakeEveryWordAndIndexWidthAndStopAtTheCapacity)
{
    int turn = 0;
    for (const sprocket_value_type type :
         {SPROCKET_PATTERN, SPROCKET_INT8, SPROCKET_FLOAT16, SPROCKET_FLOAT32, SPROCKET_INT64, SPROCKET_COMPLEX128}) {
        const layout narrow{type, 1};
        const layout mixed{type, 0, SPROCKET_INDEX64, SPROCKET_INDEX32};
        const layout wide{type, 1, SPROCKET_INDEX64, SPROCKET_INDEX64};
        for (const auto& [from, to] : {std::pair{narrow, narrow}, {wide, narrow}, {mixed, wide}}) {
            for (const char* const name : {"sample", "full", "one_row"}) {
                const int percent = std::array{100, 63, 0, 99, 31}[turn % 5];
                SCOPED_TRACE(testing::Message() << format_of(type).name << ", " << name << ", turn " << turn);
                expect_round_trip(generate::sparse(generate::shape_named(name), type), {1 + turn % 4, 5, turn % 2 == 0},
                                  from, to, percent);
                ++turn;
            }
        }
    }
}

TEST(BlockConversions, DoNotTakeARowThatWasCutShortForAFullOne)
{
    // Two entries, as many as the one block that fits has cells.
    expect_round_trip({1, 4, {0, 2}, {1, 2}, {5, 6}}, {1, 2}, {}, {}, 50);
}

TEST(BlockConversions, KeepColumnsBeyond32Bits)
{
    const layout wide{SPROCKET_FLOAT64, 0, SPROCKET_INDEX64, SPROCKET_INDEX64};
    const csr_matrix a{2, 30'000'000'000, {0, 2, 3}, {7, 29'999'999'999, 3'000'000'001}, {1, 2, 3}};
    expect_round_trip(a, {2, 3}, wide, wide, 100);
}

} // namespace
} // namespace clients::tests
