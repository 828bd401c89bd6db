// One read of the indices tells a matrix's form, with no search for each entry's row.
//
// Every entry is compared with the one before it in memory, and the faults of order are counted. Apart from that, the
// first entry of every row is compared the same way, and those faults, which are none, are taken off. What is left lies
// within rows. Each block takes equal shares of the entries and of the rows, so no shape is slower than another.
#include "backends/gpu/inspect/inspect.hpp"

#include "backends/gpu/primitives/block.hpp"
#include "backends/gpu/primitives/divisor.hpp"
#include "backends/workspace.hpp"
#include "model/dispatch.hpp"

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

/// Only thread 0 gets the sum.
template <int Threads, class Count>
SPROCKET_DEVICE tally block_sum(faults<Count> own)
{
    struct storage {
        faults<Count> of_wave[Threads / wave_size];
    };
    auto& shared = block_shared<storage>();
    const faults<Count> of_wave = wave_reduce(own, [](faults<Count> a, const faults<Count>& b) {
        a.add(b);
        return a;
    });
    if (lane_index() == 0) {
        shared.of_wave[wave_index()] = of_wave;
    }
    __syncthreads();
    tally sum{};
    SPROCKET_KEEP_ROLLED
    for (int wave = 0; wave < Threads / wave_size && thread_index() == 0; ++wave) {
        sum.add(shared.of_wave[wave]);
    }
    return sum;
}

/// Without its base. As an unsigned number, a negative one is out of range too.
template <class Index>
SPROCKET_DEVICE std::make_unsigned_t<Index> index_at(index_array indices, int64_t i)
{
    return static_cast<std::make_unsigned_t<Index>>(indices.without_base().get<Index>(i)) - indices.base;
}

template <class Index>
struct coordinate_check {
    using Unsigned = std::make_unsigned_t<Index>;

    struct entry {
        Unsigned row;
        Unsigned column;
    };

    coo_view a;

    SPROCKET_DEVICE int64_t entries() const { return a.entries.bound; }
    SPROCKET_DEVICE int64_t step() const { return 1; }

    SPROCKET_DEVICE entry at(int64_t i) const
    {
        return {index_at<Index>(a.row_indices, i), index_at<Index>(a.column_indices, i)};
    }

    SPROCKET_DEVICE bool is_inside(entry own) const
    {
        return own.row < static_cast<Unsigned>(a.rows) && own.column < static_cast<Unsigned>(a.columns);
    }

    SPROCKET_DEVICE faults<int> order(entry before, entry own) const
    {
        const bool same_row = own.row == before.row;
        return {0, 0, own.row < before.row, same_row && own.column < before.column,
                same_row && own.column == before.column};
    }

    SPROCKET_DEVICE int64_t row_items() const { return 0; }
    SPROCKET_DEVICE void check_row(int64_t /*item*/, faults<int>& /*found*/) const {}
};

/// CSR and BSR are Sliced-ELL with slices of one row and no padding, which is all that the 32-bit form takes.
template <class Index>
struct segment_check {
    using entry = std::make_unsigned_t<Index>;

    index_array offsets;
    index_array indices; ///< may be null
    extent count;
    int64_t segments;
    int64_t rows;
    int64_t columns;
    int64_t height;
    divisor by_height;
    bool has_padding;

    SPROCKET_DEVICE int64_t entries() const { return indices ? greater<int64_t>(count.get(), 0) : 0; }
    SPROCKET_DEVICE int64_t step() const { return sizeof(Index) == 4 ? 1 : height; }
    SPROCKET_DEVICE entry at(int64_t i) const { return index_at<Index>(indices, i); }

    SPROCKET_DEVICE bool is_padding(entry own) const
    {
        return sizeof(Index) == 8 && has_padding && own == static_cast<entry>(-1 - indices.base);
    }

    SPROCKET_DEVICE bool is_inside(entry own) const { return own < static_cast<entry>(columns) || is_padding(own); }

    /// Nothing but padding may follow padding.
    SPROCKET_DEVICE faults<int> order(entry before, entry own) const
    {
        return {0, is_padding(before) && !is_padding(own), 0, own < before, own == before && !is_padding(own)};
    }

    /// A slice that is taller than the arrays are long can only be empty, so it is one item and not one for each row.
    SPROCKET_DEVICE bool goes_by_slice() const { return step() == 1 || step() > count.bound; }
    SPROCKET_DEVICE int64_t row_items() const { return greater<int64_t>(segments, 1) * (goes_by_slice() ? 1 : step()); }

    /// Checks a row's offsets, and takes off what its first entry was charged.
    SPROCKET_DEVICE void check_row(int64_t item, faults<int>& found) const
    {
        const auto [slice, within] = goes_by_slice() ? divisor::result{item, 0} : by_height.divide(item);
        const uint64_t start = index_at<int64_t>(offsets, slice);
        const uint64_t stop = index_at<int64_t>(offsets, lesser(slice + 1, segments));
        const auto end = static_cast<uint64_t>(greater<int64_t>(count.get(), 0));
        if (start > stop || stop > end || (slice == 0 && start != 0) || (slice + 1 >= segments && stop != end) ||
            (step() != 1 && by_height.divide(static_cast<int64_t>(stop - start)).remainder != 0)) {
            ++found.bad_offsets;
        } else if (indices && start < stop) {
            const int64_t first = static_cast<int64_t>(start) + within;
            const entry own = at(first);
            found.bad_indices += slice * step() + within >= rows && !is_padding(own);
            found.add(order(at(greater<int64_t>(first - step(), 0)), own), first >= step() ? -1 : 0);
        }
    }
};

/// The shares of rows and entries advance together, so where rows are alike the second read of an index is cached.
template <class Index, class Check>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::inspect<Index>::threads, tuning::inspect<Index>::resident)
    inspect_kernel(Check check, tally* tallies)
{
    using tile = tuning::inspect<Index>;
    using entry = typename Check::entry;
    const int64_t end = check.entries();
    const int64_t tiles = greater<int64_t>(divide_up(end, tile::size), block_count());
    const int64_t rows_in_share = divide_up(check.row_items(), tiles);
    faults<int> found{};
    for (int64_t own_tile = block_index(); own_tile < tiles; own_tile += block_count()) {
        const wave_slice<tile::items> slice(own_tile * tile::size, end);
        entry own[tile::items];
        entry before[tile::items];
        slice.load(own, [&](int64_t i) { return check.at(i); });
        slice.load(before, [&](int64_t i) { return check.at(greater<int64_t>(i - check.step(), 0)); });
        const int64_t rows_end = lesser((own_tile + 1) * rows_in_share, check.row_items());
        for (int64_t i = own_tile * rows_in_share + thread_index(); i < rows_end; i += tile::threads) {
            check.check_row(i, found);
        }
        slice.for_each([&](int round) {
            found.bad_indices += check.is_inside(own[round]) ? 0 : 1;
            found.add(check.order(before[round], own[round]), slice.position(round) >= check.step() ? 1 : 0);
        });
    }
    const tally sum = block_sum<tile::threads>(found);
    if (thread_index() == 0) {
        tallies[block_index()] = sum;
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

void take_tallies(context& ctx, const matrix_view& a, int blocks, tally* tallies)
{
    const bool has_padding = a.kind == structure::slices;
    with_index(a.column_indices.wide || a.row_indices.wide || has_padding || a.columns > INT32_MAX, [&](auto index) {
        using Index = decltype(index);
        const grid shape{blocks, tuning::inspect<Index>::threads};
        if (!a.has_offsets()) {
            launch(ctx, inspect_kernel<Index, coordinate_check<Index>>, shape, {coo_of(a)}, tallies);
            return;
        }
        const extent count =
            a.entries == extent::unbounded ? extent(a.entries, a.offsets.from(a.segments())) : a.entries;
        launch(ctx, inspect_kernel<Index, segment_check<Index>>, shape,
               {a.offsets, a.column_indices, count, a.segments(), a.rows, divide_up(a.columns, a.block_width),
                a.slice_height, divisor(a.slice_height), has_padding},
               tallies);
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
    ctx.receive(reinterpret_cast<int64_t*>(tallies), blocks * tally_words,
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
    const scratch<inspect_layout> layout(ctx, work.scratch);
    const int blocks = blocks_for(ctx, work.in);
    take_tallies(ctx, work.in, blocks, layout->tallies);
    launch(ctx, verdict_kernel, grid{1, verdict_threads}.early(), layout->tallies, blocks,
           traits_of(work.in.kind).if_sorted, static_cast<form*>(work.verdict),
           work.defect != nullptr ? static_cast<int32_t*>(work.defect) : ctx.defect_flag());
}

} // namespace sprocket::detail
