// CSR to BSR and back, with blocks stored row by row. They are 3 x 3 unless the family says otherwise.
#include "benchmarks/checks.hpp"
#include "benchmarks/families.hpp"
#include "benchmarks/native_api.hpp"
#include "benchmarks/sparse_api.hpp"

#include <utility>

namespace bench {
namespace {

constexpr int side = 3;
constexpr int cells = side * side;

/// The result has a block's values for each entry.
host_csr in_blocks(const host_csr& csr, int height = side, int width = side)
{
    const auto first_entry = [&](std::int64_t block_row) {
        return csr.offsets[std::min<std::int64_t>(block_row * height, csr.rows)];
    };
    host_pattern blocks = pattern_from_rows(
        (csr.rows - 1) / height + 1, (csr.columns - 1) / width + 1,
        [&](int row) { return first_entry(row + 1) - first_entry(row); },
        [&](int row, int* out, int count) {
            const int* const columns = csr.indices.data() + first_entry(row);
            std::transform(columns, columns + count, out, [=](int column) { return column / width; });
            // A few rows may be too long to sort.
            for (int* end = std::is_sorted_until(out, out + count); height <= side && end != out + count;) {
                int* const middle = std::exchange(end, std::is_sorted_until(end, out + count));
                std::vector<int> merged(end - out);
                std::merge(out, middle, middle, end, merged.begin());
                std::copy(merged.begin(), merged.end(), out);
            }
        });

    host_values values = host_values::zeros(csr.values.type, blocks.size() * height * width);
    parallel_entries(csr, [&](std::int64_t, int row, int column) {
        const int* const indices = blocks.indices.data();
        const int* const block = std::lower_bound(indices + blocks.offsets[row / height],
                                                  indices + blocks.offsets[row / height + 1], column / width);
        values.draw(((block - indices) * height + row % height) * width + column % width, row, column);
    });
    return {std::move(blocks), std::move(values)};
}

/// `plain` gives the shape in elements.
sprocket_matrix bsr_view(const device_csr& blocks, const device_csr& plain, int height = side, int width = side)
{
    sprocket_matrix view = view_of(blocks);
    view.format = SPROCKET_BSR;
    view.rows = plain.rows;
    view.columns = plain.columns;
    view.block_height = height;
    view.block_width = width;
    return view;
}

template <int Height, int Width>
void csr_to_bsr(const input& input, contest& contest)
{
    const device_csr& a = input.device;
    const host_csr expected = in_blocks(input.host, Height, Width);
    contest.set_bytes(a.bytes() + index_bytes(expected.offsets.size() + expected.indices.size(), a.width) +
                      expected.values.words.bytes());
    const auto check = [&](const device_csr& c) {
        expect_indices(c.offsets, expected.offsets, c.width, "offsets");
        expect_indices(c.indices, expected.indices, c.width, "block columns");
        expect_equal(c.values, expected.values.words, "values");
    };
    if (input.native || Height != side) {
        return contest.run_sprocket([&](trial& trial) {
            device_csr c = input.target(expected.rows, expected.columns);
            sprocket::plan plan = planned(trial, view_of(a), {}, bsr_view(c, a, Height, Width));
            count_and_fill(
                trial, c, [&](int* total) { *total = static_cast<int>(plan.count()); },
                [&] { plan.fill(bsr_view(c, a, Height, Width)); }, Height * Width);
            check(c);
        });
    }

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
        check(c);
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
    const device_csr a(blocks, input.width);
    device_csr c = input.target(a.rows * side, a.columns * side);
    c.allocate(expected.entries);
    contest.set_bytes(a.bytes() + c.bytes());
    if (input.native) {
        return contest.run_sprocket([&](trial& trial) {
            time_fill(trial, bsr_view(a, c), {}, view_of(c), [&] { c.poison(); });
            expect_entries(c, expected);
        });
    }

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
    return {{"csr-to-bsr", blocked_input, csr_to_bsr<side, side>, value_types::all, wide_calls::native},
            {"csr-to-bsr-2x2", tall_input, csr_to_bsr<2, 2>},
            {"csr-to-bsr-4096x1", tall_input, csr_to_bsr<4096, 1>},
            {"bsr-to-csr", blocked_input, bsr_to_csr, value_types::all, wide_calls::native}};
}

} // namespace bench
