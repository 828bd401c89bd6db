// Packed 2:4 and Blocked-ELL. Each place in the target looks up what belongs there.
#pragma once

#include "backends/pointwise/cells.hpp"
#include "model/packed_2_4.hpp"

namespace sprocket::detail::pointwise {

/// Makes one word of positions: 32 bytes of a row become 16. Values are handled in bulk, as parts of 64-bit words.
template <class Word>
class pack_groups {
public:
    explicit pack_groups(const step& work)
        : a_(dense_of(work.in)), keys_(work.in.type), values_(work.out.values),
          positions_(static_cast<typename layout::positions*>(work.out.column_indices.data)),
          words_in_row_(a_.columns / elements),
          is_aligned_(a_.column_stride == 1 &&
                      (reinterpret_cast<std::uintptr_t>(a_.values.data) | reinterpret_cast<std::uintptr_t>(values_) |
                       a_.row_stride * sizeof(Word)) %
                              16 ==
                          0)
    {
    }

    int64_t count() const { return a_.rows * words_in_row_; }

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const int64_t row = i / words_in_row_;
        const int64_t word = i - row * words_in_row_;
        uint64_t dense[4] = {};
        load(a_.position(row, word * elements), dense);
        uint64_t packed[2] = {};
        uint32_t positions = 0;
        SPROCKET_UNROLL
        for (int group = 0; group < layout::groups; ++group) {
            const uint64_t four = pruned(dense[group * 4 / in_word] >> group * 4 % in_word * bits);
            const uint32_t two = layout::positions_for(nonzeros_of(four));
            const uint64_t pair = uint64_t{part(four, two & 3)} | uint64_t{part(four, two >> 2)} << bits;
            packed[group * 2 / in_word] |= pair << group * 2 % in_word * bits;
            positions |= two << 4 * group;
        }
        store(i, packed);
        positions_[layout::place_of(row, word, a_.rows)] = static_cast<typename layout::positions>(positions);
    }

private:
    using layout = packed_layout<Word>;
    static constexpr int bits = 8 * sizeof(Word);
    static constexpr int in_word = 64 / bits;
    static constexpr int elements = 4 * layout::groups;

    SPROCKET_DEVICE static Word part(uint64_t whole, uint32_t k) { return static_cast<Word>(whole >> k * bits); }

    /// A zero keeps its sign, as it does in PyTorch's packing of a matrix that is 2:4 already.
    SPROCKET_DEVICE uint64_t pruned(uint64_t four) const
    {
        const uint32_t keys[4] = {keys_(part(four, 0)), keys_(part(four, 1)), keys_(part(four, 2)),
                                  keys_(part(four, 3))};
        const four_flags kept = two_largest(keys);
        uint64_t result = 0;
        SPROCKET_UNROLL
        for (int k = 0; k < 4; ++k) {
            result |= kept.at[k] || keys[k] == 0 ? uint64_t{part(four, k)} << k * bits : 0;
        }
        return result;
    }

    SPROCKET_DEVICE uint32_t nonzeros_of(uint64_t four) const
    {
        uint32_t nonzeros = 0;
        SPROCKET_UNROLL
        for (int k = 0; k < 4; ++k) {
            nonzeros |= keys_(part(four, k)) != 0 ? 1U << k : 0;
        }
        return nonzeros;
    }

    SPROCKET_DEVICE void load(int64_t first, uint64_t (&dense)[4]) const
    {
        const Word* const from = static_cast<const Word*>(a_.values.data) + first;
        if (is_aligned_) {
            SPROCKET_UNROLL
            for (int64_t half = 0; half < 2; ++half) {
                const word128 loaded = reinterpret_cast<const word128*>(from)[half];
                dense[2 * half] = loaded.low;
                dense[2 * half + 1] = loaded.high;
            }
            return;
        }
        SPROCKET_UNROLL
        for (int k = 0; k < elements; ++k) {
            dense[k / in_word] |= uint64_t{from[k * a_.column_stride]} << k % in_word * bits;
        }
    }

    SPROCKET_DEVICE void store(int64_t i, const uint64_t (&packed)[2]) const
    {
        if (is_aligned_) {
            static_cast<word128*>(values_)[i] = {packed[0], packed[1]};
            return;
        }
        SPROCKET_UNROLL
        for (int k = 0; k < elements / 2; ++k) {
            // Volatile, or the compiler folds both ways into this slower one.
            static_cast<volatile Word*>(values_)[i * (elements / 2) + k] = part(packed[k / in_word], k % in_word);
        }
    }

    dense_view a_;
    rank_keys keys_;
    void* values_;
    typename layout::positions* positions_;
    int64_t words_in_row_;
    bool is_aligned_;
};

/// To a row-major matrix without gaps.
template <class Word>
struct unpack_group {
    using layout = packed_layout<Word>;

    const Word* values;
    const typename layout::positions* positions;
    dense_view c;

    explicit unpack_group(const step& work)
        : values(static_cast<const Word*>(work.in.values)),
          positions(static_cast<const typename layout::positions*>(work.in.column_indices.data)), c(dense_of(work.out))
    {
    }

    int64_t count() const { return c.elements() / 4; }

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const int64_t row = i / (c.columns / 4);
        const int64_t group = i - row * (c.columns / 4);
        const uint32_t two =
            positions[layout::place_of(row, group / layout::groups, c.rows)] >> group % layout::groups * 4;
        const Word first = values[2 * i];
        const Word second = values[2 * i + 1];
        SPROCKET_UNROLL
        for (uint32_t k = 0; k < 4; ++k) {
            c.values.set<Word>(4 * i + k, (two >> 2 & 3) == k ? second : (two & 3) == k ? first : Word{});
        }
    }
};

/// The longest row leaves the least complement.
template <class Machine>
struct note_length {
    index_array offsets;
    uint64_t* complement;

    SPROCKET_DEVICE void operator()(int64_t row) const
    {
        Machine::lower(complement, ~static_cast<uint64_t>(offsets.get(row + 1) - offsets.get(row)));
    }
};

struct count_all_slots {
    const uint64_t* complement;
    int64_t rows;
    index_array count;

    SPROCKET_DEVICE void operator()(int64_t /*only*/) const { count.set(0, static_cast<int64_t>(~*complement) * rows); }
};

template <class Machine>
void count_ell_slots(const Machine& machine, const step& work)
{
    auto* const complement = static_cast<uint64_t*>(work.other.count.data);
    const int64_t rows = work.out.segments();
    fill_with_greatest(machine, complement, 1);
    machine.for_each(rows, note_length<Machine>{work.in.offsets, complement});
    machine.for_each(1, count_all_slots{complement, rows, work.out.count});
}

struct pack_ell_value {
    dense_view a; ///< its shape and values serve CSR too
    finder find;
    index_array block_offsets;
    index_array block_columns;
    bsr_view c;

    explicit pack_ell_value(const step& work)
        : a(dense_of(work.in)), find(work.in), block_offsets(work.other.offsets),
          block_columns(work.other.column_indices), c(bsr_of(work.out))
    {
    }

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const int64_t slots = c.blocks.entries.get() / c.blocks.rows;
        if (i >= slots * c.blocks.rows * c.shape.cells()) {
            // After an overflow the capacity may hold less than whole columns of slots. A refresh reads the rest too.
            if (i < c.blocks.entries.get() * c.shape.cells()) {
                store_value(c.blocks.values, i, {});
            }
            return;
        }
        const int64_t across = i / c.shape.columns;
        const int64_t within = i - across * c.shape.columns;
        const int64_t row = across / slots;
        const int64_t slot = across - row * slots;
        const int64_t block_row = row / c.shape.rows;
        const int64_t block = block_offsets.get(block_row) + slot;
        const int64_t block_column = block < block_offsets.get(block_row + 1) ? block_columns.get(block) : -1;
        if (within == 0 && row == block_row * c.shape.rows) {
            c.blocks.indices.set(block_row * slots + slot, block_column);
        }
        const int64_t column = block_column * c.shape.columns + within;
        const bool is_inside = block_column >= 0 && row < a.rows && column < a.columns;
        const int64_t from = !is_inside ? -1 : find ? find(row, column) : a.position(row, column);
        // A dense matrix does not store its zeros, whatever their sign.
        if (from >= 0 && (find || as_magnitude(load_value(a.values, from), a.values.type) != 0)) {
            store_value(c.blocks.values, i, load_value(a.values, from));
        } else {
            store_value(c.blocks.values, i, {});
        }
    }
};

} // namespace sprocket::detail::pointwise
