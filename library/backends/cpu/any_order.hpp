// The last resort of a captured call of the drop-in, which has no scratch for a sort.
#pragma once

#include "backends/cpu/team.hpp"
#include "model/merge.hpp"
#include "model/views.hpp"

namespace sprocket::detail::cpu {

/// visit(column, sum) for each position of a row in any order. It takes the square of the row's length.
template <class Word, class Visit>
void for_each_sum(const csr_view& a, int64_t row, Visit visit)
{
    const range entries{a.offsets.get(row), a.offsets.get(row + 1)};
    for (int64_t i = entries.first; i < entries.last; ++i) {
        const int64_t column = a.indices.get(i);
        duplicate_merge<Word> sum(SPROCKET_ASSEMBLE_SUM, a.values.type);
        int64_t j = entries.first;
        while (a.indices.get(j) != column) {
            ++j;
        }
        if (j == i) {
            for (; j < entries.last; ++j) {
                if (a.indices.get(j) == column) {
                    sum.take(a.values.get<Word>(j));
                }
            }
            visit(column, sum.result());
        }
    }
}

} // namespace sprocket::detail::cpu
