// Where each lane of a memory instruction points.
#pragma once

#include "emulator/isa/operands.hpp"

namespace clients::emulator {

using lane_pointers = std::array<u8*, wave_size>;

/// An instruction has, in this order: a destination if it returns anything, a vector address, its data, and for
/// global and scratch memory a scalar base.
class address {
public:
    enum class use { read, write };

    address(instruction& in, bool returns, int bytes, use purpose, i64 offset);

    /// Valid for the active lanes. Throws a fault at a write beyond the block's shared memory, or at any access beyond
    /// the lane's scratch. A compiler may read ahead in shared memory, so such a read only gives garbage.
    void locate(const wave& w, lane_pointers& found) const;

private:
    enum class space { global, flat, shared, scratch };

    u8* in_shared(const wave& w, u32 at) const;
    u8* in_scratch(const wave& w, u32 at, int lane) const;

    space space_;
    operand lanes_;
    scalar_source base_;
    i64 offset_;
    int bytes_;
    use purpose_;
};

} // namespace clients::emulator
