// Values read in one order, whether they are a sparse matrix's entries or a dense matrix's rows one after another.
#pragma once

#include "backends/cpu/rows.hpp"

namespace sprocket::detail::cpu {

class elements {
public:
    /// How many a loop takes at a time, so that they stay in the first-level cache.
    static constexpr int block = 1024;

    explicit elements(const matrix_view& a)
        : a_(a.is_dense() ? dense_of(a) : dense_view::row_major(1, 0, 0, values_of(a))),
          is_contiguous_((a_.column_stride == 1 || a_.columns == 1) && (a_.row_stride == a_.columns || a_.rows == 1))
    {
    }

    value_type type() const { return a_.values.type; }

    /// visit(first, count, values) for each block of a range.
    template <class Word, class Visit>
    void for_each_block(range among, Visit visit) const
    {
        Word gathered[block];
        for (int64_t first = among.first; first < among.last;) {
            const int count = count_before(among.last, first, block - static_cast<int>(first % 64));
            visit(first, count, read(first, count, gathered));
            first += count;
        }
    }

    /// Returns where they lie, or else `gathered`.
    template <class Word>
    const Word* read(int64_t first, int count, Word* gathered) const
    {
        const auto* const values = static_cast<const Word*>(a_.values.data);
        if (is_contiguous_) {
            return values + first;
        }
        const dense_view a = a_;
        for (int64_t k = 0, row = first / a.columns, column = first % a.columns; k < count; ++row, column = 0) {
            for (; k < count && column < a.columns; ++k, ++column) {
                gathered[k] = values[a.position(row, column)];
            }
        }
        return gathered;
    }

private:
    dense_view a_;
    bool is_contiguous_;
};

} // namespace sprocket::detail::cpu
