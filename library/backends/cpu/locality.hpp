// Whether accesses find their data in the cache, and fetching it early where they do not.
#pragma once

#include "backends/cpu/team.hpp"
#include "model/arrays.hpp"

#include <bitset>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace sprocket::detail::cpu {

enum class cache_level { second = 2, first = 3 };

/// Starts to load element i, which need not exist.
template <cache_level Into = cache_level::first>
void prefetch(const void* array, int64_t i, std::size_t element_bytes)
{
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(array) + i * element_bytes;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array.
    __builtin_prefetch(reinterpret_cast<const void*>(address), 0, static_cast<int>(Into));
}

/// Copies past the caches where the processor can, which spares it a read of the target. That must be aligned to 16
/// bytes, and other threads see it only after end_streaming().
template <std::size_t Bytes>
void stream(void* to, const void* from)
{
#ifdef __SSE2__
    if constexpr (Bytes % 64 == 0) {
        for (std::size_t i = 0; i < Bytes / sizeof(__m128i); ++i) {
            _mm_stream_si128(static_cast<__m128i*>(to) + i, _mm_loadu_si128(static_cast<const __m128i*>(from) + i));
        }
        return;
    }
#endif
    std::memcpy(to, from, Bytes);
}

inline void end_streaming()
{
#ifdef __SSE2__
    _mm_sfence();
#endif
}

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
