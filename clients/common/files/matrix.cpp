#include "common/files/matrix.hpp"

#include "common/files/failure.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

namespace clients::files {

sprocket_value_type index_type_of(const matrix& a)
{
    return index_type_for(std::max({a.rows, a.columns, a.values.size()}));
}

void require_whole_blocks(const matrix& a)
{
    if (a.block_rows < 1 || a.block_columns < 1 || a.rows % a.block_rows != 0 || a.columns % a.block_columns != 0) {
        fail("blocks of ", a.block_rows, " x ", a.block_columns, " do not divide a matrix of ", a.rows, " x ",
             a.columns, ", as those of a .npz file must");
    }
}

void require_sums_fit(const matrix& a)
{
    const sprocket_value_type type = a.values.type();
    if (!is_integer(type) || type == SPROCKET_BOOL) {
        return;
    }
    const __int128 range = __int128{1} << (8 * size_of(type) - 1);
    const __int128 least = is_unsigned(type) ? 0 : -range;
    const auto fits = [&](__int128 sum) { return sum >= least && sum < least + 2 * range; };
    const auto value_at = [&](std::int64_t i) {
        return type == SPROCKET_UINT64 ? __int128{a.values.data<std::uint64_t>()[i]} : __int128{a.values.integer(i)};
    };

    // Every sum lies between these two, which spares most matrices the sort.
    __int128 negatives = 0;
    __int128 positives = 0;
    for (std::int64_t i = 0; i < a.values.size(); ++i) {
        (value_at(i) < 0 ? negatives : positives) += value_at(i);
    }
    if (fits(negatives) && fits(positives)) {
        return;
    }

    std::vector<std::tuple<std::int64_t, std::int64_t, std::int64_t>> entries;
    entries.reserve(a.values.size());
    for_each_entry(a, [&](std::int64_t row, std::int64_t column, std::int64_t position) {
        entries.emplace_back(row, column, position);
    });
    std::sort(entries.begin(), entries.end());
    for (auto entry = entries.begin(); entry != entries.end();) {
        const std::int64_t row = std::get<0>(*entry);
        const std::int64_t column = std::get<1>(*entry);
        __int128 sum = 0;
        for (; entry != entries.end() && std::get<0>(*entry) == row && std::get<1>(*entry) == column; ++entry) {
            sum += value_at(std::get<2>(*entry));
        }
        if (!fits(sum)) {
            fail("the sum of the duplicates at row ", row + 1, ", column ", column + 1, " (counted from 1) overflows ",
                 name_of(type));
        }
    }
}

} // namespace clients::files
