// A context for the CPU, on host memory alone. None of this needs a GPU or its driver.
#include "common/mix.hpp"
#include "tests/support/conversions.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <map>
#include <random>
#include <thread>

namespace clients::tests {
namespace {

using std::int64_t;

/// COO in no order, in which the value of an entry is its position.
struct entry_list {
    std::vector<int64_t> rows;
    std::vector<int64_t> columns;
    std::vector<int64_t> values;
    sprocket_matrix view = form(SPROCKET_COO, SPROCKET_INT64);

    /// One entry in `crowd` lies in row 5, and as many in column 7.
    entry_list(int64_t height, int64_t width, int64_t size, int64_t crowd) : rows(size), columns(size), values(size)
    {
        std::mt19937_64 random(size);
        for (int64_t i = 0; i < size; ++i) {
            rows[i] = random() % crowd == 0 ? 5 : static_cast<int64_t>(random() % height);
            columns[i] = random() % crowd == 0 ? 7 : static_cast<int64_t>(random() % width);
            values[i] = i;
        }
        view.rows = height;
        view.columns = width;
        view.entries = size;
        view.index_type = view.offset_type = SPROCKET_INDEX64;
        view.row_indices = rows.data();
        view.column_indices = columns.data();
        view.values = values.data();
    }

    /// Whether this is the stable sort of `a`, or of its transpose.
    bool is_sorted_from(const entry_list& a, bool transposed = false) const
    {
        const auto key = [&](int64_t i) { return std::tuple(rows[i], columns[i], values[i]); };
        for (int64_t i = 0; i < view.entries; ++i) {
            if (rows[i] != (transposed ? a.columns : a.rows).at(values[i]) ||
                columns[i] != (transposed ? a.rows : a.columns).at(values[i]) || (i > 0 && key(i) <= key(i - 1))) {
                return false;
            }
        }
        return true;
    }
};

bool sorts(const sprocket::context& context, int64_t rows, int64_t columns, int64_t crowd = 1000)
{
    constexpr int64_t size = 200'000;
    const entry_list a(rows, columns, size, crowd);
    const entry_list sorted(rows, columns, size, 1);
    const entry_list turned(columns, rows, size, 1);
    sprocket::rule sort;
    sort.assembly = SPROCKET_ASSEMBLE_SORT;
    sprocket::plan(context, a.view, sort, sorted.view).fill(sorted.view);
    sprocket::plan(context, sorted.view, sprocket::rule().transpose(), turned.view).convert(turned.view);
    return sorted.is_sorted_from(a) && turned.is_sorted_from(a, true);
}

/// Each row has one entry, whose value is its row. So many are dealt a cache line at a time.
template <class Index, class Value>
bool transposes_millions(int threads)
{
    constexpr Index rows = (1 << 24) + 1001;
    constexpr Index columns = 70'001;
    std::vector<Index> offsets(rows + 1, rows);
    std::vector<Index> indices(rows);
    std::vector<Value> values(rows);
    for (Index row = 0; row < rows; ++row) {
        offsets[row] = row;
        // The later columns are nearly empty, so that some buckets never fill a line.
        indices[row] = static_cast<Index>(mix(row) % (row % 4096 == 0 ? columns : columns / 2));
        values[row] = static_cast<Value>(row);
    }
    std::vector<Index> starts(columns + 1);
    std::vector<Index> found_rows(rows);
    std::vector<Value> found_values(rows);
    const auto a = sprocket::csr(rows, columns, rows, offsets.data(), indices.data(), values.data());
    const auto c = sprocket::csc(rows, columns, rows, starts.data(), found_rows.data(), found_values.data());
    sprocket::plan(sprocket::context::on_cpu(threads), a, sprocket::rule(), c).fill(c);
    for (Index row = 0; row < rows; ++row) {
        const Index place = starts[indices[row]]++;
        if (place >= rows || found_rows[place] != row || found_values[place] != values[row]) {
            return false;
        }
    }
    return true;
}

TEST(CpuContext, TransposesFarBeyondTheCache)
{
    EXPECT_TRUE((transposes_millions<std::int32_t, float>(7)));
    EXPECT_TRUE((transposes_millions<int64_t, std::int8_t>(1)));
}

TEST(CpuContext, SortsAndTransposesBeyondTheCache)
{
    for (const int threads : {1, 7}) {
        const auto context = sprocket::context::on_cpu(threads);
        EXPECT_TRUE(sorts(context, 30'000, 500'000));
        EXPECT_TRUE(sorts(context, 300, 2000));
        EXPECT_TRUE(sorts(context, 70'000, 300'000, 2));
        EXPECT_TRUE(sorts(context, int64_t{1} << 40, int64_t{1} << 56, 3));
    }
}

/// Whether the entries of three rows become the blocks that a map makes of them.
bool packs_blocks(int64_t columns, int64_t entries, int width)
{
    constexpr int height = 3;
    entry_list a(height, columns, entries, entries);
    std::map<int64_t, std::vector<int64_t>> blocks;
    for (int64_t i = 0; i < entries; ++i) {
        a.rows[i] %= height;
        std::vector<int64_t>& cells = blocks[a.columns[i] / width];
        cells.resize(int64_t{height} * width);
        cells[a.rows[i] * width + a.columns[i] % width] += a.values[i];
    }
    std::vector<int64_t> expected_columns;
    std::vector<int64_t> expected_values;
    for (const auto& [column, cells] : blocks) {
        expected_columns.push_back(column);
        expected_values.insert(expected_values.end(), cells.begin(), cells.end());
    }

    std::vector<int64_t> offsets(2);
    std::vector<int64_t> block_columns(blocks.size());
    std::vector<int64_t> values(expected_values.size(), -1);
    sprocket_matrix bsr = a.view;
    bsr.format = SPROCKET_BSR;
    bsr.block_height = height;
    bsr.block_width = width;
    bsr.entries = static_cast<int64_t>(blocks.size());
    bsr.offsets = offsets.data();
    bsr.row_indices = nullptr;
    bsr.column_indices = block_columns.data();
    bsr.values = values.data();
    const auto context = sprocket::context::on_cpu(1);
    sprocket::plan(context, a.view, sprocket::rule(), bsr).fill(bsr);
    return offsets[1] == bsr.entries && block_columns == expected_columns && values == expected_values;
}

TEST(CpuContext, NumbersBlocksHoweverManyAndFarApart)
{
    for (const int64_t columns : index_list{60, 5000, 1 << 18, 3 << 18, 1 << 25, INT32_MAX, int64_t{1} << 33}) {
        for (const int64_t entries : {2, 50, 4096, 4200, 13'000}) {
            for (const int width : {1, 3, 16, 17}) {
                EXPECT_TRUE(packs_blocks(columns, entries, width)) << columns << ' ' << entries << ' ' << width;
            }
        }
    }
}

TEST(CpuContext, WorksInAForkedChild)
{
    const auto context = sprocket::context::on_cpu(4);
    ASSERT_TRUE(sorts(context, 1000, 1000));
    const pid_t child = fork();
    if (child == 0) {
        alarm(120);
        _exit(sorts(context, 1000, 1000) && sorts(sprocket::context::on_cpu(4), 1000, 1000) ? 0 : 1);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
}

TEST(CpuContext, WorksBesideAnother)
{
    const auto work = [] { EXPECT_TRUE(sorts(sprocket::context::on_cpu(3), 5000, 5000)); };
    std::thread other(work);
    work();
    other.join();
}

TEST(CpuContext, ReportsABadIndex)
{
    entry_list a(10, 10, 100, 1000);
    const entry_list c(10, 10, 100, 1000);
    a.columns[42] = 10;
    const auto context = sprocket::context::on_cpu();
    EXPECT_EQ(context.validate(a.view).position, 42);
    sprocket::plan plan(context, a.view, sprocket::rule(), c.view);
    EXPECT_THROW(plan.count(), sprocket::error);
}

TEST(CpuContext, RefusesBadOptionsAndAStream)
{
    sprocket_context* context = nullptr;
    const auto create = [&](sprocket_device_type type, int device, int64_t threads) {
        const sprocket_context_options options{sizeof options, type, device, threads};
        return sprocket_context_create_with(&options, &context);
    };
    EXPECT_TRUE(fails(create(SPROCKET_CPU, 1, 0), SPROCKET_INVALID_ARGUMENT, "options.device is set"));
    EXPECT_TRUE(fails(create(SPROCKET_CPU, 0, -1), SPROCKET_INVALID_ARGUMENT, "options.threads is negative"));
    EXPECT_TRUE(fails(create(SPROCKET_GPU, 0, 2), SPROCKET_INVALID_ARGUMENT, "options.threads is set"));
    EXPECT_EQ(context, nullptr);
    int stream = 0;
    EXPECT_TRUE(fails(sprocket_context_set_stream(sprocket::context::on_cpu().get(), &stream),
                      SPROCKET_INVALID_ARGUMENT, "stream is set"));
}

} // namespace
} // namespace clients::tests
