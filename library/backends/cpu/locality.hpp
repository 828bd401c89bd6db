// Whether indices stay near each other, as a mesh's do, or send each access to another cache line.
#pragma once

#include "backends/cpu/team.hpp"
#include "model/arrays.hpp"

#include <bitset>

namespace sprocket::detail::cpu {

/// Whether the entries are few, or samples of them each hold few different indices. Those need not be in range.
inline bool stays_in_cache(index_array indices, int64_t entries)
{
    constexpr int64_t cached_entries = 1 << 17;
    constexpr int samples = 3;
    constexpr int sample_size = 1 << 13;
    constexpr int hash_bits = 15;
    std::size_t lines = 0;
    for (int sample = 0; sample < samples && entries > cached_entries; ++sample) {
        std::bitset<1 << hash_bits> seen;
        const int64_t first = range{0, entries}.share(sample, samples).first;
        for (int64_t i = first; i < first + sample_size; ++i) {
            seen[static_cast<uint32_t>(indices.without_base().get(i) / 2) * 0x9e3779b9U >> (32 - hash_bits)] = true;
        }
        lines += seen.count();
    }
    return lines <= samples * sample_size / 2;
}

} // namespace sprocket::detail::cpu
