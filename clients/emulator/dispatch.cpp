#include "emulator/dispatch.hpp"

namespace clients::emulator {
namespace {

/// Grids have one dimension. What else the runtime supplies, such as offsets and a heap, is zero.
u64 hidden_value(std::string_view kind, const dispatch& of)
{
    if (kind == "hidden_block_count_x") {
        return of.blocks;
    }
    if (kind == "hidden_group_size_x") {
        return of.threads;
    }
    if (kind == "hidden_dynamic_lds_size") {
        return of.shared_bytes - of.started->descriptor.shared_bytes;
    }
    return kind.starts_with("hidden_block_count") || kind.starts_with("hidden_group_size") || kind == "hidden_grid_dims"
               ? 1
               : 0;
}

} // namespace

dispatch::dispatch(const kernel& started, unsigned blocks, unsigned threads, std::size_t more_shared_bytes,
                   void* const* addresses)
    : started(&started), blocks(blocks), threads(threads),
      shared_bytes(started.descriptor.shared_bytes + more_shared_bytes),
      // A scalar load may read up to 64 bytes for the sake of the first few.
      arguments(started.descriptor.argument_bytes + 64), packet{1 << 16,
                                                                1 << 16 | threads,
                                                                1,
                                                                blocks * threads,
                                                                1,
                                                                1,
                                                                started.descriptor.scratch_bytes,
                                                                static_cast<u32>(shared_bytes)}
{
    for (const kernel::argument& each : started.arguments) {
        if (each.kind.starts_with("hidden_")) {
            const u64 value = hidden_value(each.kind, *this);
            std::memcpy(&arguments[each.offset], &value, std::min(each.bytes, sizeof value));
        } else {
            std::memcpy(&arguments[each.offset], *addresses++, each.bytes);
        }
    }
}

void dispatch::start(wave& w, unsigned block, unsigned first_thread) const
{
    const kernel_descriptor& descriptor = started->descriptor;
    std::memset(w.s.data(), garbage, sizeof w.s);
    std::memset(w.v.data(), garbage, started->used_registers * sizeof(lane_words));
    w.pc = started->entry;
    w.now = wave::state::running;
    w.launched = low_bits(std::min<unsigned>(threads - first_thread, wave_size));
    w.set(exec, 2, w.launched);
    w.s[scc] = 0;
    for (int lane = 0; lane < wave_size; ++lane) {
        w.v[0][lane] = first_thread + lane;
    }

    // A bit of `properties` asks for each of these: a buffer, the packet, the queue and the arguments.
    const std::pair<int, const void*> pointers[] = {{4, nullptr}, {2, &packet}, {2, nullptr}, {2, arguments.data()}};
    int next = 0;
    for (int bit = 0; const auto& [registers, pointer] : pointers) {
        if ((descriptor.properties >> bit++ & 1) != 0) {
            w.set(next, 2, std::bit_cast<u64>(pointer));
            next += registers;
        }
    }
    if (descriptor.preloaded_arguments != 0) {
        throw fault("the emulator does not preload arguments");
    }

    if (is_rdna) {
        w.s[ttmp0 + 7] = 0; // the block's y and z
        w.s[ttmp0 + 8] = first_thread / wave_size << 25;
        w.s[ttmp0 + 9] = block;
    } else {
        const u32 after_pointers = descriptor.resources2 >> 1 & 31;
        w.s[after_pointers] = block;
        w.s[after_pointers + 1] = w.s[after_pointers + 2] = 0;
    }
}

} // namespace clients::emulator
