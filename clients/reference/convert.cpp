#include "reference/convert.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace clients::reference {
namespace {

using std::int64_t;

template <class T>
std::vector<T> pick(const std::vector<T>& from, const index_list& order)
{
    std::vector<T> to;
    to.reserve(order.size());
    for (const int64_t position : order) {
        to.push_back(from[position]);
    }
    return to;
}

} // namespace

index_list identity(int64_t count)
{
    index_list order(count);
    std::iota(order.begin(), order.end(), 0);
    return order;
}

number_list gather(const number_list& from, const index_list& order)
{
    return pick(from, order);
}

index_list gather(const index_list& from, const index_list& order)
{
    return pick(from, order);
}

coo_matrix gather(const coo_matrix& from, const index_list& order)
{
    return {from.rows, from.columns, pick(from.row_indices, order), pick(from.column_indices, order),
            pick(from.values, order)};
}

index_list row_lengths(const csr_matrix& a)
{
    index_list lengths(a.rows);
    for (int64_t row = 0; row < a.rows; ++row) {
        lengths[row] = a.offsets[row + 1] - a.offsets[row];
    }
    return lengths;
}

coo_matrix to_coo(const csr_matrix& a)
{
    coo_matrix b{a.rows, a.columns, {}, a.indices, a.values};
    for (int64_t row = 0; row < a.rows; ++row) {
        b.row_indices.resize(a.offsets[row + 1], row);
    }
    return b;
}

csr_matrix to_csr(const coo_matrix& a)
{
    csr_matrix b{a.rows, a.columns, index_list(a.rows + 1), index_list(a.entries()), number_list(a.entries())};
    for (const int64_t row : a.row_indices) {
        ++b.offsets[row + 1];
    }
    std::partial_sum(b.offsets.begin(), b.offsets.end(), b.offsets.begin());
    index_list next = b.offsets;
    for (int64_t from = 0; from < a.entries(); ++from) {
        const int64_t to = next[a.row_indices[from]]++;
        b.indices[to] = a.column_indices[from];
        b.values[to] = a.values[from];
    }
    return b;
}

dense_matrix to_dense(const csr_matrix& a)
{
    dense_matrix b{a.rows, a.columns, number_list(a.rows * a.columns)};
    for (int64_t row = 0; row < a.rows; ++row) {
        for (int64_t entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry) {
            b.at(row, a.indices[entry]) = a.values[entry];
        }
    }
    return b;
}

csr_matrix all_elements(const dense_matrix& a)
{
    csr_matrix b{a.rows, a.columns, {0}, {}, a.values};
    const index_list every_column = identity(a.columns);
    for (int64_t row = 0; row < a.rows; ++row) {
        b.indices.insert(b.indices.end(), every_column.begin(), every_column.end());
        b.offsets.push_back((row + 1) * a.columns);
    }
    return b;
}

csr_matrix transpose(const csr_matrix& a)
{
    return to_csr(transpose(to_coo(a)));
}

coo_matrix transpose(coo_matrix a)
{
    std::swap(a.rows, a.columns);
    std::swap(a.row_indices, a.column_indices);
    return a;
}

index_list sorting_order(const coo_matrix& a)
{
    std::vector<std::tuple<int64_t, int64_t, int64_t>> keys(a.entries());
    for (int64_t entry = 0; entry < a.entries(); ++entry) {
        keys[entry] = {a.row_indices[entry], a.column_indices[entry], entry};
    }
    std::sort(keys.begin(), keys.end());
    index_list order(a.entries());
    std::transform(keys.begin(), keys.end(), order.begin(), [](const auto& key) { return std::get<2>(key); });
    return order;
}

csr_matrix sort_rows(const csr_matrix& a)
{
    const index_list order = sorting_order(to_coo(a));
    return {a.rows, a.columns, a.offsets, pick(a.indices, order), pick(a.values, order)};
}

} // namespace clients::reference
