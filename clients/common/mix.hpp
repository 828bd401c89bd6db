// The source of the tests' and the benchmarks' random numbers. The published figures rest on these very bits.
#pragma once

#include <cstdint>

namespace clients {

constexpr std::uint64_t mix_step = 0x9e3779b97f4a7c15;

/// What SplitMix64 gives in the state `bits`, which it then raises by `mix_step`. A bijection.
constexpr std::uint64_t mix(std::uint64_t bits)
{
    bits += mix_step;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

} // namespace clients
