// Reads and writes operands, for all lanes at once.
#pragma once

#include "emulator/isa/instruction.hpp"
#include "emulator/isa/operation.hpp"

namespace clients::emulator {

/// Scalar registers or a constant, with its sign modifiers. One formula reads them all, with no branch.
class scalar_source {
public:
    scalar_source() = default;
    explicit scalar_source(const operand& from, number_type type = {64});

    u64 read(const wave& w) const { return (w.pair(first_) & kept_) ^ flipped_; }

private:
    int first_ = 0;
    u64 kept_ = 0;
    u64 flipped_ = 0;
};

/// Any operand, as a value for each lane.
class vector_source {
public:
    vector_source() = default;
    vector_source(const operand& from, number_type type);

    /// Points into the registers if they can be used as they are, and otherwise into `room`.
    lane_values read(const wave& w, lane_results& room) const
    {
        if (is_plain_) {
            return {w.v[from_.first].data(), w.v[from_.first + 1].data()};
        }
        prepare(w, room);
        return {room.low.data(), room.high.data()};
    }

private:
    void prepare(const wave& w, lane_results& room) const;

    bool is_plain_ = false;
    bool is_part_ = false;
    int width_ = 0;
    scalar_source scalar_;
    operand from_;
};

/// Copies the chosen lanes.
void write_lanes(lane_words& to, const lane_words& from, lane_mask lanes);

/// The same, into the part of a register that `to` names.
void write_part(wave& w, const operand& to, const lane_words& from, lane_mask lanes);

/// The lanes whose word is all ones, where each is that or zero.
lane_mask mask_of(const lane_words& flags);

} // namespace clients::emulator
