// One read of the indices tells a matrix's form, with no search for each entry's row.
//
// Every entry is compared with the one before it in memory, and the faults of order are counted. Apart from that, the
// first entry of every row is compared the same way, and those faults, which are none, are taken off. What is left lies
// within rows. Each thread takes equal shares of the entries and of the rows, so no shape is slower than another.
#include "backends/gpu/inspect/inspect.hpp"

#include "backends/gpu/primitives/block.hpp"
#include "backends/gpu/primitives/divisor.hpp"
#include "backends/workspace.hpp"
#include "model/dispatch.hpp"

#include <limits>

namespace sprocket::detail {

namespace {

/// Counts of faults. Those of a part of a matrix can be negative.
template <class Count>
struct faults {
    Count bad_offsets;
    Count bad_indices;
    Count falling_rows;
    Count falling_columns;
    Count repeats;

    template <class Other>
    SPROCKET_HOST_DEVICE void add(const faults<Other>& other, int times = 1)
    {
        bad_offsets += other.bad_offsets * times;
        bad_indices += other.bad_indices * times;
        falling_rows += other.falling_rows * times;
        falling_columns += other.falling_columns * times;
        repeats += other.repeats * times;
    }

    SPROCKET_HOST_DEVICE form verdict(form if_sorted) const
    {
        return bad_offsets != 0 || bad_indices != 0 ? form::unknown
               : falling_rows != 0                  ? form::in_range
               : falling_columns != 0               ? form::grouped
               : repeats != 0                       ? if_sorted
                                                    : form::canonical;
    }
};

using tally = faults<int64_t>;
constexpr int tally_words = sizeof(tally) / sizeof(int64_t);
static_assert(tuning::most_tallies * tally_words <= context::most_received_words);

/// Only the first wave gets the sum.
template <int Threads, class Count>
SPROCKET_DEVICE tally block_sum(faults<Count> own)
{
    struct storage {
        faults<Count> of_wave[Threads / wave_size];
    };
    auto& shared = block_shared<storage>();
    const auto sum_of = [](faults<Count> a, const faults<Count>& b) {
        a.add(b);
        return a;
    };
    const faults<Count> of_wave = wave_reduce(own, sum_of);
    if (lane_index() == 0) {
        shared.of_wave[wave_index()] = of_wave;
    }
    __syncthreads();
    tally sum{};
    if (wave_index() == 0) {
        const bool has_wave = lane_index() < Threads / wave_size;
        sum.add(wave_reduce(has_wave ? shared.of_wave[lane_index()] : faults<Count>{}, sum_of));
    }
    return sum;
}

/// An index array of just this width.
template <class Index>
struct typed_indices {
    using Unsigned = std::make_unsigned_t<Index>;

    const Unsigned* data;
    Unsigned base;
    Unsigned end;

    typed_indices(index_array indices, int64_t length)
        : data(static_cast<const Unsigned*>(indices.data)), base(indices.base),
          end(lesser<int64_t>(length, std::numeric_limits<Index>::max()))
    {
    }

    /// For an index with its base. As an unsigned number, a negative one is too large.
    SPROCKET_DEVICE bool is_inside(Unsigned index) const { return index - base < end; }
};

/// The offsets of a row, as unsigned numbers and not yet checked.
struct row_bounds {
    uint64_t start;
    uint64_t stop;
};

// A check compares each entry with the one `distance` before it, and has an item of work for each row. Counts go in
// and out by value, which keeps them in registers with older compilers too.

template <class Index>
struct coordinate_check {
    struct entry {
        std::make_unsigned_t<Index> row;
        std::make_unsigned_t<Index> column;
    };

    typed_indices<Index> rows;
    typed_indices<Index> columns;
    int64_t count;

    SPROCKET_DEVICE int64_t entries() const { return count; }
    SPROCKET_DEVICE int64_t distance() const { return 1; }
    SPROCKET_DEVICE entry at(int64_t i) const { return {rows.data[i], columns.data[i]}; }
    SPROCKET_DEVICE bool is_inside(entry own) const { return rows.is_inside(own.row) && columns.is_inside(own.column); }

    SPROCKET_DEVICE faults<int> order(entry before, entry own) const
    {
        const bool same_row = own.row == before.row;
        return {0, 0, own.row < before.row, same_row && own.column < before.column,
                same_row && own.column == before.column};
    }

    /// The first entry has none before it.
    SPROCKET_DEVICE int64_t row_items() const { return lesser<int64_t>(count, 1); }
    SPROCKET_DEVICE row_bounds bounds_of(int64_t /*item*/) const { return {}; }
    SPROCKET_DEVICE faults<int> check_row(int64_t /*item*/, row_bounds /*bounds*/, faults<int> found) const
    {
        found.bad_indices += !is_inside(at(0));
        return found;
    }
};

/// CSR and BSR are Sliced-ELL with slices of one row and no padding.
template <class Index, bool HasSlices>
struct segment_check {
    using entry = std::make_unsigned_t<Index>;

    index_array offsets;
    typed_indices<Index> columns; ///< may be null
    extent count;
    int64_t segments;
    int64_t rows;
    int64_t height;
    divisor by_height;

    SPROCKET_DEVICE int64_t entries() const { return columns.data != nullptr ? count.get() : 0; }
    SPROCKET_DEVICE int64_t distance() const { return HasSlices ? height : 1; }
    SPROCKET_DEVICE entry at(int64_t i) const { return columns.data[i]; }
    SPROCKET_DEVICE bool is_padding(entry own) const { return HasSlices && own == static_cast<entry>(-1); }
    SPROCKET_DEVICE bool is_inside(entry own) const { return columns.is_inside(own) || is_padding(own); }

    /// Nothing but padding may follow padding.
    SPROCKET_DEVICE faults<int> order(entry before, entry own) const
    {
        return {0, is_padding(before) && !is_padding(own), 0, own < before, own == before && !is_padding(own)};
    }

    /// A slice that is taller than the arrays are long can only be empty, so it is one item and not one for each row.
    SPROCKET_DEVICE bool goes_by_slice() const { return !HasSlices || height > count.bound; }
    SPROCKET_DEVICE int64_t row_items() const { return greater<int64_t>(segments, 1) * (goes_by_slice() ? 1 : height); }

    SPROCKET_DEVICE divisor::result place_of(int64_t item) const
    {
        return goes_by_slice() ? divisor::result{item, 0} : by_height.divide(item);
    }

    /// Any item has some, even one past the last.
    SPROCKET_DEVICE row_bounds bounds_of(int64_t item) const
    {
        const auto offset_at = [&](int64_t i) {
            return static_cast<uint64_t>(offsets.without_base().get(lesser(i, segments))) - offsets.base;
        };
        const int64_t slice = place_of(item).quotient;
        return {offset_at(slice), offset_at(slice + 1)};
    }

    /// Checks a row's offsets and its first entry, and takes off what that entry was charged.
    SPROCKET_DEVICE faults<int> check_row(int64_t item, row_bounds bounds, faults<int> found) const
    {
        const auto [slice, within] = place_of(item);
        const auto [start, stop] = bounds;
        const auto end = static_cast<uint64_t>(greater<int64_t>(count.get(), 0));
        if (start > stop || stop > end || (slice == 0 && start != 0) || (slice + 1 >= segments && stop != end) ||
            (HasSlices && by_height.divide(static_cast<int64_t>(stop - start)).remainder != 0)) {
            ++found.bad_offsets;
        } else if (columns.data != nullptr && start < stop) {
            const int64_t first = static_cast<int64_t>(start) + within;
            const entry own = at(first);
            found.bad_indices += !is_inside(own) || (HasSlices && slice * height + within >= rows && !is_padding(own));
            found.add(order(at(greater<int64_t>(first - distance(), 0)), own), first >= distance() ? -1 : 0);
        }
        return found;
    }
};

/// A thread checks its next row once the grid has read that row's start, so that the second read of an index is cached.
/// With null `tallies`, which is for offsets alone, a block that finds a bad offset writes `defect` itself.
template <class Check>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::inspect<typename Check::entry>::threads,
                                       tuning::inspect<typename Check::entry>::resident)
    inspect_kernel(Check check, tally* tallies, int32_t* defect)
{
    using entry = typename Check::entry;
    using tile = tuning::inspect<entry>;
    const int64_t pairs = greater<int64_t>(check.entries() - check.distance(), 0);
    faults<int> found{};
    // Neighbouring rows fall due together, so they go to the waves of different blocks.
    int64_t item = (wave_index() * block_count() + block_index()) * wave_size + lane_index();
    row_bounds due = check.bounds_of(item);
    const auto check_rows_up_to = [&](uint64_t last_start) {
        for (; item < check.row_items() && due.start <= last_start; item += block_count() * tile::threads) {
            const row_bounds next = check.bounds_of(item + block_count() * tile::threads);
            found = check.check_row(item, due, found);
            due = next;
        }
    };
    bool has_bad_index = false;
    for (int64_t first = block_index() * tile::size; first < pairs; first += block_count() * tile::size) {
        const wave_slice<tile::items> slice(first, pairs);
        entry before[tile::items];
        entry own[tile::items];
        slice.load(before, [&](int64_t i) { return check.at(i); });
        slice.load(own, [&](int64_t i) { return check.at(i + check.distance()); });
        slice.for_each_at_once([&](int round) {
            has_bad_index |= !check.is_inside(own[round]);
            found.add(check.order(before[round], own[round]));
        });
        check_rows_up_to(first + (block_count() - block_index()) * tile::size);
    }
    check_rows_up_to(UINT64_MAX);
    found.bad_indices += has_bad_index;
    const tally sum = block_sum<tile::threads>(found);
    if (thread_index() == 0 && tallies != nullptr) {
        tallies[block_index()] = sum;
    } else if (thread_index() == 0 && sum.bad_offsets != 0) {
        *defect = SPROCKET_BAD_OFFSET;
    }
}

constexpr int verdict_threads = 256;

__global__ void SPROCKET_LAUNCH_BOUNDS(verdict_threads, 0)
    verdict_kernel(const tally* tallies, int count, form if_sorted, form* verdict, int32_t* defect)
{
    await_previous_kernel();
    tally own{};
    for (int i = thread_index(); i < count; i += verdict_threads) {
        own.add(tallies[i]);
    }
    const tally sum = block_sum<verdict_threads>(own);
    if (thread_index() == 0) {
        *verdict = sum.verdict(if_sorted);
        if (*verdict == form::unknown) {
            *defect = sum.bad_offsets != 0 ? SPROCKET_BAD_OFFSET : SPROCKET_BAD_INDEX;
        }
    }
}

int blocks_for(const context& ctx, const matrix_view& a)
{
    using tile = tuning::inspect<int32_t>;
    const int64_t entries = a.column_indices ? a.entries : 0;
    const int64_t tiles = greater(divide_up(entries, tile::size), a.has_offsets() ? a.segments() / tile::threads : 0);
    return static_cast<int>(
        lesser<int64_t>(resident_grid(ctx, tiles + 1, tile::threads, tile::resident).blocks, tuning::most_tallies));
}

template <class Index, bool HasSlices>
segment_check<Index, HasSlices> segments_of(const matrix_view& a)
{
    const extent count = a.entries == extent::unbounded ? extent(a.entries, a.offsets.from(a.segments())) : a.entries;
    return {a.offsets,
            {a.column_indices, divide_up(a.columns, a.block_width)},
            count,
            a.segments(),
            a.rows,
            a.slice_height,
            divisor(a.slice_height)};
}

void take_tallies(context& ctx, const matrix_view& a, int blocks, tally* tallies, int32_t* defect = nullptr)
{
    const auto run = [&](auto check) {
        using Check = decltype(check);
        launch(ctx, inspect_kernel<Check>, {blocks, tuning::inspect<typename Check::entry>::threads}, check, tallies,
               defect);
    };
    with_index(a.column_indices.wide, [&](auto index) {
        using Index = decltype(index);
        if (!a.has_offsets()) {
            run(coordinate_check<Index>{{a.row_indices, a.rows}, {a.column_indices, a.columns}, a.entries});
        } else if (a.kind == structure::slices) {
            run(segments_of<Index, true>(a));
        } else {
            run(segments_of<Index, false>(a));
        }
    });
}

struct inspect_layout {
    tally* tallies;

    explicit inspect_layout(workspace& memory) : tallies(memory.take<tally>(tuning::most_tallies)) {}
};

} // namespace

form find_form(context& ctx, const matrix_view& a)
{
    const int blocks = blocks_for(ctx, a);
    tally tallies[tuning::most_tallies];
    ctx.receive_early(reinterpret_cast<int64_t*>(tallies), blocks * tally_words,
                      [&](int64_t* words) { take_tallies(ctx, a, blocks, reinterpret_cast<tally*>(words)); });
    tally sum{};
    for (int block = 0; block < blocks; ++block) {
        sum.add(tallies[block]);
    }
    return sum.verdict(traits_of(a.kind).if_sorted);
}

std::size_t inspect_bytes(const step& /*work*/)
{
    return bytes_for<inspect_layout>();
}

void inspect(context& ctx, const step& work)
{
    const int blocks = blocks_for(ctx, work.in);
    int32_t* const defect = work.defect != nullptr ? static_cast<int32_t*>(work.defect) : ctx.defect_flag();
    if (work.verdict == nullptr) {
        return take_tallies(ctx, work.in, blocks, nullptr, defect);
    }
    const scratch<inspect_layout> layout(ctx, work.scratch);
    take_tallies(ctx, work.in, blocks, layout->tallies);
    launch(ctx, verdict_kernel, grid{1, verdict_threads}.early(), layout->tallies, blocks,
           traits_of(work.in.kind).if_sorted, static_cast<form*>(work.verdict), defect);
}

} // namespace sprocket::detail
