// Values read in one order, whether they are a sparse matrix's entries or a dense matrix's rows one after another.
#pragma once

#include "core/views.hpp"
#include "primitives/divisor.hpp"
#include "primitives/wave.hpp"

namespace sprocket::detail {

struct element_sequence {
    value_array values;
    extent count;

    element_sequence(value_array values, extent count) : values(values), count(count), columns_(1) {}

    explicit element_sequence(const dense_view& a)
        : values(a.values), count(a.elements()), row_stride_(a.row_stride), column_stride_(a.column_stride),
          contiguous_((a.column_stride == 1 || a.columns == 1) && (a.row_stride == a.columns || a.rows == 1)),
          columns_(a.columns)
    {
    }

    template <class Word, int Items>
    SPROCKET_DEVICE void load(wave_slice<Items> slice, Word (&items)[Items]) const
    {
        if (contiguous_) {
            slice.load(items, [&](int64_t i) { return values.get<Word>(i); });
            return;
        }
        slice.load(items, [&](int64_t i) {
            const auto [row, column] = columns_.divide(i);
            return values.get<Word>(row * row_stride_ + column * column_stride_);
        });
    }

private:
    int64_t row_stride_ = 0;
    int64_t column_stride_ = 0;
    bool contiguous_ = true;
    divisor columns_;
};

} // namespace sprocket::detail
