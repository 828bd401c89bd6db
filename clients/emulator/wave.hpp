// All that a wave's instructions can see and change, but for global memory, which is the process's own.
#pragma once

#include "emulator/chip.hpp"
#include "emulator/numbers.hpp"

#include <array>
#include <functional>
#include <span>
#include <stdexcept>

/// Before a loop in which no lane reads what another writes.
#if defined(__clang__)
#define SPROCKET_INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety)")
#else
#define SPROCKET_INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

namespace clients::emulator {

/// A kernel did something wrong, or something that the emulator does not know.
struct fault : std::runtime_error {
    using runtime_error::runtime_error;
};

/// A bit for each lane.
using lane_mask = u64;
constexpr lane_mask all_lanes = low_bits(wave_size);
constexpr int mask_registers = wave_size / 32;

/// One vector register.
struct alignas(32) lane_words : std::array<u32, wave_size> {};

/// Scalar registers that have names. `scc` is 0 or 1, and `null` takes results that nothing reads.
enum scalar_register { vcc = 106, ttmp0 = 108, m0 = 124, exec = 126, scc = 128, null = 130, scalar_registers = 132 };

/// Those from `staging` on are the emulator's own, for instructions that it makes out of simpler ones.
enum vector_register { acc0 = 256, staging = 512, moved_source = 515, vector_registers = 518 };

/// The flat addresses at which shared and scratch memory appear. No host address is as high.
constexpr u64 shared_aperture = u64{1} << 60;
constexpr u64 scratch_aperture = u64{2} << 60;

/// Fills the registers and memory that nothing has written.
constexpr u8 garbage = 0xA5;

struct wave {
    enum class state { running, sleeping, at_barrier, ended };

    std::array<lane_words, vector_registers> v;
    std::array<u32, scalar_registers> s;
    u64 pc; ///< the host address of the next instruction
    state now;
    lane_mask launched;
    std::span<u8> shared;
    std::span<u8> scratch; ///< an equal part for each lane

    u64 pair(int first) const { return s[first] | u64{s[first + 1]} << 32; }

    void set(int first, int count, u64 value)
    {
        s[first] = static_cast<u32>(value);
        if (count > 1) {
            s[first + 1] = value >> 32;
        }
    }

    lane_mask mask(int first) const { return wave_size == 64 ? pair(first) : s[first]; }
    void set_mask(int first, lane_mask lanes) { set(first, mask_registers, lanes); }
};

/// An instruction, ready to run. It is empty if the instruction has no effect here.
using step = std::function<void(wave&)>;

template <class Visit>
void for_each_lane(lane_mask lanes, Visit visit)
{
    if (lanes == all_lanes) {
#pragma GCC unroll 4
        for (int lane = 0; lane < wave_size; ++lane) {
            visit(lane);
        }
        return;
    }
    for (; lanes != 0; lanes &= lanes - 1) {
        visit(std::countr_zero(lanes));
    }
}

} // namespace clients::emulator
