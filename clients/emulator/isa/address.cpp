#include "emulator/isa/address.hpp"

namespace clients::emulator {

address::address(instruction& in, bool returns, int bytes, use purpose, i64 offset)
    : space_(in.name.starts_with("ds_")        ? space::shared
             : in.name.starts_with("flat_")    ? space::flat
             : in.name.starts_with("scratch_") ? space::scratch
                                               : space::global),
      lanes_(in.operands.at(returns ? 1 : 0)), offset_(offset), bytes_(bytes), purpose_(purpose)
{
    if (space_ == space::global || space_ == space::scratch) {
        base_ = scalar_source(in.operands.back());
    }
    for (const char* const cache_policy : {"sc0", "sc1", "nt", "th", "scope"}) {
        in.take(cache_policy);
    }
}

u8* address::in_shared(const wave& w, u32 at) const
{
    if (u64{at} + bytes_ <= w.shared.size()) {
        return &w.shared[at];
    }
    if (purpose_ == use::write) {
        throw fault("a write to byte " + std::to_string(at) + " of " + std::to_string(w.shared.size()) +
                    " bytes of shared memory");
    }
    static std::array<u8, 16> nowhere;
    nowhere.fill(garbage);
    return nowhere.data();
}

u8* address::in_scratch(const wave& w, u32 at, int lane) const
{
    const std::size_t each = w.scratch.size() / wave_size;
    if (u64{at} + bytes_ > each) {
        throw fault("an access beyond the lane's scratch memory");
    }
    return &w.scratch[lane * each + at];
}

void address::locate(const wave& w, lane_pointers& found) const
{
    static constexpr lane_words zeros{};
    const lane_words& low = lanes_.is == operand::kind::vector ? w.v[lanes_.first] : zeros;
    const lane_words& high = lanes_.count == 2 ? w.v[lanes_.first + 1] : zeros;
    const u64 base = base_.read(w) + offset_;
    const auto sum = [&](int lane) { return base + (low[lane] | u64{high[lane]} << 32); };

    if (space_ == space::global) {
        for (int lane = 0; lane < wave_size; ++lane) {
            found[lane] = std::bit_cast<u8*>(sum(lane));
        }
        return;
    }
    if (space_ == space::shared) {
        const auto start = std::bit_cast<u64>(w.shared.data());
        u32 farthest = 0;
        for (int lane = 0; lane < wave_size; ++lane) {
            const u32 at = low[lane] + static_cast<u32>(base);
            farthest = std::max(farthest, at);
            found[lane] = std::bit_cast<u8*>(start + at);
        }
        if (u64{farthest} + bytes_ <= w.shared.size()) {
            return;
        }
    }
    for_each_lane(w.mask(exec), [&](int lane) {
        const u64 aperture = space_ == space::shared    ? shared_aperture
                             : space_ == space::scratch ? scratch_aperture
                                                        : sum(lane) & ~low_bits(32);
        const auto at = static_cast<u32>(sum(lane));
        found[lane] = aperture == shared_aperture    ? in_shared(w, at)
                      : aperture == scratch_aperture ? in_scratch(w, at, lane)
                                                     : std::bit_cast<u8*>(sum(lane));
    });
}

} // namespace clients::emulator
