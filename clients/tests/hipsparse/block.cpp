// CSR to and from BSR and GEBSR, and GEBSR to GEBSC and to other block shapes.
#include "common/device.hpp"
#include "reference/rules.hpp"
#include "tests/hipsparse/block_calls.hpp"
#include "tests/hipsparse/fixtures.hpp"

namespace clients::tests {
namespace {

using namespace blocks;

csr_matrix ragged(std::int64_t rows, std::int64_t columns, std::int64_t mean,
                  sprocket_value_type type = SPROCKET_FLOAT32)
{
    return generate::sparse(generate::ragged("ragged", rows, columns, mean), type);
}

/// The entries of `pattern` as blocks in which no value is zero.
block_matrix full_blocks(csr_matrix pattern, block_shape shape, sprocket_value_type type = SPROCKET_FLOAT32)
{
    pattern.values = generate::values(pattern.entries() * shape.cells(), type, generate::content::uniform, 7);
    return {std::move(pattern), shape};
}

/// Blocks are small here, since nearly each entry makes one.
block_shape small_shape(int turn)
{
    const std::array<block_shape, 7> shapes = {{{2, 2}, {3, 1}, {1, 1}, {3, 3}, {1, 4}, {2, 3}, {5, 2}}};
    block_shape shape = shapes[turn % shapes.size()];
    shape.column_major = turn % 5 < 2;
    return shape;
}

TEST_P(Sparse, BlocksRoundTrip)
{
    conversions{handle, form, mode}.round_trip(sparse(), small_shape(GetParam().turn));
}

TEST_P(Pattern, BlocksChangeShape)
{
    const int turn = GetParam().turn;
    const block_shape old_shape{1 + turn % 2, 1 + turn / 2 % 2, turn % 3 == 0};
    conversions{handle, form, mode}.regroup(full_blocks(sparse(), old_shape), small_shape(turn));
}

class Blocks : public WithHandle {
protected:
    /// 1 2 . . 3
    /// . 4 . . .
    /// . . 0 5 .
    const csr_matrix small{3, 5, {0, 3, 4, 6}, {0, 1, 4, 1, 2, 3}, {1, 2, 3, 4, 0, 5}};
    const block_matrix square{{2, 3, {0, 2, 3}, {0, 2, 1}, {1, 2, 0, 4, 3, 0, 0, 0, 0, 5, 0, 0}}, {2, 2}};
    const block_matrix flat{
        {2, 2, {0, 2, 4}, {0, 1, 0, 1}, {1, 0, 2, 4, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 5, 0, 0, 0, 0, 0}},
        {2, 3, true}};
    const csr_matrix square_cells{
        4, 6, {0, 4, 8, 10, 12}, {0, 1, 4, 5, 0, 1, 4, 5, 2, 3, 2, 3}, {1, 2, 3, 0, 0, 4, 0, 0, 0, 5, 0, 0}};
    const csr_matrix square_columns{3, 2, {0, 1, 2, 3}, {0, 1, 0}, {1, 2, 0, 4, 0, 5, 0, 0, 3, 0, 0, 0}};
    const block_matrix square_as_tall{
        {1, 6, {0, 6}, {0, 1, 2, 3, 4, 5}, {1, 0, 0, 0, 2, 4, 0, 0, 0, 0, 0, 0, 0, 0, 5, 0, 3, 0, 0, 0, 0, 0, 0, 0}},
        {4, 1}};
};

void expect_equal(const csr_matrix& actual, const csr_matrix& expected)
{
    EXPECT_EQ(std::pair(actual.rows, actual.columns), std::pair(expected.rows, expected.columns));
    EXPECT_EQ(actual.offsets, expected.offsets);
    EXPECT_EQ(actual.indices, expected.indices);
    EXPECT_EQ(actual.values, expected.values);
}

TEST_F(Blocks, ReferencesMatchLiteralCases)
{
    expect_equal(reference::to_blocks(small, square.shape).blocks, square.blocks);
    expect_equal(reference::to_blocks(small, flat.shape).blocks, flat.blocks);
    expect_equal(reference::to_blocks(square_cells, square_as_tall.shape).blocks, square_as_tall.blocks);
    expect_equal(reference::expand(square), square_cells);
    expect_equal(reference::transpose_blocks(square), square_columns);
}

TEST_F(Blocks, RefuseEachBadArgumentAndMatchLiteralCases)
{
    int turn = 0;
    for (const sprocket_value_type type : value_types) {
        const hipsparsePointerMode_t mode = pointer_modes[turn / 2];
        set_mode(mode);
        const conversions convert{handle, {type, turn++ % 2}, mode, true};
        convert.csr2bsr(small, square);
        convert.csr2gebsr(small, square);
        convert.csr2gebsr(small, flat);
        convert.to_csr(square, square_cells);
        convert.to_csr(flat, reference::expand(flat));
        convert.to_gebsc(square, square_columns, HIPSPARSE_ACTION_NUMERIC);
        convert.to_gebsc(square, square_columns, HIPSPARSE_ACTION_SYMBOLIC);
        convert.regroup(square, square_as_tall);
    }
}

TEST_F(Blocks, TakeEverySquareSizeUpTo64)
{
    const csr_matrix a = ragged(67, 71, 4);
    for (int size = 1; size <= 64; ++size) {
        conversions{handle, {SPROCKET_FLOAT32, size / 2 % 2}}.round_trip(a, {size, size, size % 2 == 0});
    }
}

TEST_F(Blocks, TakeTallWideAndOversizedShapes)
{
    const std::array<block_shape, 8> shapes = {
        {{1, 64}, {64, 1}, {7, 33, true}, {33, 7}, {65, 2, true}, {130, 3}, {3, 200, true}, {150, 160}}};
    for (std::size_t i = 0; i < shapes.size(); ++i) {
        const conversions convert{handle, {value_types[i % 4], static_cast<int>(i / 4)}};
        const csr_matrix a = ragged(139, 149, 3, convert.form.type);
        convert.round_trip(a, shapes[i]);
        const block_matrix b = reference::to_blocks(a, shapes[i]);
        convert.regroup(b, shapes[(i + 3) % shapes.size()]);
        convert.to_gebsc(b, reference::transpose_blocks(b), HIPSPARSE_ACTION_NUMERIC);
    }
}

TEST_F(Blocks, TransposeWithoutTurning)
{
    int turn = 0;
    for (const char* const name : {"no_rows", "no_columns", "no_entries", "one_entry", "one_row", "one_column",
                                   "sample", "columns_65537", has_gpu() ? "large_power_law" : "many_tiles"}) {
        SCOPED_TRACE(name);
        const conversions convert{handle, {value_types[turn % 4], turn / 2 % 2}};
        const csr_matrix pattern =
            generate::sparse(generate::shape_named(name), convert.form.type, generate::columns::duplicated);
        const block_matrix a = full_blocks(pattern, small_shape(turn++), convert.form.type);
        const csr_matrix expected = reference::transpose_blocks(a);
        convert.to_gebsc(a, expected, HIPSPARSE_ACTION_NUMERIC);
        convert.to_gebsc(a, expected, HIPSPARSE_ACTION_SYMBOLIC);
    }
}

TEST_F(Blocks, GrowTheirPiecesWhenCutsRunOut)
{
    if (!has_gpu()) {
        GTEST_SKIP() << "too large for the host back end";
    }
    const csr_matrix a = ragged(61, 400'009, 90'000);
    conversions{handle}.round_trip(a, {1, 1});
    conversions{handle}.round_trip(a, {2, 1});
}

TEST_F(Blocks, CutLongBlockRowsOfAnyHeight)
{
    // Heights below and above a wave. The rows of the last matrix share no column, and so no cut.
    conversions{handle}.round_trip(ragged(9, 4001, 1500), {4, 3});
    conversions{handle}.round_trip(ragged(75, 401, 150), {70, 1, true});
    const csr_matrix steps{3,
                           6000,
                           {0, 2000, 4000, 6000},
                           reference::identity(6000),
                           generate::values(6000, SPROCKET_FLOAT32, generate::content::uniform, 1)};
    conversions{handle}.round_trip(steps, {3, 2});
}

TEST_F(Blocks, CutLongBlockRowsThatAreFullButForOneShiftedEntry)
{
    // Block rows of about 500 blocks are cut several times, and their rows stay equally long.
    const block_matrix a = full_blocks(ragged(3, 4000, 500), {3, 3}, SPROCKET_FLOAT32);
    csr_matrix cells = reference::expand(a);
    conversions{handle}.from_csr(cells, a);

    // The first entry that can leave its block, from the middle of a row that is not the top one.
    std::int64_t row = 1;
    while (cells.offsets[row] == cells.offsets[row + 1]) {
        row += 3;
    }
    std::int64_t moved = (cells.offsets[row] + cells.offsets[row + 1]) / 2;
    while (cells.indices[moved + 1] == cells.indices[moved] + 1) {
        ++moved;
    }
    ++cells.indices[moved];
    conversions{handle}.round_trip(cells, {3, 3});
}

TEST_F(Blocks, ComeBackWhenTheyAreFull)
{
    int turn = 0;
    for (const block_shape shape :
         {block_shape{3, 3}, {3, 3, true}, {1, 1}, {2, 5}, {6, 6, true}, {9, 2}, {66, 1}, {1, 40}}) {
        const conversions convert{handle, {value_types[turn % 4], turn / 2 % 2}};
        ++turn;
        const block_matrix a = full_blocks(ragged(has_gpu() ? 1009 : 23, 90, 25), shape, convert.form.type);
        convert.from_csr(reference::expand(a), a);
        convert.regroup(a, a);
    }
}

TEST_F(Blocks, AreNotTakenForFullByTheLengthsOfTheirRows)
{
    // Two rows of eight runs of three columns, with gaps between them, of which one entry or one run moves.
    const csr_matrix full = reference::expand(full_blocks({1, 16, {0, 8}, {0, 2, 4, 6, 8, 10, 12, 14}}, {2, 3}));
    const auto moved = [&](std::initializer_list<int> entries, int by) {
        csr_matrix a = full;
        for (const int entry : entries) {
            a.indices[entry] += by;
        }
        return a;
    };
    for (const csr_matrix& a :
         {moved({2}, 1), moved({47}, 1), moved({27}, -1), moved({45, 46, 47}, 3), moved({3, 4, 5, 27, 28, 29}, 1)}) {
        conversions{handle}.round_trip(a, {2, 3});
    }
}

TEST_F(Blocks, AreNotTakenForFullWhereverAColumnStrays)
{
    // Every other block is full, and the rows are longer than a wave reads at once.
    constexpr int blocks = 48;
    constexpr int length = 3 * blocks;
    csr_matrix pattern{1, 2 * blocks, {0, blocks}, {}, {}};
    for (int block = 0; block < blocks; ++block) {
        pattern.indices.push_back(std::int64_t{2} * block);
    }
    for (const int height : {1, 2, 4, 5}) {
        const csr_matrix full = reference::expand(full_blocks(pattern, {height, 3}));
        const auto expect_found = [&](int first_row, int end_row, std::initializer_list<int> places, int by) {
            csr_matrix a = full;
            for (int row = first_row; row < end_row; ++row) {
                for (const int place : places) {
                    a.indices[row * length + place] += by;
                }
            }
            const csr_matrix summed =
                reference::assemble(reference::to_coo(a), SPROCKET_ASSEMBLE_SUM, SPROCKET_FLOAT32);
            conversions{handle}.from_csr(a, reference::to_blocks(summed, {height, 3}));
        };
        for (const int place : {1, 127, 128, length - 1}) {
            for (int row = 0; row < height; ++row) {
                expect_found(row, row + 1, {place}, 3);
            }
            expect_found(0, height, {place}, 3);
        }
        expect_found(0, height, {96, 97, 98}, -6); // the block before it, once more
    }
}

TEST_F(Blocks, ReachTheLargestColumn)
{
    const csr_matrix a{2, INT32_MAX - 1, {0, 2, 4}, {0, INT32_MAX - 2, INT32_MAX - 9, INT32_MAX - 3}, {1, 2, 3, 4}};
    for (const block_shape shape : {block_shape{1, 1}, {2, 5}, {2, 64}}) {
        conversions{handle, {SPROCKET_FLOAT32, 1}}.from_csr(a, reference::to_blocks(a, shape));
    }
}

TEST_F(Blocks, RefuseAResultTooLargeForInt)
{
    const owned descriptor = matrix_descriptor();
    const guarded_csr a(square.blocks, {});
    const guarded_csr c(square_cells, {}, role::output);
    EXPECT_EQ(ROUTINE(Sbsr2csr)({handle, HIPSPARSE_DIRECTION_ROW, 2, 1 << 30, descriptor, a.values, a.offsets,
                                 a.indices, 2, descriptor, c.values, c.offsets, c.indices}),
              HIPSPARSE_STATUS_INSUFFICIENT_RESOURCES);
    const clients::device_array<int> many_blocks(std::vector<int>{0, 600'000});
    EXPECT_EQ(ROUTINE(Sbsr2csr)({handle, HIPSPARSE_DIRECTION_ROW, 1, 1 << 20, descriptor, a.values, many_blocks.data(),
                                 a.indices, 64, descriptor, c.values, c.offsets, c.indices}),
              HIPSPARSE_STATUS_INSUFFICIENT_RESOURCES);
    const scalar total = blank_total(HIPSPARSE_POINTER_MODE_HOST);
    EXPECT_EQ(ROUTINE(Xgebsr2gebsrNnz)({handle, HIPSPARSE_DIRECTION_ROW, 2, 1 << 30, a.nnz, descriptor, a.offsets,
                                        a.indices, 2, 2, descriptor, c.offsets, 1, 1, total, guarded(1)}),
              HIPSPARSE_STATUS_INSUFFICIENT_RESOURCES);
    EXPECT_TRUE(c.offsets.is_blank());
}

TEST_F(Blocks, TakeNullArraysOnlyWhenThereAreNoEntries)
{
    const owned descriptor = matrix_descriptor();
    const guarded_csr a(small, {});
    const guarded_csr b(square.blocks, {});
    const arguments to_blocks{handle, HIPSPARSE_DIRECTION_ROW, a.m, a.n, descriptor};
    const arguments to_rows{handle, HIPSPARSE_DIRECTION_ROW, b.m, b.n, descriptor};
    const arguments middle{2, descriptor};
    EXPECT_EQ(ROUTINE(Scsr2bsr)(to_blocks + arguments{nullptr, a.offsets, nullptr} + middle + arrays_of(b)), invalid);
    EXPECT_EQ(ROUTINE(Scsr2bsr)(to_blocks + arrays_of(a) + middle + arguments{nullptr, b.offsets, nullptr}), invalid);
    const guarded_csr c(square_cells, {}, role::output);
    EXPECT_EQ(ROUTINE(Sbsr2csr)(to_rows + arguments{nullptr, b.offsets, nullptr} + middle + arrays_of(c)), invalid);
    EXPECT_EQ(ROUTINE(Sbsr2csr)(to_rows + arrays_of(b) + middle + arguments{nullptr, c.offsets, nullptr}), invalid);
    EXPECT_TRUE(c.offsets.is_blank());
}

TEST_F(Blocks, NeedNoPointerWhenADimensionIsZero)
{
    const argument row = choice(HIPSPARSE_DIRECTION_ROW);
    const arguments none(4, nullptr);
    const arguments sizes = sizes_of({2, 3});
    for (const auto& [m, n] : {std::pair{0, 4}, {4, 0}}) {
        const arguments head{required(handle), row, extent(m), extent(n)};
        const arguments counted = head + arguments{extent(100)};
        const arguments three(3, nullptr);
        ROUTINE(Xcsr2bsrNnz).run_after_refusals(head + three + arguments{block_size(2)} + three);
        ROUTINE(Dcsr2bsr).run_after_refusals(head + none + arguments{block_size(2)} + none);
        ROUTINE(Xcsr2gebsrNnz).run_after_refusals(head + none + arguments{nullptr} + sizes + arguments(2, nullptr));
        ROUTINE(Ccsr2gebsr).run_after_refusals(head + none + none + sizes + arguments{nullptr});
        ROUTINE(Zbsr2csr).run_after_refusals(head + none + arguments{block_size(2)} + none);
        ROUTINE(Sgebsr2csr).run_after_refusals(head + none + sizes + none);
        ROUTINE(Dgebsr2gebsr).run_after_refusals(counted + none + sizes + none + sizes + arguments{nullptr});
        const conversions queries{handle, {}, HIPSPARSE_POINTER_MODE_HOST, true};
        queries.buffer_from(ROUTINE(Scsr2gebsr_bufferSize), head + none + sizes);
        queries.buffer_from<int>(ROUTINE(Sgebsr2gebsr_bufferSize), counted + none + sizes + sizes);
        queries.buffer_from(ROUTINE(Sgebsr2gebsc_bufferSize), arguments{handle, m, n, 100} + three + sizes);

        // With a count that contradicts the shape, no array is written.
        const guarded offsets = blank_indices(5);
        const scalar total = blank_total(HIPSPARSE_POINTER_MODE_HOST);
        ROUTINE(Xgebsr2gebsrNnz)
            .run(counted + three + sizes + arguments{nullptr, offsets} + sizes + arguments{total, nullptr});
        ROUTINE(Sgebsr2gebsc)
            .run(arguments{handle, m, n, 100} + three + sizes +
                 arguments{nullptr, nullptr, offsets, HIPSPARSE_ACTION_NUMERIC, 0, nullptr});
        EXPECT_TRUE(total.is(0));
        EXPECT_TRUE(offsets.is_blank());
    }
}

} // namespace
} // namespace clients::tests
