#include "emulator/scheduler.hpp"

#include "emulator/stop.hpp"

#include <algorithm>
#include <random>

namespace clients::emulator {
namespace {

constexpr unsigned resident_blocks = 4;
constexpr unsigned longest_turn = 400;

/// The place of one resident block. Its memory serves block after block.
class block {
public:
    void start(const dispatch& grid, unsigned index)
    {
        const std::size_t count = (grid.threads + wave_size - 1) / wave_size;
        const std::size_t scratch_bytes = std::size_t{grid.started->descriptor.scratch_bytes} * wave_size;
        shared_.assign(grid.shared_bytes, garbage);
        scratch_.assign(count * scratch_bytes, garbage);
        waves_.resize(std::max(waves_.size(), count));
        for (std::size_t i = 0; i < count; ++i) {
            wave& each = waves_[i];
            each.shared = shared_;
            each.scratch = std::span(scratch_).subspan(i * scratch_bytes, scratch_bytes);
            grid.start(each, index, i * wave_size);
            ready_.push_back(&each);
        }
    }

    bool has_ended() const { return ready_.empty(); }

    void give_turn(program& code, std::minstd_rand& random)
    {
        std::swap(ready_[random() % ready_.size()], ready_.back());
        wave& chosen = *ready_.back();
        chosen.now = wave::state::running;
        code.run(chosen, 1 + random() % longest_turn);
        if (chosen.now == wave::state::at_barrier) {
            waiting_.push_back(&chosen);
        }
        if (chosen.now == wave::state::at_barrier || chosen.now == wave::state::ended) {
            ready_.pop_back();
        }
        // As on a chip, a barrier does not wait for the waves that have ended.
        if (ready_.empty()) {
            ready_.swap(waiting_);
        }
    }

private:
    std::vector<wave> waves_;
    std::vector<wave*> ready_;
    std::vector<wave*> waiting_;
    std::vector<u8> shared_;
    std::vector<u8> scratch_;
};

void run_blocks(const dispatch& grid)
{
    // Never destroyed, since kernels may still run while the program ends.
    static auto& places = *new std::array<block, resident_blocks>;
    static std::minstd_rand random; // NOLINT(bugprone-random-generator-seed): a failure must repeat

    std::vector<block*> resident;
    unsigned started = 0;
    for (block& place : std::span(places).first(std::min(grid.blocks, resident_blocks))) {
        place.start(grid, started++);
        resident.push_back(&place);
    }
    while (!resident.empty()) {
        block* const chosen = resident[random() % resident.size()];
        chosen->give_turn(*grid.started->code, random);
        if (chosen->has_ended() && started < grid.blocks) {
            chosen->start(grid, started++);
        } else if (chosen->has_ended()) {
            std::erase(resident, chosen);
        }
    }
}

} // namespace

void run(const dispatch& grid)
{
    const running_kernel watched(*grid.started);
    try {
        run_blocks(grid);
    } catch (const std::exception& error) {
        stop(error.what());
    }
}

} // namespace clients::emulator
