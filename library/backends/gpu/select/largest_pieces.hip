// Finds the cut of each group of keep_largest that is in pieces, with two launches for each digit. Each piece has a
// histogram of its own, which in the end also tells how many of its ties stay, and where its entries go.
#include "backends/gpu/select/largest_job.hpp"

namespace sprocket::detail::largest {

namespace {

constexpr int bins = piece_threads * held_bins::size;
constexpr int bin_bits = bits_for(bins);

/// The first window leaves out zero, since the registers past a group's end hold that too.
SPROCKET_DEVICE piece_cut known_of(const largest_job& job, int64_t piece, bool is_first)
{
    piece_cut known{};
    known.window = binned_keys<uint64_t>::of(low_bits(job.key_bits), low_bits(job.key_bits) - 1, bin_bits);
    if (!is_first) {
        known = job.pieces.cuts[piece];
    }
    return known;
}

template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(piece_threads, tuning::dense_piece_resident)
    count_piece_kernel(largest_job job, bool is_first)
{
    struct storage {
        held_bins histogram[piece_threads];
    };
    auto& shared = block_shared<storage>();
    shared.histogram[thread_index()] = {};
    await_previous_kernel();
    const piece_cut known = known_of(job, block_index(), is_first);
    if (known.is_final) {
        return;
    }
    __syncthreads();
    using Key = held_key<Word>;
    const binned_keys<Key> window{static_cast<Key>(known.window.high), static_cast<Key>(known.window.span),
                                  known.window.shift};
    auto seen = key_bounds<Key>::none();
    own_piece<Word>(job).for_each_part(
        job, [&](const group_part& /*part*/, const auto& keys) { seen = seen + window.count(keys, shared.histogram); });
    seen = end_counting(seen);

    held_bins own = shared.histogram[thread_index()];
    SPROCKET_UNROLL
    for (int k = 1; k < held_bins::size; ++k) {
        own.counts[k] += own.counts[k - 1];
    }
    const int before = known.above + block_exclusive_sum<piece_threads>(own.counts[held_bins::size - 1]).before;
    SPROCKET_UNROLL
    for (int& count : own.counts) {
        count += before;
    }
    job.pieces.reached[block_index() * piece_threads + thread_index()] = own;
    if (thread_index() == 0) {
        job.pieces.cuts[block_index()].seen = {seen.low, seen.high};
    }
}

SPROCKET_DEVICE partial_sum<int> sum_over_pieces(int own)
{
    const int through = wave_inclusive_scan(own);
    const partial_sum<int> waves = sum_over_any_waves(through);
    __syncthreads();
    return {waves.before + through - own, waves.total};
}

/// A block for each group, and a thread for each of its pieces.
__global__ void SPROCKET_LAUNCH_BOUNDS(largest_block, 0) choose_bin_kernel(largest_job job, bool is_first)
{
    const group_pieces& pieces = job.pieces;
    const bool has_piece = thread_index() < pieces.in_group;
    const int64_t piece = block_index() * pieces.in_group + (has_piece ? thread_index() : 0);
    const int length = group_part(job, block_index(), 0, 0).length;
    const int wanted = lesser(job.count, length);
    await_previous_kernel();
    const piece_cut known = known_of(job, piece, is_first);
    if (known.is_final) {
        return;
    }
    // After the last bin come the zeros.
    const auto reached = [&](int bin) {
        return !has_piece    ? 0
               : bin < 0     ? known.above
               : bin == bins ? count_before(length, int64_t{thread_index()} * pieces.size, pieces.size)
                             : reinterpret_cast<const int*>(pieces.reached)[piece * bins + bin];
    };
    int bin = 0;
    for (int last = bins; bin < last;) {
        const int middle = (bin + last) / 2;
        const bool is_enough = sum_over_pieces(reached(middle)).total >= wanted;
        bin = is_enough ? bin : middle + 1;
        last = is_enough ? middle : last;
    }

    const key_bounds<uint64_t> seen = block_bounds(pieces.cuts[piece].seen);
    const auto window = bin < bins ? known.window.within(bin, seen, bin_bits) : binned_keys<uint64_t>{};
    const int own_above = reached(bin - 1);
    const int own_tied = reached(bin) - own_above;
    const partial_sum<int> above = sum_over_pieces(own_above);
    const partial_sum<int> tied = sum_over_pieces(own_tied);
    const int room = wanted - above.total;
    held_cut<uint64_t> cut{window.high - window.span, room - tied.before};
    // Most pieces keep all of their ties or none, and need not rank them.
    if (cut.ties >= own_tied && cut.least != 0) {
        cut.ties = cut.all;
    } else if (cut.ties <= 0 && cut.least != low_bits(job.key_bits)) {
        cut = {cut.least + 1, cut.all};
    }
    if (has_piece) {
        pieces.cuts[piece] = {window,
                              seen,
                              cut,
                              own_above,
                              above.before + lesser(room, tied.before),
                              window.span == 0 || room == tied.total};
    }
}

} // namespace

group_pieces::group_pieces(workspace& memory, int64_t groups, int64_t group)
{
    // No group has more pieces than a block has threads.
    const int64_t longest = greater<int64_t>(divide_up(groups * group, largest_block), tuning::shortest_dense_piece);
    size = static_cast<int>(round_up(divide_up(group, divide_up(group, longest)), piece_threads * runs * longest_run));
    in_group = static_cast<int>(divide_up(group, size));
    cuts = memory.take<piece_cut>(groups * in_group);
    reached = memory.take<held_bins>(groups * in_group * piece_threads);
}

void cut_pieces(context& ctx, const largest_job& job, int64_t groups)
{
    const grid by_piece{groups * job.pieces.in_group, piece_threads};
    const grid by_group{groups, static_cast<int>(round_up(job.pieces.in_group, widest_wave))};
    for (int found = 0; found < job.key_bits; found += bin_bits) {
        with_ranked_word(job.a.values.type, [&](auto word) {
            launch(ctx, count_piece_kernel<decltype(word)>, by_piece.early(found != 0), job, found == 0);
        });
        launch(ctx, choose_bin_kernel, by_group.early(), job, found == 0);
    }
}

} // namespace sprocket::detail::largest
