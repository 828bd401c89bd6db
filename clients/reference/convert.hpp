// Conversions and sorts, as plain serial code. Nothing here sums duplicates, and every reordering is stable.
#pragma once

#include "common/number.hpp"

namespace clients::reference {

/// 0, 1, ..., count - 1.
index_list identity(std::int64_t count);

/// Element i of the result is from[order[i]].
number_list gather(const number_list& from, const index_list& order);
index_list gather(const index_list& from, const index_list& order);
coo_matrix gather(const coo_matrix& from, const index_list& order);

index_list row_lengths(const csr_matrix& a);

coo_matrix to_coo(const csr_matrix& a);
/// The entries may come in any order, which each row keeps.
csr_matrix to_csr(const coo_matrix& a);

/// Of duplicates, the last wins.
dense_matrix to_dense(const csr_matrix& a);
/// Stores every element, zeros too; a rule of prune.hpp then makes it sparse.
csr_matrix all_elements(const dense_matrix& a);

/// Also turns CSR into CSC and back. Conjugates nothing.
csr_matrix transpose(const csr_matrix& a);
coo_matrix transpose(coo_matrix a);

/// Where each entry of `a` sorted by row, then by column, comes from.
index_list sorting_order(const coo_matrix& a);
csr_matrix sort_rows(const csr_matrix& a);

} // namespace clients::reference
