// Runs kernels on the CPU, a fiber for each thread of a block and one block at a time.
//
// It is stricter than a GPU on purpose. A wave runs as far ahead of the others as its barriers allow; lanes, waves and
// blocks take turns in changing order; shared memory starts as garbage; and divergence or a hang is an error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace sprocket::detail::host {

constexpr int wave_size = SPROCKET_HOST_WAVE_SIZE;
constexpr unsigned max_block_threads = 1024;
constexpr std::size_t max_shared_bytes = std::size_t{64} << 10;
/// The byte that fills memory which nothing has written.
constexpr int garbage = 0xA5;

struct coordinate {
    unsigned x;
};
inline coordinate threadIdx, blockIdx, blockDim, gridDim;
/// The shared memory that the running kernel's launch asked for.
inline std::size_t launch_bytes;

/// Runs `body` once for each thread. Returns null, or what the kernel did wrong. The caller holds the device's lock.
const char* run_grid(unsigned blocks, unsigned threads, const std::function<void()>& body);

// The rest is for kernels to call.

struct wave_words {
    std::uint32_t words[wave_size];
    std::uint64_t nonzero_lanes;
};

/// Waits for the wave, and returns the word that each lane brought.
const wave_words& wave_exchange(std::uint32_t word);
/// Waits for the block. `line` tells one barrier from another.
void block_barrier(int line);
/// Lets the other waves run, but no lane of this one.
void spin_pause();
/// The block's piece of shared memory called `identity`. Each is a heap block, so that sanitizers see an overrun.
void* shared_memory(const void* identity, std::size_t bytes);

} // namespace sprocket::detail::host
