// Where entries are, and which entry is at a place.
#pragma once

#include "backends/step.hpp"
#include "model/casts.hpp"

namespace sprocket::detail::pointwise {

struct cell {
    int64_t at; ///< among the values
    int64_t row;
    int64_t column;
};

/// The entries of a dense or COO matrix, in the order of memory.
class cells {
public:
    explicit cells(const matrix_view& a)
        : rows_(a.row_indices), columns_(a.column_indices), line_(a.column_major ? a.rows : a.columns),
          stride_(a.leading_dimension), column_major_(a.column_major)
    {
    }

    SPROCKET_DEVICE cell operator[](int64_t i) const
    {
        if (columns_) {
            return {i, rows_.get(i), columns_.get(i)};
        }
        const int64_t line = i / line_;
        const int64_t within = i - line * line_;
        return {line * stride_ + within, column_major_ ? within : line, column_major_ ? line : within};
    }

private:
    index_array rows_;
    index_array columns_;
    int64_t line_;
    int64_t stride_;
    bool column_major_;
};

/// Looks entries up in canonical CSR or COO.
class finder {
public:
    explicit finder(const matrix_view& a)
        : offsets_(a.offsets), rows_(a.row_indices), columns_(a.column_indices), entries_(extent_of(a))
    {
    }

    SPROCKET_DEVICE explicit operator bool() const { return bool{columns_}; }

    /// Its position, or -1.
    SPROCKET_DEVICE int64_t operator()(int64_t row, int64_t column) const
    {
        int64_t low = offsets_ ? offsets_.get(row) : 0;
        for (int64_t high = offsets_ ? offsets_.get(row + 1) : entries_.get(); low < high;) {
            const int64_t middle = low + ((high - low) >> 1);
            const int64_t found_row = offsets_ ? row : rows_.get(middle);
            const int64_t ahead = found_row != row ? row - found_row : column - columns_.get(middle);
            if (ahead == 0) {
                return middle;
            }
            low = ahead > 0 ? middle + 1 : low;
            high = ahead > 0 ? high : middle;
        }
        return -1;
    }

private:
    index_array offsets_;
    index_array rows_;
    index_array columns_;
    extent entries_;
};

/// The values of a matrix, of which the device may know that fewer are in use.
class value_span {
public:
    explicit value_span(const matrix_view& a)
        : entries_(a.is_dense() ? extent(a.value_count()) : extent_of(a)), each_(a.values_per_entry())
    {
    }

    extent to_visit() const { return each_ == 1 ? entries_ : extent(entries_.bound * each_); }
    SPROCKET_DEVICE bool has(int64_t i) const { return each_ == 1 || i < entries_.get() * each_; }

private:
    extent entries_;
    int64_t each_;
};

struct fill_value {
    value_array to;
    uint64_t low;

    SPROCKET_DEVICE void operator()(int64_t i) const { store_value(to, i, {low, 0}); }
};

/// What Machine::lower starts from. Read as a position it is -1, and as a double NaN.
template <class Machine>
void fill_with_greatest(const Machine& machine, void* words, int64_t count)
{
    machine.for_each(words != nullptr ? count : 0, fill_value{{words, SPROCKET_UINT64}, UINT64_MAX});
}

} // namespace sprocket::detail::pointwise
