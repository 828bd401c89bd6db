// Rows are cut into chunks, each radix-sorted by one block on the chip. The chunks are then merged in pairs, by as many
// passes as the longest row needs. Huge rows are not among them.
#include "backends/gpu/sort/sort_rows.hpp"

#include "backends/gpu/sort/digit_rank.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

/// By the whole block.
template <int Threads>
SPROCKET_DEVICE void prefetch_stretch(index_array array, int64_t first, int count)
{
    block_prefetch<Threads>(array.from(first).data, count * array.element_bytes());
}

// `Index` is the type of the arrays of keys, and `Held` that of keys and values on the chip.

template <class Held>
struct chunk_memory {
    using tile = tuning::row_chunk<Held>;

    Held by_place[tile::size]; ///< the keys, and later the values
    uint32_t by_slot[tile::size];
    digit_counts<tile::threads, int32_t> digits;
    int32_t is_out_of_order;
};

/// The passes move one word for each key: its place, and above that two of its digits.
constexpr int place_bits = 16;

SPROCKET_DEVICE uint32_t place_in(uint32_t word)
{
    return word & ((1U << place_bits) - 1);
}

/// visit(round, its place or slot). A wave with any keys pads its slice with last_key, which spares a test at each
/// step.
template <int Items, class Visit>
SPROCKET_DEVICE void for_each_padded(wave_slice<Items> slice, Visit visit)
{
    if (slice.count > 0) {
        SPROCKET_UNROLL
        for (int round = 0; round < Items; ++round) {
            visit(round, slice.start + slice.offset(round));
        }
    }
}

/// Sorts the keys that the waves have put in shared.by_place, by the whole block. Gives a word for each slot.
template <class Held, int Items>
SPROCKET_DEVICE void find_order(chunk_memory<Held>& shared, wave_slice<Items> slice, digit_sequence digits, bool hasty,
                                uint32_t (&words)[Items])
{
    static_assert(2 * tuning::radix_bits + place_bits <= 32);
    for_each_padded(slice, [&](int round, int place) { words[round] = place; });
    const ranking how = slice.count == 0 ? ranking::no_keys : hasty ? ranking::by_atomics : ranking::by_ballots;
    for (int pass = 0; pass < digits.count; ++pass) {
        const int shift = digits[pass / 2 * 2].shift;
        if (pass % 2 == 0) {
            for_each_padded(slice, [&](int round, int /*slot*/) {
                const uint32_t place = place_in(words[round]);
                words[round] = static_cast<uint32_t>(shared.by_place[place] >> shift) << place_bits | place;
            });
        }
        const digit by{digits[pass].shift - shift + place_bits, digits[pass].bits};
        int slots[Items] = {};
        rank_by_digit<tuning::row_chunk<Held>>(shared.digits, words, by, slots, how);
        for_each_padded(slice, [&](int round, int /*slot*/) { shared.by_slot[slots[round]] = words[round]; });
        __syncthreads();
        for_each_padded(slice, [&](int round, int slot) { words[round] = shared.by_slot[slot]; });
    }
}

/// Whether the sorted keys ascend, and the places of equal ones. By the whole block.
template <class Held, int Items>
SPROCKET_DEVICE bool is_in_order(chunk_memory<Held>& shared, wave_slice<Items> slice, const Held (&keys)[Items],
                                 const uint32_t (&words)[Items])
{
    using Key = std::make_unsigned_t<Held>;
    uint32_t last_word = shared.by_slot[slice.count > 0 ? greater(slice.start - 1, 0) : 0];
    Key last = shared.by_place[place_in(last_word)];
    bool descends = false;
    for_each_padded(slice, [&](int round, int /*slot*/) {
        // The first lane looks at the last one, which shows it its entry of the previous round.
        const bool shows_last = lane_index() == wave_size - 1;
        const Key own = keys[round];
        const Key key = shuffle(shows_last ? last : own, lane_index() - 1);
        const uint32_t word = shuffle(shows_last ? last_word : words[round], lane_index() - 1);
        descends |= key > own || (key == own && word > words[round]);
        last = own;
        last_word = words[round];
    });
    if (descends) {
        shared.is_out_of_order = 1;
    }
    __syncthreads();
    return wave_uniform(shared.is_out_of_order) == 0;
}

/// A chunk goes to the side from which its row's merges will end at home.
template <class Index, class Held>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::row_chunk<Held>::threads, tuning::row_chunk<Held>::resident)
    sort_chunks_kernel(chunk_list list, digit_sequence digits, sortable from, sortable home, sortable spare)
{
    using tile = tuning::row_chunk<Held>;
    auto& shared = block_shared<chunk_memory<Held>>();
    await_previous_kernel();
    const chunk_counts counts = *list.counts;
    const auto listed = [&](int64_t i) {
        return i < counts.parts                       ? list.part(i)
               : i < counts.parts + counts.whole_rows ? list.chunks[i - counts.parts]
                                                      : chunk{};
    };
    if (thread_index() == 0) {
        shared.is_out_of_order = 0;
    }
    // After one fault a block ranks by ballots, starting with the same chunk.
    bool hasty = digits.count > 0;
    for (int64_t i = block_index(); wave_uniform(i < counts.parts + counts.whole_rows ? 1 : 0) != 0;) {
        const chunk own = listed(i);
        const chunk next = listed(i + block_count());
        const wave_slice<tile::items> slice(own.first, own.row_end);
        const auto stage = [&](const auto& items) {
            __syncthreads();
            for_each_padded(slice, [&](int round, int place) { shared.by_place[place] = items[round]; });
        };
        Held held[tile::items];
        slice.load(held, [&](int64_t at) { return get_as<Index, Held>(from.keys, at); }, last_key<Held>);
        if (from.values) {
            prefetch_stretch<tile::threads>(from.values, own.first, count_before(own.row_end, own.first, tile::size));
        }
        prefetch_stretch<tile::threads>(from.keys, next.first, count_before(next.row_end, next.first, tile::size));
        stage(held);
        uint32_t words[tile::items] = {};
        find_order(shared, slice, digits, hasty, words);
        const auto gather = [&] {
            for_each_padded(slice,
                            [&](int round, int /*slot*/) { held[round] = shared.by_place[place_in(words[round])]; });
        };
        gather();
        if (hasty && !is_in_order(shared, slice, held, words)) {
            hasty = false;
            continue;
        }
        const sortable to = own.merge_passes(tile::size) % 2 == 0 ? home : spare;
        slice.for_each([&](int round) { to.keys.set<Index>(slice.position(round), held[round]); });
        if (from.values) {
            slice.load(held, [&](int64_t at) { return from.values.get<Held>(at); });
            stage(held);
            __syncthreads();
            gather();
            slice.for_each([&](int round) { to.values.set<Held>(slice.position(round), held[round]); });
        }
        i += block_count();
    }
}

/// `keys` holds two sorted runs, the second from `middle`. Lists where this thread's share of their merge comes from.
template <int Items, class Index>
SPROCKET_DEVICE void merge_own_share(const Index* keys, int middle, int count, uint16_t* merged)
{
    const int first = thread_index() * Items;
    if (first >= count) {
        return;
    }
    int left = first_where(greater(0, first - (count - middle)), lesser(first, middle),
                           [&](int at) { return keys[at] > keys[middle + first - at - 1]; });
    int right = middle + first - left;
    Index left_key = keys[left];
    Index right_key = keys[right];
    SPROCKET_UNROLL
    for (int k = 0; k < Items; ++k) {
        const bool takes_left = left < middle && (right >= count || left_key <= right_key);
        const int taken = takes_left ? left++ : right++;
        merged[first + k] = static_cast<uint16_t>(taken);
        const Index following = keys[lesser(taken + 1, count)];
        left_key = takes_left ? following : left_key;
        right_key = takes_left ? right_key : following;
    }
}

/// Merges sorted runs of 2^pass chunks in pairs. A block makes one chunk of the result at a time.
template <class Index, class Held>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::merge_chunks<Held>::threads, tuning::merge_chunks<Held>::resident)
    merge_chunks_kernel(chunk_list list, int pass, sortable home, sortable spare)
{
    using tile = tuning::merge_chunks<Held>;
    struct storage {
        Held keys[tile::size + 1]; ///< what the chunk takes of the left run, then of the right
        uint16_t merged[tile::size];
    };
    auto& shared = block_shared<storage>();
    const int64_t run = int64_t{tile::size} << pass;
    await_previous_kernel();
    const chunk_counts counts = *list.counts;
    for (int64_t i = block_index(); i < counts.parts && run < static_cast<int64_t>(counts.longest_merged_row);
         i += block_count()) {
        const chunk own = list.part(i);
        const int passes_left = own.merge_passes(tile::size) - pass;
        if (passes_left <= 0) {
            continue;
        }
        const sortable from = passes_left % 2 == 0 ? home : spare;
        const sortable to = passes_left % 2 == 0 ? spare : home;
        const int count = count_before(own.row_end, own.first, tile::size);
        const int64_t done = ((own.first - own.row_first) / tile::size & ((int64_t{2} << pass) - 1)) * tile::size;
        const int64_t left = own.first - done;
        const int64_t right = lesser(left + run, own.row_end);
        const int64_t right_length = lesser(run, own.row_end - right);

        // How many entries of the left run come before each end of the chunk.
        const interval taken =
            block_first_where(0, right - left, {done, done + count}, [&](int64_t at, int64_t merged) {
                const int64_t rival = merged - at - 1;
                return rival < 0 || (rival < right_length && get_as<Index, Held>(from.keys, left + at) >
                                                                 get_as<Index, Held>(from.keys, right + rival));
            });
        const auto from_left = static_cast<int>(taken.last - taken.first);
        const int64_t left_first = left + taken.first;
        const int64_t right_first = right + done - taken.first;
        const auto source = [&](int at) { return at + (at < from_left ? left_first : right_first - from_left); };
        const wave_slice<tile::items> slice(0, count);
        Held items[tile::items];
        slice.load(items, [&](int64_t at) { return get_as<Index, Held>(from.keys, source(static_cast<int>(at))); });
        if (from.values) {
            prefetch_stretch<tile::threads>(from.values, left_first, from_left);
            prefetch_stretch<tile::threads>(from.values, right_first, count - from_left);
        }
        slice.for_each([&](int round) { shared.keys[slice.start + slice.offset(round)] = items[round]; });
        __syncthreads();

        merge_own_share<tile::items>(shared.keys, from_left, count, shared.merged);
        wave_sync();
        const auto merged = [&](int round) { return shared.merged[slice.start + slice.offset(round)]; };
        slice.load(items, [&](int64_t at) { return from.value<Held>(source(shared.merged[at])); });
        slice.for_each([&](int round) {
            to.set<Index, Held>(own.first + slice.position(round), shared.keys[merged(round)], items[round]);
        });
    }
}

} // namespace

void sort_long_rows(context& ctx, const chunk_list& list, const csr_view& a, sort_ends ends, sortable spare,
                    bool wide_arrays)
{
    const auto sort = [&](auto index, auto held) {
        using Index = decltype(index);
        using Held = decltype(held);
        using tile = tuning::row_chunk<Held>;
        launch(ctx, sort_chunks_kernel<Index, Held>,
               resident_grid(ctx, list.capacity, tile::threads, tuning::chunk_blocks).early(), list,
               digit_sequence::for_keys_below(a.columns), ends.from, ends.to, spare);
        const grid shape = resident_grid(ctx, list.capacity, tile::threads, tuning::merge_chunks<Held>::resident);
        const int passes = bits_for(divide_up(lesser(a.entries.bound, list.longest_merged_row), tile::size));
        for (int pass = 0; pass < passes; ++pass) {
            launch(ctx, merge_chunks_kernel<Index, Held>, shape.early(), list, pass, ends.to, spare);
        }
    };
    if (list.chunk_size == tuning::row_chunk<int64_t>::size) {
        sort(int64_t{}, int64_t{});
    } else {
        with_index(wide_arrays, [&](auto index) { sort(index, int32_t{}); });
    }
}

} // namespace sprocket::detail
