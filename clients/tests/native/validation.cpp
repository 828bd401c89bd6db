// sprocket_validate.
#include "tests/support/turns.hpp"

namespace clients::tests {
namespace {

using std::int64_t;

constexpr sprocket_value_type real = SPROCKET_FLOAT32;

TEST(native_validation, accepts_every_format)
{
    for (const char* const name : {"no_rows", "no_entries", "sample"}) {
        const coo_matrix content = sorted_matrix(generate::shape_named(name), real);
        for (const form& how : all_forms(real)) {
            const device_matrix a(content, how.varied(turn_of(static_cast<int>(content.rows), how)));
            const sprocket_finding found = test_context().validate(a.view);
            EXPECT_TRUE(found.defect == SPROCKET_NO_DEFECT && found.position == -1) << name << ' ' << how.name();
        }
    }
}

TEST(native_validation, names_the_first_defect)
{
    struct example {
        sprocket_format format;
        index_list leading; ///< offsets, or the rows of COO
        index_list indices;
        sprocket_defect defect;
        int64_t position;
    };
    // Three rows and four columns, in 2 x 2 blocks or slices of two rows.
    const example examples[] = {
        {SPROCKET_CSR, {1, 2, 2, 3}, {0, 1, 2}, SPROCKET_BAD_OFFSET, 0},
        {SPROCKET_CSR, {0, 2, 1, 3}, {0, 1, 2}, SPROCKET_BAD_OFFSET, 2},
        {SPROCKET_CSR, {0, 1 << 30, 2, 3}, {0, 1, 2}, SPROCKET_BAD_OFFSET, 1},
        {SPROCKET_CSR, {0, 1, 2, 2}, {0, 1, 2}, SPROCKET_BAD_OFFSET, 3},
        {SPROCKET_CSR, {0, 2, 2, 4}, {1, 0, 4, -1}, SPROCKET_BAD_INDEX, 2},
        {SPROCKET_CSR, {0, 2, 2, 5}, {3, 3, 0, 2, 1}, SPROCKET_UNSORTED, 4},
        {SPROCKET_CSR, {0, 1, 1, 4}, {1, 1, 2, 2}, SPROCKET_DUPLICATE, 3},
        {SPROCKET_CSC, {0, 1, 1, 1, 2}, {2, 3}, SPROCKET_BAD_INDEX, 1},
        {SPROCKET_COO, {0, 3}, {0, 0}, SPROCKET_BAD_INDEX, 1},
        {SPROCKET_COO, {0, 2, 1}, {3, 0, 1}, SPROCKET_UNSORTED, 2},
        {SPROCKET_COO, {0, 1, 1}, {2, 2, 2}, SPROCKET_DUPLICATE, 2},
        {SPROCKET_BSR, {0, 1, 2}, {1, 2}, SPROCKET_BAD_INDEX, 1},
        {SPROCKET_SLICED_ELL, {0, 3, 4}, {0, 0, 1, 1}, SPROCKET_BAD_OFFSET, 1},
        {SPROCKET_SLICED_ELL, {0, 4, 4}, {0, -1, 1, 1}, SPROCKET_BAD_INDEX, 3},
        {SPROCKET_SLICED_ELL, {0, 0, 2}, {0, 0}, SPROCKET_BAD_INDEX, 1},
        {SPROCKET_SLICED_ELL, {0, 4, 4}, {0, 3, 1, 2}, SPROCKET_UNSORTED, 3},
    };
    for (const example& each : examples) {
        SCOPED_TRACE(&each - examples);
        const guarded leading(index_image(each.leading));
        const guarded indices(index_image(each.indices));
        form a(each.format);
        a.rows = 3;
        a.columns = 4;
        a.entries = static_cast<int64_t>(each.indices.size());
        a.slice_height = a.block_height = 2;
        a.offsets = leading;
        a.row_indices = each.format == SPROCKET_COO ? leading : indices;
        a.column_indices = indices;
        for (const sprocket_form demanded : {SPROCKET_WELL_FORMED, SPROCKET_SORTED, SPROCKET_CANONICAL}) {
            const bool offends = each.defect <= SPROCKET_BAD_INDEX + static_cast<int>(demanded);
            const sprocket_finding found = test_context().validate(a, demanded);
            EXPECT_EQ(found.defect, offends ? each.defect : SPROCKET_NO_DEFECT);
            EXPECT_EQ(found.position, offends ? each.position : -1);
        }
        EXPECT_TRUE(fails(sprocket_validate(test_context().get(), &a, SPROCKET_CANONICAL, nullptr),
                          SPROCKET_INVALID_MATRIX, ' ' + std::to_string(each.position) + ' '));
    }
}

TEST(native_validation, finds_the_first_of_many_defects_across_tiles)
{
    coo_matrix a = sorted_matrix(generate::shape_named("many_tiles"), real);
    std::fill(a.column_indices.begin() + 12345, a.column_indices.end(), a.columns);
    for (const sprocket_format format : {SPROCKET_CSR, SPROCKET_COO}) {
        EXPECT_EQ(test_context().validate(device_matrix(a, form(format).varied(3)).view).position, 12345);
    }
}

} // namespace
} // namespace clients::tests
