#include "cli/summary.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <future>

namespace clients::cli {
namespace {

constexpr std::int64_t slice_height = 32;

/// Calls `visit(row, length)` for each row that has entries, in order.
template <class Visit>
void for_each_row(const files::matrix& a, const Visit& visit)
{
    if (a.rows > a.values.size()) {
        // A counter for each row could take far more memory than the matrix.
        std::vector<std::int64_t> rows;
        for_each_entry(a, [&](std::int64_t row, std::int64_t, std::int64_t) { rows.push_back(row); });
        std::sort(rows.begin(), rows.end());
        for (auto first = rows.begin(); first != rows.end();) {
            const auto last = std::upper_bound(first, rows.end(), *first);
            visit(*first, last - first);
            first = last;
        }
        return;
    }
    files::array lengths(files::index_type_for(a.values.size()), a.rows);
    std::memset(lengths.data(), 0, lengths.bytes());
    for_each_entry(
        a, [&](std::int64_t row, std::int64_t, std::int64_t) { lengths.set_integer(row, lengths.integer(row) + 1); });
    for (std::int64_t row = 0; row < a.rows; ++row) {
        if (lengths.integer(row) != 0) {
            visit(row, lengths.integer(row));
        }
    }
}

/// The figures that need no knowledge of an entry's neighbours.
summary tally_entries(const files::matrix& a)
{
    summary s;
    double recent_sum = 0; // Summing in batches keeps rounding errors from piling up.
    for_each_entry(a, [&](std::int64_t row, std::int64_t column, std::int64_t position) {
        const double magnitude = a.values.magnitude(position);
        recent_sum += magnitude;
        if (++s.entries % 4096 == 0) {
            s.magnitude_sum += std::exchange(recent_sum, 0);
        }
        s.explicit_zeros += magnitude == 0 ? 1 : 0;
        s.lower_bandwidth = std::max(s.lower_bandwidth, row - column);
        s.upper_bandwidth = std::max(s.upper_bandwidth, column - row);
    });
    s.magnitude_sum += recent_sum;
    return s;
}

/// `lengths` are those of the rows that have entries.
row_lengths spread_of(std::vector<std::int64_t>& lengths, std::int64_t rows, std::int64_t entries)
{
    row_lengths spread;
    spread.empty = rows - static_cast<std::int64_t>(lengths.size());
    if (lengths.empty()) {
        return spread;
    }
    spread.shortest = spread.empty > 0 ? 0 : *std::min_element(lengths.begin(), lengths.end());
    spread.longest = *std::max_element(lengths.begin(), lengths.end());
    spread.mean = static_cast<double>(entries) / static_cast<double>(rows);
    if (const std::int64_t middle = (rows - 1) / 2 - spread.empty; middle >= 0) {
        std::nth_element(lengths.begin(), lengths.begin() + middle, lengths.end());
        spread.median = lengths[middle];
    }
    return spread;
}

double count_blocks(const files::matrix& a, block_shape block)
{
    std::vector<std::pair<std::int64_t, std::int64_t>> blocks;
    for_each_entry(a, [&](std::int64_t row, std::int64_t column, std::int64_t) {
        const std::pair place(row / block.rows, column / block.columns);
        if (blocks.empty() || blocks.back() != place) {
            blocks.push_back(place);
        }
    });
    std::sort(blocks.begin(), blocks.end());
    return static_cast<double>(std::unique(blocks.begin(), blocks.end()) - blocks.begin());
}

/// `slots` is the size of Sliced-ELL with its padding.
void add_sizes(const files::matrix& a, double slots, summary& s)
{
    const auto real = [](std::int64_t count) { return static_cast<double>(count); };
    const double value = files::size_of(a.values.type());
    const double element = std::max(value, 1.0); // Where zeros are stored, a pattern takes a bool.
    const double index = files::size_of(files::index_type_for(std::max({a.rows, a.columns, s.entries})));
    const auto compressed = [&](double lines, double entries, double entry_bytes) {
        return (std::ceil(lines) + 1) * index + entries * (index + entry_bytes);
    };
    s.bytes = {{"dense", real(a.rows) * real(a.columns) * element},
               {"csr", compressed(real(a.rows), real(s.entries), value)},
               {"csc", compressed(real(a.columns), real(s.entries), value)},
               {"coo", real(s.entries) * (2 * index + value)},
               {"sliced_ell", compressed(real(a.rows) / slice_height, slots, value)}};
    if (s.block) {
        const double block_bytes = real(s.block->rows) * real(s.block->columns) * element;
        s.bytes.emplace_back("bsr",
                             compressed(real(a.rows) / real(s.block->rows), count_blocks(a, *s.block), block_bytes));
    }
}

} // namespace

summary summarise(const files::matrix& a, std::optional<block_shape> block)
{
    std::future<summary> tally = std::async(std::launch::async, tally_entries, std::cref(a));
    std::vector<std::int64_t> lengths;
    std::int64_t slots = 0;
    std::int64_t slice = -1;
    std::int64_t slice_width = 0;
    for_each_row(a, [&](std::int64_t row, std::int64_t length) {
        lengths.push_back(length);
        if (row / slice_height != slice) {
            slice = row / slice_height;
            slice_width = 0;
        }
        slots += slice_height * std::max<std::int64_t>(length - slice_width, 0);
        slice_width = std::max(slice_width, length);
    });
    summary s = tally.get();
    s.rows = spread_of(lengths, a.rows, s.entries);

    constexpr std::int64_t quick_to_sort = 1'000'000;
    if (block) {
        s.block = block;
    } else if (a.format == files::format::bsr) {
        s.block = {a.block_rows, a.block_columns};
    } else if (s.entries <= quick_to_sort) {
        s.block = {2, 2};
    }
    add_sizes(a, static_cast<double>(slots), s);
    return s;
}

} // namespace clients::cli
