// Every call makes progress beside a kernel that holds nearly all of the GPU and waits for its result.
#include "tests/support/neighbour.hpp"

#include "tests/robustness/trial.hpp"

namespace clients::tests {
namespace {

using Neighbour = EachFamily;

TEST_P(Neighbour, NeedsOnlyAFewMultiprocessors)
{
    const session with;
    settings given;
    GetParam().run(with, sample_matrix(), given);
    given.perform = [](const call& each) {
        EXPECT_TRUE(finishes_beside_a_neighbour([&] {
            each.succeed();
            check_hip(hipStreamSynchronize(test_stream()));
        })) << each.name;
    };
    GetParam().run(with, sample_matrix(), given);
}

INSTANTIATE_FOR_EACH_FAMILY(Neighbour);

/// Large enough for the compaction's blocks to wait for each other, for patches, for an assembly with little scratch,
/// and for a staged refresh. The matrix goes from dense to CSR, to COO by column, to CSR, and back.
TEST(NeighbourOfLargeCalls, LeavesThemEnoughMultiprocessors)
{
    constexpr std::int64_t rows = 8192;
    constexpr std::int64_t columns = 4096;
    std::vector<float> elements(rows * columns);
    for (std::size_t i = 0; i < elements.size(); ++i) {
        elements[i] = i % 5 == 0 ? 0 : static_cast<float>(1 + i % 251);
    }
    const std::int64_t entries = rows * columns - std::count(elements.begin(), elements.end(), 0.0F);
    const device_array<float> first(elements);
    const device_array<float> last(elements.size());
    const device_array<int> row_offsets(rows + 1);
    const device_array<int> column_offsets(columns + 1);
    const device_array<int> indices[] = {device_array<int>(entries), device_array<int>(entries),
                                         device_array<int>(entries)};
    const device_array<float> values[] = {device_array<float>(entries), device_array<float>(entries)};
    const device_array<sprocket_outcome> outcome(1);
    const sprocket_matrix csr =
        sprocket::csr(rows, columns, entries, row_offsets.data(), indices[0].data(), values[0].data());
    const sprocket_matrix csc =
        sprocket::csc(rows, columns, entries, column_offsets.data(), indices[1].data(), values[1].data());
    const sprocket_matrix coo =
        sprocket::coo(rows, columns, entries, indices[1].data(), indices[2].data(), values[1].data());
    const sprocket_matrix dense = sprocket::dense(rows, columns, last.data());

    std::vector<int> by_column;
    for (int column = 0; column < columns; ++column) {
        for (std::int64_t row = 0; row < rows; ++row) {
            if ((row * columns + column) % 5 != 0) {
                by_column.push_back(column);
            }
        }
    }
    indices[2].upload(by_column);

    const sprocket::rule plain;
    sprocket::plan compaction(test_context(), sprocket::dense(rows, columns, first.data()), plain, csr);
    sprocket::plan transposition(test_context(), csr, plain, csc);
    sprocket::plan assembly(test_context(), coo, sprocket::rule().assemble(SPROCKET_ASSEMBLE_SUM).allow_refresh(), csr);
    sprocket::plan spreading(test_context(), csr, plain, dense);
    const auto work = [&] {
        check_hip(hipMemsetAsync(last.data(), 0xFF, last.size() * sizeof(float), test_stream()));
        compaction.convert(csr, outcome.data());
        transposition.fill(csc);
        assembly.convert(csr, outcome.data());
        check_hip(hipMemsetAsync(values[0].data(), 0xFF, entries * sizeof(float), test_stream()));
        assembly.refresh(values[1].data(), values[0].data());
        spreading.fill(dense);
        check_hip(hipStreamSynchronize(test_stream()));
    };
    work();
    EXPECT_TRUE(finishes_beside_a_neighbour(work));
    EXPECT_TRUE(last.download() == elements);
}

} // namespace
} // namespace clients::tests
