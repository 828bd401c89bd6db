// CSR to BSR and back, with 3 x 3 blocks stored row by row.
#include "benchmarks/checks.hpp"
#include "benchmarks/families.hpp"
#include "benchmarks/sparse_api.hpp"

namespace bench {
namespace {

constexpr int side = 3;
constexpr int cells = side * side;

/// The result has `cells` values for each entry.
host_csr in_blocks(const host_csr& csr)
{
    const auto blocks_for = [](int extent) { return (extent - 1) / side + 1; };
    const auto first_entry = [&](std::int64_t block_row) {
        return csr.offsets[std::min<std::int64_t>(block_row * side, csr.rows)];
    };
    host_pattern blocks = pattern_from_rows(
        blocks_for(csr.rows), blocks_for(csr.columns), [&](int row) { return first_entry(row + 1) - first_entry(row); },
        [&](int row, int* out, int count) {
            const int* const columns = csr.indices.data() + first_entry(row);
            std::transform(columns, columns + count, out, [](int column) { return column / side; });
        });

    host_values values = host_values::zeros(csr.values.type, blocks.size() * cells);
    parallel_entries(csr, [&](std::int64_t, int row, int column) {
        const int* const indices = blocks.indices.data();
        const int* const block = std::lower_bound(indices + blocks.offsets[row / side],
                                                  indices + blocks.offsets[row / side + 1], column / side);
        values.draw((block - indices) * cells + row % side * side + column % side, row, column);
    });
    return {std::move(blocks), std::move(values)};
}

void csr_to_bsr(const input& input, contest& contest)
{
    const device_csr& a = input.device;
    const host_csr expected = in_blocks(input.host);
    contest.set_bytes(a.bytes() + expected.offsets.bytes() + expected.indices.bytes() + expected.values.words.bytes());

    run_both(contest, [&](auto& library, trial& trial) {
        const auto handle = SPARSE_NEW(Create, Destroy)();
        const auto general = SPARSE_NEW(CreateMatDescr, DestroyMatDescr)();
        const auto by_rows = SPARSE_ENUM(DIRECTION_ROW);
        const auto count_blocks = SPARSE(Xcsr2bsrNnz);
        const auto fill_blocks = SPARSE_TYPED(a.type, csr2bsr);
        device_csr c(expected.rows, expected.columns, a.type);
        const auto count = [&](int* total) {
            count_blocks(handle, by_rows, a.rows, a.columns, general, a.offsets.get(), a.indices.get(), side, general,
                         c.offsets.get(), total);
        };
        const auto fill = [&] {
            fill_blocks(handle, by_rows, a.rows, a.columns, general, a.values.get(), a.offsets.get(), a.indices.get(),
                        side, general, c.values.get(), c.offsets.get(), c.indices.get());
        };
        count_and_fill(trial, c, count, fill, cells);
        expect_equal(c.offsets, expected.offsets, "offsets");
        expect_equal(c.indices, expected.indices, "block columns");
        expect_equal(c.values, expected.values.words, "values");
    });
}

void bsr_to_csr(const input& input, contest& contest)
{
    const host_csr blocks = in_blocks(input.host);
    const auto expected = summarise<fingerprint>(blocks, [&](fingerprint& set, std::int64_t block, int i, int j) {
        for (int cell = 0; cell < cells; ++cell) {
            set.add(blocks.values.hash(block * cells + cell, i * side + cell / side, j * side + cell % side));
        }
    });
    const device_csr a(blocks);
    device_csr c(a.rows * side, a.columns * side, a.type);
    c.allocate(expected.entries);
    contest.set_bytes(a.bytes() + c.bytes());

    run_both(contest, [&](auto& library, trial& trial) {
        const auto handle = SPARSE_NEW(Create, Destroy)();
        const auto general = SPARSE_NEW(CreateMatDescr, DestroyMatDescr)();
        const auto expand = SPARSE_TYPED(a.type, bsr2csr);
        const auto run = [&] {
            expand(handle, SPARSE_ENUM(DIRECTION_ROW), a.rows, a.columns, general, a.values.get(), a.offsets.get(),
                   a.indices.get(), side, general, c.values.get(), c.offsets.get(), c.indices.get());
        };
        trial.time(run, [&] { c.poison(); });
        expect_entries(c, expected);
    });
}

} // namespace

std::vector<family> block_families()
{
    return {{"csr-to-bsr", blocked_input, csr_to_bsr}, {"bsr-to-csr", blocked_input, bsr_to_csr}};
}

} // namespace bench
