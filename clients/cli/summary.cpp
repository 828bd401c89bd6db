#include "cli/summary.hpp"

#include <algorithm>
#include <cmath>

namespace clients::cli {
namespace {

constexpr std::int64_t slice_height = 32;

/// The length of each row that has entries.
class row_counter {
public:
    /// A counter for each row, unless rows so outnumber entries that it is cheaper to list the entries' rows.
    explicit row_counter(const files::matrix& a) : listing_(a.rows > a.values.size()), numbers_(listing_ ? 0 : a.rows) {}

    void add(std::int64_t row)
    {
        if (listing_) {
            numbers_.push_back(row);
        } else {
            ++numbers_[row];
        }
    }

    /// Calls `visit(row, length)` in order.
    template <class Visit>
    void for_each_row(const Visit& visit)
    {
        if (listing_) {
            std::sort(numbers_.begin(), numbers_.end());
            for (auto first = numbers_.begin(); first != numbers_.end();) {
                const auto last = std::upper_bound(first, numbers_.end(), *first);
                visit(*first, last - first);
                first = last;
            }
            return;
        }
        for (std::size_t row = 0; row < numbers_.size(); ++row) {
            if (numbers_[row] != 0) {
                visit(static_cast<std::int64_t>(row), numbers_[row]);
            }
        }
    }

private:
    bool listing_;
    std::vector<std::int64_t> numbers_;
};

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
        s.bytes.emplace_back("bsr", compressed(real(a.rows) / real(s.block->rows), count_blocks(a, *s.block), block_bytes));
    }
}

} // namespace

summary summarise(const files::matrix& a, std::optional<block_shape> block)
{
    summary s;
    row_counter counter(a);
    long double sum = 0;
    for_each_entry(a, [&](std::int64_t row, std::int64_t column, std::int64_t position) {
        const double magnitude = a.values.magnitude(position);
        sum += magnitude;
        ++s.entries;
        s.explicit_zeros += magnitude == 0 ? 1 : 0;
        s.lower_bandwidth = std::max(s.lower_bandwidth, row - column);
        s.upper_bandwidth = std::max(s.upper_bandwidth, column - row);
        counter.add(row);
    });
    s.magnitude_sum = static_cast<double>(sum);

    std::vector<std::int64_t> lengths;
    std::int64_t slots = 0;
    std::int64_t slice = -1;
    std::int64_t slice_width = 0;
    counter.for_each_row([&](std::int64_t row, std::int64_t length) {
        lengths.push_back(length);
        if (row / slice_height != slice) {
            slice = row / slice_height;
            slice_width = 0;
        }
        slots += slice_height * std::max<std::int64_t>(length - slice_width, 0);
        slice_width = std::max(slice_width, length);
    });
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
