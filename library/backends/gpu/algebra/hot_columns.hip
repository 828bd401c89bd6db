#include "backends/gpu/algebra/hot_columns.hpp"

#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/for_each.hpp"

namespace sprocket::detail {

namespace {

constexpr int rivals = tuning::hot_column_rivals;

int slots_for(const csr_view& a)
{
    const int64_t by_size = lesser(a.columns / tuning::columns_per_slot, a.entries.bound / tuning::entries_per_slot);
    return static_cast<int>(lesser<int64_t>(by_size, tuning::hot_table_bytes / hot_slot_bytes(SPROCKET_FLOAT32)));
}

} // namespace

hot_columns::hot_columns(workspace& memory, const csr_view& a)
    : most_slots_(slots_for(a)), chosen_(memory.take<uint32_t>(most_slots_)),
      tallies_(memory.take<tally>(most_slots_ * rivals + 1))
{
}

bool hot_columns::choose(context& ctx, const csr_view& a, int slots) const
{
    const int64_t samples = lesser(tuning::hot_column_samples, a.entries.bound / 4);
    tally* const tallies = tallies_;
    uint32_t* const chosen = chosen_;
    int32_t* const spared = &tallies[slots * rivals].count;
    ctx.clear(tallies, (slots * rivals + 1) * sizeof(tally));

    for_each(ctx, samples, [=, stretch = (a.entries.bound - 1) / samples] __device__(int64_t i) {
        const int64_t entry = 1 + i * stretch + place_of(i, stretch);
        const int64_t column = a.indices.get(entry);
        // Neighbours in one line of the cache share their miss.
        if (column / tuning::columns_in_line != a.indices.get(entry - 1) / tuning::columns_in_line) {
            tally& own = tallies[place_of(column, slots * rivals)];
            const auto name = static_cast<uint32_t>(column + 1);
            if (const uint32_t owner = atomicCAS(&own.column_plus_one, 0U, name); owner == 0 || owner == name) {
                atomic_add(&own.count, 1);
            }
        }
    });
    for_each<1>(ctx, slots, [=] __device__(int64_t slot) {
        tally best{};
        for (int64_t i = slot * rivals; i < (slot + 1) * rivals; ++i) {
            if (tallies[i].count > best.count) {
                best = tallies[i];
            }
        }
        chosen[slot] = best.column_plus_one - 1;
        atomic_add(spared, best.count < samples / tuning::cached_lines ? best.count : 0);
    });
    const int64_t misses_spared =
        ctx.receive([&](index_array total) { copy_indices(ctx, index_array(spared), total, 1); });
    return misses_spared * 100 >= samples * tuning::least_spared_percent;
}

} // namespace sprocket::detail
