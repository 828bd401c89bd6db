// Transposition and the sorts, at the sizes and shapes where their work changes.
#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/tuning.hpp"
#include "backends/gpu/sort/bucket_sort.hpp"
#include "backends/gpu/sort/patch_transpose.hpp"
#include "backends/gpu/sort/sort.hpp"
#include "backends/gpu/sort/transpose.hpp"
#include "tests/primitives/stored.hpp"

#include <sprocket/sprocket.hpp>

namespace sprocket::detail::tests {
namespace {

constexpr int64_t tile = tuning::bucket_tile::size;

std::string describe(const matrix& a, form how)
{
    return (testing::Message() << a.rows << " x " << a.columns << " with " << a.entries.size() << " values of "
                               << bytes_of(how.type) << " bytes")
        .GetString();
}

/// From CSR and from COO, whatever route `transpose` would take.
void expect_bucket_sorted(const matrix& unordered, form how = {}, int64_t ample = INT64_MAX)
{
    SCOPED_TRACE(describe(unordered, how));
    context ctx;
    for (const bool from_csr : {true, false}) {
        const matrix a = from_csr ? unordered.grouped_by_row() : unordered;
        const stored source(a, how, from_csr);
        const stored target(a.transposed().grouped_by_row(), how, true);
        const device_array<uint8_t> buffer(
            bucket_sort_bytes(a.rows, a.columns, source.coo().entries.bound, how.type, ample));
        target.erase();
        bucket_sort(ctx, from_csr ? entries_of(source.csr()) : source.coo(),
                    from_csr ? source.csr().offsets : index_array(), target.csr(), buffer.data(), ample);
        target.expect_in(target);
    }
}

void expect_transposed(const matrix& unordered, form how = {})
{
    SCOPED_TRACE(describe(unordered, how));
    const matrix a = unordered.grouped_by_row();
    const stored source(a, how, true);
    const stored target(a.transposed().grouped_by_row(), how, true);
    const device_array<uint8_t> buffer(transpose_bytes(source.csr(), target.csr()));
    context ctx;
    target.erase();
    transpose(ctx, source.csr(), target.csr(), buffer.data());
    target.expect_in(target);
}

/// Whatever route `transpose` would take. `a` is grouped by row.
void expect_moved_in_patches(const matrix& a, form how = {})
{
    SCOPED_TRACE(describe(a, how));
    const stored source(a, how, true);
    const stored target(a.transposed().grouped_by_row(), how, true);
    const device_array<uint8_t> buffer(patch_transpose_bytes(a.rows, a.columns, source.csr().entries.bound, how.type));
    context ctx;
    target.erase();
    patch_transpose(ctx, source.csr(), target.csr(), buffer.data());
    target.expect_in(target);
}

void expect_sorted(const matrix& a, form how, bool in_place)
{
    SCOPED_TRACE(describe(a, how));
    const stored source(a, how, false);
    const stored expected(a.sorted(), how, false);
    const stored& target = in_place ? source : expected;
    const device_array<uint8_t> buffer(sort_bytes(source.coo(), target.coo()));
    context ctx;
    expected.erase();
    sort_entries(ctx, source.coo(), target.coo(), buffer.data());
    expected.expect_in(target);
}

void expect_sorted_to_rows(const matrix& a, form how)
{
    SCOPED_TRACE(describe(a, how));
    const stored source(a, how, false);
    const stored target(a.sorted(), how, true);
    const device_array<uint8_t> buffer(sort_to_rows_bytes(source.coo(), target.csr()));
    context ctx;
    target.erase();
    sort_to_rows(ctx, source.coo(), target.csr(), buffer.data());
    target.expect_in(target);
}

void expect_rows_sorted(const matrix& a, form how, bool in_place, int64_t ample = INT64_MAX)
{
    SCOPED_TRACE(describe(a, how));
    const stored source(a.grouped_by_row(), how, true);
    // Another target has the other base and, if its columns allow, the other width.
    const form other{how.type, how.wide == (a.columns > INT32_MAX), 1 - how.base, how.slack};
    const stored expected(a.sorted(), in_place ? how : other, true);
    const stored& target = in_place ? source : expected;
    const device_array<uint8_t> buffer(sort_rows_bytes(source.csr(), target.csr(), ample));
    context ctx;
    expected.erase();
    copy_indices(ctx, source.csr().offsets, expected.csr().offsets, a.rows + 1);
    sort_rows(ctx, source.csr(), target.csr(), buffer.data(), ample);
    expected.expect_in(target);
}

matrix with_rows_of(const numbers& lengths, int64_t columns)
{
    matrix a = matrix::drawn(1, columns, std::accumulate(lengths.begin(), lengths.end(), int64_t{0}), 5);
    a.rows = static_cast<int64_t>(lengths.size());
    auto each = a.entries.begin();
    for (int64_t row = 0; row < a.rows; ++row) {
        each = std::for_each_n(each, lengths[row], [&](entry& own) { own.row = row; });
    }
    return a;
}

/// In order. Each position has an entry with a chance of percent_at(row, column).
template <class PercentAt>
matrix canonical(int64_t rows, int64_t columns, PercentAt percent_at)
{
    std::mt19937_64 random(rows);
    matrix a{rows, columns, {}};
    for (int64_t row = 0; row < rows; ++row) {
        for (int64_t column = 0; column < columns; ++column) {
            if (static_cast<int>(random() % 100) < percent_at(row, column)) {
                a.entries.push_back({row, column, static_cast<uint32_t>(a.entries.size())});
            }
        }
    }
    return a;
}

matrix evenly_filled(int64_t rows, int64_t columns, int percent)
{
    return canonical(rows, columns, [=](int64_t /*row*/, int64_t /*column*/) { return percent; });
}

// A bound far above the count leads few entries down the routes of many.
constexpr int64_t medium_slack = 250000;
constexpr int64_t large_slack = tuning::fewest_entries_to_sort_in_buckets;

TEST(SmallSort, TakesAnyNumberOfEntriesAroundItsTiles)
{
    constexpr int64_t small_tile = 4096;
    int turn = 0;
    for (const int64_t count : numbers{0, 1, small_tile - 1, small_tile, small_tile + 1, 9 * small_tile + 5}) {
        const value_type types[] = {SPROCKET_PATTERN, SPROCKET_INT8,       SPROCKET_FLOAT16,
                                    SPROCKET_FLOAT64, SPROCKET_COMPLEX128, SPROCKET_FLOAT32};
        const form how{types[turn], turn % 2 == 1, turn / 2 % 2, turn % 3 == 0 ? 5000 : 0};
        const matrix a = matrix::drawn(70, turn % 2 == 0 ? 300 : 1 << 30, count, 30);
        expect_sorted(a, how, turn % 2 == 0);
        expect_sorted_to_rows(a, how);
        expect_rows_sorted(a, {SPROCKET_FLOAT32, how.wide, how.base, how.slack}, turn % 2 == 1);
        expect_transposed(matrix::drawn(turn % 2 == 0 ? 1 << 20 : 50, 3000, count, 30), how);
        ++turn;
    }
}

TEST(RowSort, TakesRowsOfEveryLengthWithKeysOfEveryWidth)
{
    const numbers lengths = {0, 1, 2, 40, 41, 64, 65, 0, 128, 200, 257, 513, 1024, 1025, 4400, 3, 9000};
    for (const int64_t columns : {int64_t{1000}, int64_t{1} << 26, int64_t{1} << 30}) {
        expect_rows_sorted(with_rows_of(lengths, columns), {SPROCKET_FLOAT32, false, 1, medium_slack}, true);
        expect_rows_sorted(with_rows_of(lengths, columns), {SPROCKET_PATTERN, true, 0, medium_slack}, false);
        expect_rows_sorted(with_rows_of(lengths, columns), {SPROCKET_FLOAT64, false, 0, medium_slack}, false);
    }
    expect_rows_sorted(with_rows_of(lengths, int64_t{1} << 40), {SPROCKET_FLOAT64, true, 1, medium_slack}, true);
}

TEST(RowSort, TakesHugeRowsInAnOddOrEvenNumberOfPasses)
{
    const numbers lengths = {5, 36000, 0, 18000, 40001};
    expect_rows_sorted(with_rows_of(lengths, 200), {SPROCKET_FLOAT32, false, 1, medium_slack}, true);
    expect_rows_sorted(with_rows_of(lengths, 60000), {SPROCKET_FLOAT32, true, 1, medium_slack}, true);
    expect_rows_sorted(with_rows_of(lengths, 70000), {SPROCKET_PATTERN, false, 0, medium_slack}, false);
    expect_rows_sorted(with_rows_of(lengths, 100), {SPROCKET_FLOAT64, true, 0, medium_slack}, true);
}

TEST(RowSort, TakesTwoTurnsIfItsSpareArraysAreShort)
{
    // The cut lies at three quarters of the entries: in a row of each kind, between two, and next to an end of one.
    const std::vector<numbers> shapes = {
        {210000},        {3, 200000, 9000}, {150000, 4000, 50000}, {150000, 9000, 45000},
        {153000, 51000}, {152999, 51001},   {153001, 50999}};
    int turn = 0;
    for (const numbers& lengths : shapes) {
        const form how{SPROCKET_FLOAT32, turn % 3 == 2, turn / 2 % 2};
        expect_rows_sorted(with_rows_of(lengths, turn == 1 ? 5000 : 200), how, turn % 2 == 0, 0);
        ++turn;
    }
}

TEST(BucketSort, LetsItsLastTilesWaitInTheTarget)
{
    const matrix spread = matrix::drawn(3000, 5000, 11 * tile + 77);
    expect_bucket_sorted(spread, {}, 0);
    expect_bucket_sorted(spread, {SPROCKET_FLOAT32, true, 1}, 0);
    expect_bucket_sorted(matrix::drawn(3000, 5000, 6 * tile, 20), {SPROCKET_FLOAT32, false, 1, 100}, 0);
    expect_bucket_sorted(matrix::drawn(3000, 5000, tile + 9), {SPROCKET_FLOAT32, false, 0, 9 * tile}, 0);
}

TEST(BucketSort, MakesRoomIfTheLastTilesHoldTheFirstColumns)
{
    matrix falling = matrix::drawn(1, 5000, 6 * tile - 5).sorted();
    std::reverse(falling.entries.begin(), falling.entries.end());
    expect_bucket_sorted(falling, {}, 0);
    for (const int64_t columns : {1, 7}) {
        expect_bucket_sorted(matrix::drawn(1000, columns, 6 * tile), {SPROCKET_FLOAT32, false, 1}, 0);
    }
    matrix one_bucket = matrix::drawn(1000, 30, 6 * tile);
    one_bucket.columns = 5000;
    expect_bucket_sorted(one_bucket, {}, 0);
}

TEST(BucketSort, MovesValuesOfEverySizeWithEitherWidthAndBase)
{
    int turn = 0;
    for (const value_type type :
         {SPROCKET_PATTERN, SPROCKET_INT8, SPROCKET_FLOAT16, SPROCKET_FLOAT32, SPROCKET_FLOAT64, SPROCKET_COMPLEX128}) {
        expect_bucket_sorted(matrix::drawn(3000, 5000, 2 * tile + 77, 40), {type, turn % 2 == 1, turn / 2 % 2});
        ++turn;
    }
}

TEST(BucketSort, TakesAnyNumberOfEntriesAroundATile)
{
    for (const int64_t count : numbers{0, 1, 33, tile - 32, tile - 31, tile, tile + 1}) {
        expect_bucket_sorted(matrix::drawn(700, 900, count, 100));
        expect_bucket_sorted(matrix::drawn(700, 900, count));
    }
}

TEST(BucketSort, KeepsDuplicatesInOrderInHugeRowsAndColumns)
{
    const matrix a = matrix::drawn(50, 4000, 4 * tile, 100);
    expect_bucket_sorted(a);
    expect_bucket_sorted(a.transposed());
    for (const int64_t columns : {1, 2, 7}) {
        expect_bucket_sorted(matrix::drawn(1000, columns, 2 * tile + 5));
    }
}

TEST(BucketSort, TakesRowsTooManyToShareAWordWithTheirColumns)
{
    expect_bucket_sorted(matrix::drawn(1 << 20, 1 << 16, 3 * tile, 40));
    expect_bucket_sorted(matrix::drawn(1 << 20, 1 << 15, 2 * tile, 60), {SPROCKET_FLOAT64});
}

TEST(BucketSort, StopsAtACountOnTheDevice)
{
    for (const int64_t count : numbers{0, 5, 2 * tile + 9}) {
        expect_bucket_sorted(matrix::drawn(2000, 3000, count, 60), {SPROCKET_FLOAT32, false, 1, 70 * tile});
    }
}

TEST(Patches, MoveValuesOfEverySizeWithEitherWidthAndBase)
{
    const matrix a = evenly_filled(300, 333, 20);
    int turn = 0;
    for (const value_type type :
         {SPROCKET_PATTERN, SPROCKET_INT8, SPROCKET_FLOAT16, SPROCKET_FLOAT32, SPROCKET_FLOAT64, SPROCKET_COMPLEX128}) {
        expect_moved_in_patches(a, {type, turn % 2 == 1, turn / 2 % 2, turn % 3 == 0 ? 5000 : 0});
        ++turn;
    }
}

TEST(Patches, TakeAnyShapeAndDensity)
{
    expect_moved_in_patches(evenly_filled(256, 512, 100)); // a wave's loads end with its share of a row
    expect_moved_in_patches(evenly_filled(20, 9000, 10));  // several blocks count a band
    expect_moved_in_patches(evenly_filled(9000, 300, 1));  // bands that do not all run together
    expect_moved_in_patches(evenly_filled(1, 1, 100));
    expect_moved_in_patches(evenly_filled(300, 300, 0), {SPROCKET_FLOAT32, false, 1, 9000});
}

TEST(Patches, MoveInTurnsIfTheyAreCrowded)
{
    const matrix a = canonical(600, 2000, [](int64_t row, int64_t column) {
        return row == 300 || column == 1999 || (row > 200 && row < 400 && column > 200 && column < 400) ? 100 : 0;
    });
    expect_moved_in_patches(a);
    expect_moved_in_patches(a, {SPROCKET_COMPLEX128, true, 1});
}

TEST(Patches, LeaveDisorderAndDuplicatesToTheBuckets)
{
    expect_moved_in_patches(matrix::drawn(300, 400, 20000).grouped_by_row());
    // One fault in a full row: between lanes, rounds, loads and blocks, and at its ends.
    const matrix full = evenly_filled(2, 8300, 100);
    for (const int64_t at : {1, 32, 256, 8064, 8300 + 8299}) {
        matrix a = full;
        std::swap(a.entries[at - 1], a.entries[at]);
        expect_moved_in_patches(a);
        a.entries[at].column = a.entries[at - 1].column;
        expect_moved_in_patches(a, {SPROCKET_FLOAT32, true, 1, 100});
    }
}

TEST(Patches, StayInsideTheirArraysIfTheSourceIsDamaged)
{
    const matrix a = evenly_filled(300, 333, 20);
    const auto count = static_cast<int32_t>(a.entries.size());
    const stored target(a.transposed().grouped_by_row(), {}, true);
    const device_array<uint8_t> buffer(patch_transpose_bytes(a.rows, a.columns, count, SPROCKET_FLOAT32));
    const device_array<int32_t> moved(1);
    context ctx;
    for (const int32_t wrong : {-1, 333, INT32_MAX, INT32_MIN}) {
        for (const int32_t at : {0, count / 2, count - 1}) {
            const stored source(a, {}, true);
            fill_sequence(ctx, source.csr().indices.from(at), 1, wrong, 0);
            patch_transpose(ctx, source.csr(), target.csr(), buffer.data());
            copy_indices(ctx, target.csr().offsets.from(a.columns), index_array(moved.data()), 1);
            EXPECT_EQ(moved.download()[0], count);
        }
    }
}

/// Several blocks count the band, so each searches the rows for its share.
TEST(Patches, StayInsideTheirArraysIfTheOffsetsAreDamaged)
{
    const matrix a = evenly_filled(4, 9000, 20);
    const auto count = static_cast<int32_t>(a.entries.size());
    const stored target(a.transposed().grouped_by_row(), {}, true);
    const device_array<uint8_t> buffer(patch_transpose_bytes(a.rows, a.columns, count, SPROCKET_FLOAT32));
    const device_array<int32_t> moved(1);
    context ctx;
    for (const int32_t wrong : {-1, count / 3, INT32_MAX}) {
        for (const int32_t row : {0, 2, 4}) {
            const stored source(a, {}, true);
            fill_sequence(ctx, source.csr().offsets.from(row), 1, wrong, 0);
            patch_transpose(ctx, source.csr(), target.csr(), buffer.data());
            copy_indices(ctx, target.csr().offsets.from(a.columns), index_array(moved.data()), 1);
            EXPECT_LE(moved.download()[0], count);
        }
    }
}

TEST(Sorts, TransposeByEveryRoute)
{
    expect_transposed(matrix::drawn(1 << 18, 1 << 18, 66 * tile, 5)); // more than a band of tiles
    expect_transposed(evenly_filled(300, 333, 20), {SPROCKET_INT8, false, 0, tuning::fewest_entries_for_patches});
    for (const int64_t columns : {1, 256, 257, 70000}) {
        expect_transposed(matrix::drawn(100, columns, 9000), {SPROCKET_FLOAT16, true, 1, medium_slack});
        expect_transposed(matrix::drawn(100, columns, 0), {SPROCKET_FLOAT32, false, 1, medium_slack});
    }
}

TEST(Sorts, SortToRowsByEveryRoute)
{
    const matrix a = matrix::drawn(2000, 3000, tile + 9, 30);
    expect_sorted_to_rows(a, {SPROCKET_FLOAT32, false, 1, medium_slack});
    expect_sorted_to_rows(a, {SPROCKET_FLOAT32, true, 1, large_slack});
    expect_sorted_to_rows(a, {SPROCKET_FLOAT16, false, 0, large_slack});
}

TEST(Sorts, RadixPassesMoveValuesOfEverySize)
{
    for (const value_type type :
         {SPROCKET_PATTERN, SPROCKET_INT8, SPROCKET_FLOAT16, SPROCKET_FLOAT32, SPROCKET_FLOAT64, SPROCKET_COMPLEX128}) {
        expect_sorted(matrix::drawn(300, 200, 8000), {type, false, 1, medium_slack}, true);
        expect_sorted(matrix::drawn(int64_t{1} << 32, 3, 4000), {type, true}, false);
    }
}

TEST(Sorts, SortByEveryRoute)
{
    const matrix a = matrix::drawn(2000, 3000, 2 * tile, 30);
    expect_sorted(a, {SPROCKET_FLOAT32, false, 0, large_slack}, true);
    expect_sorted(a.transposed(), {SPROCKET_FLOAT64, true, 1, large_slack}, false);
    expect_sorted(a, {SPROCKET_INT8, false, 1, large_slack}, true);
    expect_sorted(matrix::drawn(20, 3000, 2 * tile), {SPROCKET_PATTERN, true, 0, large_slack}, false);
    expect_sorted(matrix::drawn(int64_t{1} << 40, int64_t{1} << 40, 1000), {SPROCKET_FLOAT32, true}, true);
}

TEST(Sorts, WriteNothingForACountOfZero)
{
    for (const form& how : {form{SPROCKET_FLOAT32, false, 0, 100}, form{SPROCKET_FLOAT32, false, 0, large_slack},
                            form{SPROCKET_INT8, false, 0, large_slack}}) {
        expect_sorted(matrix::drawn(2000, 3000, 0), how, false);
    }
}

TEST(Sorts, LetLargeAssembliesTakeUnderSixteenBytesAnEntry)
{
    alignas(8) static int never_read;
    const auto* const values = reinterpret_cast<const float*>(&never_read);
    const sprocket::context ctx;
    for (const int64_t side : {20000, 1 << 20, 1 << 22}) {
        for (const int64_t entries : {70000000, 80000000}) {
            const sprocket::plan assembly(ctx, sprocket::coo(side, side, entries, &never_read, &never_read, values),
                                          rule().assemble(SPROCKET_ASSEMBLE_SUM), sprocket::csr<float>(side, side));
            EXPECT_LE(assembly.workspace_size(), static_cast<std::size_t>(16 * entries)) << side << ", " << entries;
        }
    }
}

TEST(Sorts, NeedAtMostElevenTimesTheBufferForTenTimesTheEntries)
{
    const index_array indices(nullptr, false, 0);
    for (const int64_t side : {1 << 20, 1 << 22, (1 << 22) + 1, 5000000, 1 << 23}) {
        const auto needs = [&](int64_t entries) {
            const csr_view a{side, side, entries, indices, indices, {nullptr, SPROCKET_INT32}};
            const coo_view b{side, side, entries, indices, indices, {nullptr, SPROCKET_INT32}};
            return std::pair(transpose_bytes(a, a), sort_bytes(b, b));
        };
        EXPECT_LE(needs(670000000).first, 11 * needs(67000000).first) << side;
        EXPECT_LE(needs(670000000).second, 11 * needs(67000000).second) << side;
    }
}

TEST(Sorts, NeedNoLargerBufferForFewerOrNarrowerEntries)
{
    const numbers sizes = {1, 97, 300, 16384, 1 << 20, (1 << 22) + 1, 50000000, INT32_MAX};
    for (const value_type type : {SPROCKET_PATTERN, SPROCKET_INT8, SPROCKET_FLOAT32, SPROCKET_FLOAT64}) {
        for (const int64_t rows : sizes) {
            for (const int64_t columns : sizes) {
                std::size_t needed[3] = {};
                for (int64_t entries = 1000; entries < int64_t{1} << 32; entries += entries / 8) {
                    for (const bool wide : {false, true}) {
                        const index_array indices(nullptr, wide, 0);
                        const csr_view a{rows, columns, entries, indices, indices, {nullptr, type}};
                        const coo_view b{rows, columns, entries, indices, indices, {nullptr, type}};
                        const std::size_t offered[] = {transpose_bytes(a, a), sort_bytes(b, b),
                                                       sort_to_rows_bytes(b, a, 1 << 22)};
                        for (int i = 0; i < 3; ++i) {
                            ASSERT_TRUE(!wide || offered[i] >= needed[i])
                                << i << ": " << rows << " x " << columns << " with " << entries << " of type " << type;
                            needed[i] = std::max(needed[i], offered[i]);
                        }
                    }
                }
            }
        }
    }
}

} // namespace
} // namespace sprocket::detail::tests
