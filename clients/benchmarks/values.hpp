// Values whose type is chosen at run time, so that each family is compiled once.
#pragma once

#include "benchmarks/memory.hpp"
#include "benchmarks/parallel.hpp"
#include "benchmarks/random.hpp"

#include <cmath>
#include <cstring>

namespace bench {

struct value_type {
    bool is_double = false;
    bool is_complex = false;

    int parts() const { return is_complex ? 2 : 1; }
    int words() const { return is_double ? 2 * parts() : parts(); }
    std::size_t bytes() const { return words() * sizeof(std::uint32_t); }
    double rounded(double real) const { return is_double ? real : static_cast<float>(real); }
};

/// The magnitude of the real part that host_values::draw gives to this position.
inline double drawn_magnitude(value_type type, int row, int column)
{
    return type.rounded(unit_interval(hash_position(row, column)));
}

struct host_values {
    value_type type;
    host_array<std::uint32_t> words;

    static host_values uninitialised(value_type type, std::int64_t size)
    {
        return {type, host_array<std::uint32_t>(size * type.words())};
    }

    static host_values zeros(value_type type, std::int64_t size)
    {
        host_values values = uninitialised(type, size);
        parallel_ranges(values.words.size(), light_grain, [&](std::int64_t first, std::int64_t last) {
            std::fill_n(&values.words[first], last - first, 0);
        });
        return values;
    }

    /// Stores the value that every input has at (row, column): each part has a random sign and a magnitude in (0, 1].
    void draw(std::int64_t index, int row, int column) const
    {
        std::uint64_t bits = hash_position(row, column);
        for (int part = 0; part < type.parts(); ++part, bits = mix(bits)) {
            const double real = unit_interval(bits) * (1 - 2 * static_cast<int>(bits & 1));
            const std::int64_t slot = index * type.parts() + part;
            if (type.is_double) {
                std::memcpy(&words[2 * slot], &real, sizeof real);
            } else {
                const auto narrow = static_cast<float>(real);
                std::memcpy(&words[slot], &narrow, sizeof narrow);
            }
        }
    }

    /// Of the real part.
    double magnitude(std::int64_t index) const
    {
        return type.is_double ? std::abs(real_part<double>(index)) : std::abs(real_part<float>(index));
    }

    /// Depends on every bit of the value, and on where it stands.
    std::uint64_t hash(std::int64_t index, int row, int column) const
    {
        std::uint64_t bits = hash_position(row, column);
        for (int word = 0; word < type.words(); ++word) {
            bits = mix(bits ^ words[index * type.words() + word]);
        }
        return bits;
    }

    template <class Real>
    Real real_part(std::int64_t index) const
    {
        Real real;
        std::memcpy(&real, &words[index * type.words()], sizeof real);
        return real;
    }
};

} // namespace bench
