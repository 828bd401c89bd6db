// A multiprocessor can miss its first-level cache once in two cycles, and scattered reads of x are bound by that. In a
// graph, a few columns take many of those reads, but each fills a whole line of the cache and is soon pushed out.
// A table in shared memory keeps them, one element each.
//
// The choice of columns is only a hint. Any bytes in its place give the same product.
#pragma once

#include "backends/gpu/primitives/block.hpp"
#include "backends/workspace.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

/// The place of a zero-based column among `places`. With k times the places, it lies among the k that replace it.
SPROCKET_DEVICE uint32_t place_of(uint32_t column, uint32_t places)
{
    return static_cast<uint32_t>(uint64_t{column * 0x9e3779b9U} * places >> 32);
}

constexpr std::size_t hot_slot_bytes(value_type type)
{
    return bytes_of(type) + sizeof(uint32_t);
}

/// Elements of x, each in the one slot that its column can have. Columns are zero-based.
template <class Number>
struct hot_table {
    static constexpr uint32_t vacant = UINT32_MAX;

    Number* values;
    uint32_t* columns;
    int slots;

    SPROCKET_HOST_DEVICE static hot_table at(void* memory, int slots)
    {
        auto* const values = static_cast<Number*>(memory);
        return {values, reinterpret_cast<uint32_t*>(values + slots), slots};
    }

    /// `chosen` is not trusted.
    SPROCKET_DEVICE void fill(int slot, uint32_t chosen, const csr_view& a, const Number* x) const
    {
        const bool exists = chosen < a.columns;
        columns[slot] = exists ? chosen : vacant;
        values[slot] = exists ? x[chosen] : Number{};
    }

    /// By the whole block.
    template <int Threads>
    SPROCKET_DEVICE hot_table copied_to(void* shared) const
    {
        const hot_table copy = at(shared, slots);
        struct held {
            Number value;
            uint32_t column;
        };
        batched(
            thread_index(), slots, Threads, [&](int slot) { return held{values[slot], columns[slot]}; },
            [&](int slot, held loaded) {
                copy.values[slot] = loaded.value;
                copy.columns[slot] = loaded.column;
            });
        __syncthreads();
        return copy;
    }

    /// Only a matrix whose columns fit 32 bits gets a table.
    SPROCKET_DEVICE Number read(const Number* x, uint32_t column) const
    {
        const uint32_t slot = place_of(column, slots);
        Number value = values[slot];
        if (columns[slot] != column) {
            value = x[column];
        }
        return value;
    }
};

/// Counts the first column that reaches it, which is likely to be the commonest of those that can.
struct tally {
    uint32_t column_plus_one;
    int32_t count;
};

/// A layout that chooses a column for each slot, from a sample of the entries.
class hot_columns {
public:
    hot_columns(workspace& memory, const csr_view& a);

    /// For every type, so that a buffer sized for one type also serves a narrower one.
    int most_slots() const { return most_slots_; }
    const uint32_t* chosen() const { return chosen_; }

    /// Waits, and returns whether the table would spare enough misses.
    bool choose(context& ctx, const csr_view& a, int slots) const;

private:
    int most_slots_;
    uint32_t* chosen_;
    tally* tallies_;
};

} // namespace sprocket::detail
