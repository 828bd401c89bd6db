#include "backends/gpu/platform/host/executor.hpp"

#include "backends/gpu/platform/host/fiber.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <utility>
#include <vector>

namespace sprocket::detail::host {

namespace {

/// A block whose waves pause this often, with nothing else happening, waits for something that cannot come.
constexpr int pauses_until_hang = 100000;

struct wave {
    std::uint64_t ready = 0; ///< lanes that can run
    std::uint64_t at_exchange = 0;
    std::uint64_t at_barrier = 0;
    int spinning_lane = -1;
    int filling = 0; ///< fast lanes fill one of `exchanges` while slow ones still read the other
    wave_words exchanges[2] = {};
};

struct shared_piece {
    const void* identity;
    std::vector<unsigned char> bytes;
};

class executor {
public:
    const char* run(unsigned blocks, unsigned threads, const std::function<void()>& body)
    {
        while (fibers_.size() < threads) {
            fibers_.emplace_back(&thread_main, static_cast<int>(fibers_.size()));
        }
        body_ = &body;
        fault_ = nullptr;
        shared_.clear();
        gridDim.x = blocks;
        blockDim.x = threads;
        waves_.resize(threads / wave_size);
        const bool last_block_first = next_coin();
        for (unsigned block = 0; block < blocks && fault_ == nullptr; ++block) {
            blockIdx.x = last_block_first ? blocks - 1 - block : block;
            run_block();
        }
        if (fault_ != nullptr) {
            fibers_.clear(); // they stopped in the middle of the kernel
        }
        return fault_;
    }

    const wave_words& exchange(std::uint32_t word)
    {
        wave& own = waves_[wave_];
        wave_words& words = own.exchanges[own.filling];
        words.words[threadIdx.x % wave_size] = word;
        words.nonzero_lanes |= word != 0 ? own_lane() : 0;
        own.at_exchange |= own_lane();
        suspend();
        return words;
    }

    void barrier(int line)
    {
        if (threads_at_barrier_++ != 0 && line != barrier_line_) {
            fault_ = "the threads of a block wait at different barriers";
        }
        barrier_line_ = line;
        waves_[wave_].at_barrier |= own_lane();
        suspend();
    }

    void pause()
    {
        if (++pauses_ > pauses_until_hang) {
            fault_ = "a thread spins on a lane of its own wave, or on a block that has not started";
        }
        waves_[wave_].spinning_lane = static_cast<int>(threadIdx.x % wave_size);
        turn_to_next_wave();
        hand_over();
    }

    void* shared(const void* identity, std::size_t bytes)
    {
        std::size_t total = bytes;
        for (shared_piece& piece : shared_) {
            if (piece.identity == identity) {
                return piece.bytes.data();
            }
            total += piece.bytes.size();
        }
        if (total > max_shared_bytes) {
            fault_ = "a block uses more than 64 KiB of shared memory";
            hand_over();
        }
        shared_.push_back({identity, std::vector<unsigned char>(bytes, garbage)});
        return shared_.back().bytes.data();
    }

private:
    static void thread_main();

    static std::uint64_t own_lane() { return std::uint64_t{1} << threadIdx.x % wave_size; }

    bool next_coin()
    {
        coins_ = coins_ * 1664525U + 1013904223U;
        return coins_ >> 31 != 0;
    }

    void run_block()
    {
        for (shared_piece& piece : shared_) {
            std::memset(piece.bytes.data(), garbage, piece.bytes.size());
        }
        for (wave& each : waves_) {
            each = wave{};
            each.ready = ~std::uint64_t{0} >> (64 - wave_size);
        }
        threads_at_barrier_ = 0;
        pauses_ = 0;
        choose_order();
        running_ = &caller_;
        hand_over();
    }

    void choose_order()
    {
        last_lane_first_ = next_coin();
        last_wave_first_ = next_coin();
        wave_ = last_wave_first_ ? waves_.size() - 1 : 0;
    }

    void turn_to_next_wave() { wave_ = (wave_ + (last_wave_first_ ? waves_.size() - 1 : 1)) % waves_.size(); }

    void suspend()
    {
        waves_[wave_].ready &= ~own_lane();
        hand_over();
    }

    void hand_over()
    {
        fiber* const suspended = running_;
        running_ = &caller_;
        if (fault_ == nullptr && find_ready_wave()) {
            threadIdx.x = static_cast<unsigned>(wave_ * wave_size + take_lane(waves_[wave_]));
            running_ = &fibers_[threadIdx.x];
        }
        if (running_ != suspended) {
            suspended->switch_to(*running_);
        }
    }

    int take_lane(wave& own) const
    {
        if (own.spinning_lane >= 0) {
            return std::exchange(own.spinning_lane, -1);
        }
        return last_lane_first_ ? 63 - __builtin_clzll(own.ready) : __builtin_ctzll(own.ready);
    }

    /// Stays with the current wave for as long as it can run. False once the block has ended or gone wrong.
    bool find_ready_wave()
    {
        for (std::size_t tried = 0; tried < waves_.size(); ++tried, turn_to_next_wave()) {
            wave& own = waves_[wave_];
            if (own.ready != 0) {
                return true;
            }
            if (own.at_exchange != 0) {
                return release_exchange(own);
            }
        }
        return threads_at_barrier_ != 0 && release_barrier();
    }

    bool release_exchange(wave& own)
    {
        if (__builtin_popcountll(own.at_exchange) != wave_size) {
            fault_ = "only some lanes of a wave reach a wave operation";
            return false;
        }
        own.ready = std::exchange(own.at_exchange, 0);
        own.filling ^= 1;
        own.exchanges[own.filling].nonzero_lanes = 0;
        return true;
    }

    bool release_barrier()
    {
        if (std::exchange(threads_at_barrier_, 0) != blockDim.x) {
            fault_ = "only some threads of a block reach a barrier";
            return false;
        }
        for (wave& each : waves_) {
            each.ready = std::exchange(each.at_barrier, 0);
        }
        pauses_ = 0;
        choose_order();
        return true;
    }

    const std::function<void()>* body_ = nullptr;
    const char* fault_ = nullptr;
    fiber caller_;
    std::deque<fiber> fibers_;
    fiber* running_ = nullptr;
    std::vector<wave> waves_;
    std::size_t wave_ = 0;
    std::vector<shared_piece> shared_;
    unsigned threads_at_barrier_ = 0;
    int barrier_line_ = 0;
    int pauses_ = 0;
    std::uint32_t coins_ = 0;
    bool last_lane_first_ = false;
    bool last_wave_first_ = false;
};

/// Never destroyed: a caller's static destructors may still launch work.
executor& the_executor()
{
    static auto* const instance = new executor;
    return *instance;
}

void executor::thread_main()
{
    for (executor& self = the_executor();;) {
        (*self.body_)();
        self.suspend();
    }
}

} // namespace

const char* run_grid(unsigned blocks, unsigned threads, const std::function<void()>& body)
{
    return the_executor().run(blocks, threads, body);
}

const wave_words& wave_exchange(std::uint32_t word)
{
    return the_executor().exchange(word);
}

void block_barrier(int line)
{
    the_executor().barrier(line);
}

void spin_pause()
{
    the_executor().pause();
}

void* shared_memory(const void* identity, std::size_t bytes)
{
    return the_executor().shared(identity, bytes);
}

} // namespace sprocket::detail::host
