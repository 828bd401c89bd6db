// Turns a lambda on numbers, such as `[](u32 a, u32 b) { return a + b; }`, into loops that run it.
//
// Its signature says how the instruction's operands are read and written:
// - A `bool` is the lane's bit of a mask for a vector instruction, and SCC for a scalar one.
// - A `flagged<T>` result is a T and such a bool: a carry, for instance.
// - A parameter that has no operand is VCC or SCC if it is a bool, and otherwise the destination's old value.
#pragma once

#include "emulator/wave.hpp"

#include <utility>

namespace clients::emulator {

template <class T>
struct flagged {
    T value;
    bits_type<T> flag; ///< 0 or 1. As a bool, it would keep loops from vectorising.
};

struct number_type {
    int width = 0; ///< 1 for a bool, and 0 for no number at all
    bool is_real = false;
};

/// Where the lanes' values lie. Only those of 64 bits have a `high` half.
struct lane_values {
    const u32* low;
    const u32* high;
};

struct lane_results {
    lane_words low;
    lane_words high;
    lane_words flags; ///< all ones or all zeros
};

struct operation {
    static constexpr int most_sources = 3;

    number_type result;
    bool has_flag;
    int source_count;
    std::array<number_type, most_sources> sources;
    flagged<u64> (*once)(u64, u64, u64);
    void (*on_lanes)(const lane_values* sources, lane_results* results);
};

namespace detail {

template <class T>
constexpr number_type type_of{std::is_same_v<T, bool> ? 1 : width_of<T>, is_real<T>};

template <class Result>
struct result_traits {
    static constexpr number_type type = type_of<Result>;
    static constexpr bool has_flag = false;
    static flagged<bits_type<Result>> split(Result result) { return {to_bits(result), false}; }
};

template <class T>
struct result_traits<flagged<T>> {
    static constexpr number_type type = type_of<T>;
    static constexpr bool has_flag = true;
    static flagged<bits_type<T>> split(flagged<T> result) { return {to_bits(result.value), result.flag}; }
};

template <>
struct result_traits<bool> {
    static constexpr number_type type{};
    static constexpr bool has_flag = true;
    static flagged<u32> split(bool result) { return {0, result}; }
};

template <class T>
T lane_of(lane_values values, int lane)
{
    if constexpr (sizeof(T) == 8) {
        return from_bits<T>(values.low[lane] | u64{values.high[lane]} << 32);
    } else {
        return from_bits<T>(values.low[lane]);
    }
}

template <class Function, class Result, class... Source, std::size_t... I>
operation loops_of(std::index_sequence<I...> /*sources*/)
{
    using traits = result_traits<Result>;
    const auto once = [](u64 a, u64 b, u64 c) {
        const u64 sources[] = {a, b, c};
        const auto [bits, flag] = traits::split(Function{}(from_bits<Source>(sources[I])...));
        return flagged<u64>{bits, flag};
    };
    const auto on_lanes = [](const lane_values* from, lane_results* to) {
        const lane_values sources[] = {from[I]...};
        SPROCKET_INDEPENDENT_LANES
        for (int lane = 0; lane < wave_size; ++lane) {
            const auto result = traits::split(Function{}(lane_of<Source>(sources[I], lane)...));
            if constexpr (traits::type.width > 0) {
                to->low[lane] = static_cast<u32>(result.value);
            }
            if constexpr (traits::type.width > 32) {
                to->high[lane] = result.value >> 32;
            }
            if constexpr (traits::has_flag) {
                to->flags[lane] = -static_cast<u32>(result.flag);
            }
        }
    };
    return {traits::type, traits::has_flag, sizeof...(Source), {type_of<Source>...}, once, on_lanes};
}

template <class Function, class Result, class... Source>
operation operation_of(Result (Function::* /*call*/)(Source...) const)
{
    return loops_of<Function, Result, Source...>(std::index_sequence_for<Source...>{});
}

} // namespace detail

template <class Function>
operation operation_of(Function /*lambda*/)
{
    return detail::operation_of(&Function::operator());
}

} // namespace clients::emulator
