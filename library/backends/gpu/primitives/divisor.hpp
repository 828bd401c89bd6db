// Division by a number that the host knows, as a multiplication: GPUs have no integer divide.
#pragma once

#include "backends/gpu/platform/kernel.hpp"
#include "model/arithmetic.hpp"

#include <type_traits>

namespace sprocket::detail {

class divisor {
public:
    struct result {
        int64_t quotient;
        int64_t remainder;
    };

    /// Zero acts as one, for shapes with nothing to divide.
    explicit divisor(int64_t value) : value_(greater<int64_t>(value, 1)), reciprocal_(UINT64_MAX / value_) {}

    /// `dividend` is not negative, so the estimate is at most one too small.
    SPROCKET_DEVICE result divide(int64_t dividend) const
    {
        const auto estimate = static_cast<int64_t>(multiply_high(static_cast<uint64_t>(dividend), reciprocal_));
        const int64_t rest = dividend - estimate * value_;
        return rest < value_ ? result{estimate, rest} : result{estimate + 1, rest - value_};
    }

private:
    int64_t value_;
    uint64_t reciprocal_;
};

/// For dividends in [0, 2^31), where one 32-bit multiplication gives the exact quotient.
class narrow_divisor {
public:
    struct result {
        int32_t quotient;
        int32_t remainder;
    };

    /// `value` is positive.
    explicit narrow_divisor(int32_t value)
        : value_(value), shift_(31 + bits_for(value)),
          reciprocal_(static_cast<uint32_t>((uint64_t{1} << shift_) / value + 1))
    {
    }

    SPROCKET_DEVICE result divide(int32_t dividend) const
    {
        const auto quotient = static_cast<int32_t>(uint64_t{reciprocal_} * static_cast<uint32_t>(dividend) >> shift_);
        return {quotient, dividend - quotient * value_};
    }

private:
    int32_t value_;
    int shift_;
    uint32_t reciprocal_;
};

template <class Index>
using divisor_for = std::conditional_t<sizeof(Index) == 4, narrow_divisor, divisor>;

/// Finds the row and column of the element some steps after an origin, counting row by row, with no 64-bit division.
class row_splitter {
public:
    /// Steps are below this.
    static constexpr uint32_t reach = 1 << 14;

    template <class Index>
    struct coordinates {
        Index row;
        Index column;
    };

    struct origin {
        int64_t row;
        int64_t column;
        uint32_t lead; ///< its column, as if longer rows had only their last `reach` elements
    };

    explicit row_splitter(int64_t columns)
        : columns_(columns), exact_(columns),
          short_columns_(static_cast<uint32_t>(lesser<int64_t>(greater<int64_t>(columns, 1), reach))),
          reciprocal_(static_cast<uint32_t>(divide_up(int64_t{1} << 31, short_columns_)))
    {
    }

    SPROCKET_DEVICE origin at(int64_t position) const
    {
        const auto [row, column] = exact_.divide(position);
        return at(row, column);
    }

    SPROCKET_DEVICE origin at(int64_t row, int64_t column) const
    {
        return {row, column, static_cast<uint32_t>(greater<int64_t>(0, column - (columns_ - short_columns_)))};
    }

    /// How many rows end within some steps of an origin that has this lead.
    SPROCKET_DEVICE uint32_t rows_after(uint32_t lead, uint32_t steps) const
    {
        return static_cast<uint32_t>(uint64_t{2 * (lead + steps)} * reciprocal_ >> 32);
    }

    template <class Index>
    SPROCKET_DEVICE coordinates<Index> after(origin start, uint32_t steps) const
    {
        using Unsigned = std::make_unsigned_t<Index>;
        const uint32_t rows = rows_after(start.lead, steps);
        return {
            static_cast<Index>(static_cast<Unsigned>(start.row) + rows),
            static_cast<Index>(static_cast<Unsigned>(start.column) + steps - rows * static_cast<Unsigned>(columns_))};
    }

private:
    int64_t columns_;
    divisor exact_;
    uint32_t short_columns_;
    uint32_t reciprocal_;
};

} // namespace sprocket::detail
