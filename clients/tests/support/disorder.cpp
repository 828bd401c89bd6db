#include "tests/support/disorder.hpp"

#include <algorithm>

namespace clients::tests {

using std::int64_t;

coo_matrix disordered(const coo_matrix& a, disorder kind, dice& roll)
{
    index_list order = reference::identity(a.entries());
    if (a.entries() < 2) {
        return a;
    }
    const auto shuffle = [&] {
        order =
            reference::gather(order, generate::permutation(static_cast<int64_t>(order.size()), roll.below(1 << 30)));
    };
    const int64_t some = roll.below(a.entries() - 1);
    switch (kind) {
    case disorder::shuffled_duplicates:
    case disorder::sorted_duplicates:
        for (int64_t i = 0; i < a.entries() / 2; ++i) {
            order.push_back(roll.below(a.entries()));
        }
        order.insert(order.end(), roll.one_in(8) ? 600 : 3, some); // more than one leaf of a sum
        kind == disorder::sorted_duplicates ? std::sort(order.begin(), order.end()) : shuffle();
        break;
    case disorder::shuffled: shuffle(); break;
    case disorder::shuffled_within_rows: {
        shuffle();
        const auto lots = order;
        std::sort(order.begin(), order.end(), [&](int64_t i, int64_t j) {
            return std::pair(a.row_indices[i], lots[i]) < std::pair(a.row_indices[j], lots[j]);
        });
        break;
    }
    case disorder::one_swap: std::swap(order[some], order[some + 1]); break;
    case disorder::one_duplicate: order[some + 1] = some; break;
    case disorder::none: break;
    }
    return reference::gather(a, order);
}

reference::stored_matrix random_arrays(const form& how, int64_t entries, disorder kind, generate::content values,
                                       dice& roll)
{
    const bool has_blocks = how.format == SPROCKET_BSR;
    const int64_t cells = has_blocks ? how.block_height * how.block_width : 1;
    int64_t rows = has_blocks ? (how.rows + how.block_height - 1) / how.block_height : how.rows;
    int64_t columns = has_blocks ? (how.columns + how.block_width - 1) / how.block_width : how.columns;
    if (how.format == SPROCKET_CSC) {
        std::swap(rows, columns);
    }
    const int64_t mean = std::clamp<int64_t>(entries / cells / rows, 1, columns);
    const generate::shape shape{"", rows, columns,
                                [=](int64_t row) { return row % 5 == 3 ? 0 : std::min(columns, mean + row % 3); }};
    const coo_matrix pattern = disordered(sorted_matrix(shape, SPROCKET_INT8, {}, roll.below(1 << 30)), kind, roll);

    form plain = how;
    plain.format = has_blocks ? SPROCKET_CSR : how.format;
    reference::stored_matrix a =
        reference::store(how.format == SPROCKET_CSC ? reference::transpose(pattern) : pattern, plain);
    a.values = generate::values(a.entries * cells, how.value_type, values, roll.below(1 << 30));
    return a;
}

sprocket_defect damage(reference::stored_matrix& a, const form& how, dice& roll)
{
    const int64_t least = int64_t{INT32_MIN} - how.base; // stored as INT32_MIN, from which the base cannot be taken
    if (!a.offsets.empty() && roll.one_in(2)) {
        const int64_t where = roll.pick<int64_t>(
            {0, roll.below(static_cast<int64_t>(a.offsets.size())), static_cast<int64_t>(a.offsets.size()) - 1});
        a.offsets[where] = roll.pick<int64_t>({-3, a.entries + 1, a.entries + 100'000, INT32_MAX - 1, least});
        return SPROCKET_BAD_OFFSET;
    }
    const bool in_rows = a.column_indices.empty() || (!a.row_indices.empty() && roll.one_in(2));
    const int64_t width = how.format == SPROCKET_BSR ? how.block_width : 1;
    const int64_t end = in_rows ? how.rows : (how.columns + width - 1) / width;
    const int64_t far = how.index_type == SPROCKET_INDEX64 ? int64_t{1} << 32 : INT32_MAX - 1;
    (in_rows ? a.row_indices : a.column_indices)[roll.pick<int64_t>({0, roll.below(a.entries), a.entries - 1})] =
        roll.pick<int64_t>({end, end + 100'000, far, -4, least});
    return SPROCKET_BAD_INDEX;
}

} // namespace clients::tests
