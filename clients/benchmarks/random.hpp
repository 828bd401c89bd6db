// Counter-based random numbers: an input is the same on any number of cores.
#pragma once

#include "common/mix.hpp"

namespace bench {

using clients::mix;

constexpr std::uint64_t hash_position(int row, int column)
{
    return mix(static_cast<std::uint64_t>(row) << 32 | static_cast<std::uint32_t>(column));
}

/// Uniform in (0, 1], from the high bits.
constexpr double unit_interval(std::uint64_t bits)
{
    return static_cast<double>(static_cast<std::int64_t>(bits >> 11) + 1) * 0x1p-53;
}

/// Keeps the sequences of one row apart.
enum class random_purpose : std::uint64_t { length = 1, columns, shuffle };

class random_sequence {
public:
    random_sequence(random_purpose purpose, std::int64_t row)
        : counter_(mix(mix(static_cast<std::uint64_t>(purpose)) + row))
    {
    }

    std::uint64_t next() { return mix(counter_++); }
    int below(int bound) { return static_cast<int>((next() >> 32) * bound >> 32); }

private:
    std::uint64_t counter_;
};

/// A shuffle of [0, size) whose elements can be computed one by one.
class random_permutation {
public:
    explicit random_permutation(std::int64_t size) : size_(size)
    {
        while (std::uint64_t{1} << 2 * half_bits_ < size_) {
            ++half_bits_;
        }
    }

    /// A Feistel network over the next power of four, repeated until it lands in range.
    int operator()(std::uint64_t position) const
    {
        const std::uint64_t half_mask = (std::uint64_t{1} << half_bits_) - 1;
        do {
            for (std::uint64_t round = 0; round < 4; ++round) {
                const std::uint64_t low = position & half_mask;
                position = low << half_bits_ | (((position >> half_bits_) ^ mix(4 * low + round)) & half_mask);
            }
        } while (position >= size_);
        return static_cast<int>(position);
    }

private:
    std::uint64_t size_;
    int half_bits_ = 1;
};

} // namespace bench
