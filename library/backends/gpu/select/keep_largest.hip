// The largest of each row of a row-major matrix, or of each *group* of a row, in one pass. A team or a block holds the
// group's keys in registers. Each group keeps a number that is known beforehand, so it knows where its entries go.
// Longer groups take a few more passes first (largest_pieces.hip).
#include "backends/gpu/primitives/mask.hpp"
#include "backends/gpu/select/largest_job.hpp"
#include "backends/gpu/select/network.hpp"
#include "backends/gpu/select/steps.hpp"

#include <optional>

namespace sprocket::detail {

namespace largest {
namespace {

/// Who ranks a group. A small block has a kernel of its own, with less shared memory.
enum class ranker { team, small_block, block };

template <ranker By>
constexpr int most_threads = By == ranker::team          ? tuning::keep_largest_team_threads
                             : By == ranker::small_block ? tuning::keep_largest_small_block
                                                         : largest_block;

/// Counts the set bits of a wave, which has one for each item, in the order of the elements.
template <int RunSize>
class item_ranks {
public:
    SPROCKET_DEVICE item_ranks(uint32_t bits, int team_bits)
    {
        uint64_t own = 0;
        SPROCKET_UNROLL
        for (int run = 0; run < runs; ++run) {
            own |= static_cast<uint64_t>(popcount(of_run(bits, run))) << 16 * run;
        }
        const uint64_t through = wave_inclusive_scan(own);
        const uint64_t team_start = shuffle(through - own, lane_index() >> team_bits << team_bits);
        const uint64_t in_team = shuffle(through, lane_index() | ((1 << team_bits) - 1)) - team_start;
        within_team_ = through - own - team_start + (in_team * ones << 16);
        before_team = sum_of(team_start);
        in_wave = sum_of(shuffle(through, wave_size - 1));
    }

    SPROCKET_DEVICE static uint32_t of_run(uint32_t bits, int run)
    {
        return bits >> run * RunSize & ((1U << RunSize) - 1);
    }

    /// Those of the team that come before a run of this lane.
    SPROCKET_DEVICE int before(int run) const { return static_cast<uint16_t>(within_team_ >> 16 * run); }

    int before_team;
    int in_wave;

private:
    // A word holds a count of 16 bits for each run. Times `ones`, each is added to those of the later runs.
    static constexpr uint64_t ones = 0x0001000100010001;

    SPROCKET_DEVICE static int sum_of(uint64_t counts) { return static_cast<int>(counts * ones >> 48); }

    uint64_t within_team_;
};

/// A bit for each item that stays. A block takes its ties off the cut's.
template <bool ByBlock, class Key, int Items>
SPROCKET_DEVICE uint32_t kept_by(held_cut<Key>& cut, const Key (&keys)[Items], int team_bits)
{
    uint32_t kept = bits_where([&](Key key) { return key >= cut.least; }, keys);
    if (ballot(cut.ties != cut.all) == 0) {
        return kept;
    }
    const uint32_t tied = bits_where([&](Key key) { return key == cut.least; }, keys);
    const item_ranks<Items / runs> ranks(tied, team_bits);
    int room = cut.ties;
    if constexpr (ByBlock) {
        const partial_sum<int> waves = sum_over_any_waves(ranks.in_wave);
        room -= waves.before;
        cut.ties -= waves.total;
        __syncthreads();
    }
    SPROCKET_UNROLL
    for (int run = 0; run < runs; ++run) {
        kept ^= without_first(ranks.of_run(tied, run), room - ranks.before(run)) << run * (Items / runs);
    }
    return kept;
}

/// The values are read again, from the cache: holding them would cost more in resident threads.
template <class Word>
SPROCKET_DEVICE void write_dense(const largest_job& job, const group_part& own, uint32_t kept)
{
    held_run<Word> values[runs];
    own.load(job.a, values);
    Word* const to = static_cast<Word*>(job.c.values.data) + own.row * job.c_row_stride + own.column;
    SPROCKET_UNROLL
    for (int run = 0; run < runs; ++run) {
        values[run].marked(kept >> run * run_size<Word>).store(to + run * own.step, own.left - run * own.step);
    }
}

/// Room to list half of a wave's elements.
constexpr int listed_by_wave = wave_size * runs * longest_run / 2;

/// A wave's elements are neighbours, and so are its entries in the target. It lists them, so that its stores coalesce.
template <class Word>
SPROCKET_DEVICE void write_entries(const largest_job& job, const group_part& own, uint32_t kept,
                                   const item_ranks<run_size<Word>>& ranks, int64_t target, uint16_t* listed)
{
    const int64_t own_first = own.row * job.a.columns + own.column;
    const int64_t wave_first = shuffle(own_first, 0);
    const int64_t wave_target = shuffle(target, 0);
    const row_splitter::origin start = job.rows.at(wave_first);
    for (int done = 0; done < wave_uniform(ranks.in_wave); done += listed_by_wave) {
        SPROCKET_UNROLL
        for (int run = 0; run < runs; ++run) {
            auto slot = static_cast<uint32_t>(ranks.before_team + ranks.before(run) - done);
            const int first = static_cast<int>(own_first - wave_first) + run * own.step;
            for (uint32_t bits = ranks.of_run(kept, run); bits != 0; bits &= bits - 1, ++slot) {
                if (slot < listed_by_wave) {
                    listed[slot] = static_cast<uint16_t>(first + lowest_bit(bits));
                }
            }
        }
        wave_sync();
        batched(
            lane_index(), lesser(ranks.in_wave - done, +listed_by_wave), wave_size,
            [&](int slot) {
                const auto [row, column] = job.rows.after<int64_t>(start, listed[slot]);
                return job.a.values.get<Word>(row * job.a.row_stride + column);
            },
            [&](int slot, Word value) {
                const auto [row, column] = job.rows.after<int64_t>(start, listed[slot]);
                const int64_t at = wave_target + done + slot;
                job.c.values.type == SPROCKET_PATTERN ? set_entry(job.c, at, row, column, no_word{})
                                                      : set_entry(job.c, at, row, column, value);
            });
        wave_sync();
    }
}

/// Returns how many entries a block wrote. A barrier must then separate two calls.
template <class Word, bool ByBlock>
SPROCKET_DEVICE int write_kept(const largest_job& job, const group_part& own, uint32_t kept, int team_bits,
                               int64_t target, uint16_t* listed)
{
    if (!job.c.column_indices) {
        write_dense<Word>(job, own, kept);
        return 0;
    }
    const item_ranks<run_size<Word>> ranks(kept, team_bits);
    const partial_sum<int> waves = ByBlock ? sum_over_any_waves(ranks.in_wave) : partial_sum<int>{};
    write_entries<Word>(job, own, kept, ranks, target + waves.before, listed);
    return waves.total;
}

SPROCKET_DEVICE void write_offset(const largest_job& job, const group_part& own)
{
    if (job.c_offsets && own.column == 0 && own.row < job.a.rows) {
        job.c_offsets.set(own.row + 1, own.target + job.kept_in_row);
        if (own.row == 0) {
            job.c_offsets.set(0, 0);
        }
    }
}

template <class Word, ranker By>
__global__ void SPROCKET_LAUNCH_BOUNDS(most_threads<By>, largest_block / most_threads<By>)
    keep_largest_kernel(largest_job job)
{
    constexpr bool by_block = By != ranker::team;
    union storage {
        held_bins histogram[most_threads<By>];
        uint16_t listed[most_threads<By> / wave_size][listed_by_wave];
    };
    auto& shared = block_shared<storage>();
    const int team_bits = by_block ? bits_for(wave_size) : job.team_bits;
    const int in_team = thread_index() & ((1 << team_bits) - 1);
    const int64_t group = by_block ? block_index() : (block_index() * most_threads<By> + thread_index()) >> team_bits;
    const group_part own(job, group, (by_block ? wave_index() * wave_size * items<Word> : 0) + in_team * run_size<Word>,
                         run_size<Word> << team_bits);
    write_offset(job, own);

    using Key = held_key<Word>;
    Key keys[items<Word>];
    load_keys<Word>(job, own, keys);
    const int wanted = lesser(job.count, own.length);
    const auto bounds = key_bounds<Key>::of(keys, own.left > 0, wanted <= own.length / items<Word>);
    held_cut<Key> cut;
    if constexpr (by_block) {
        cut = cut_in_block(keys, bounds, wanted, shared.histogram);
    } else {
        cut = cut_in_team<true>(keys, bounds, wanted, team_bits);
    }
    write_kept<Word, by_block>(job, own, kept_by<by_block>(cut, keys, team_bits), team_bits, own.target,
                               shared.listed[wave_index()]);
}

template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(piece_threads, tuning::dense_piece_resident)
    keep_in_pieces_kernel(largest_job job)
{
    struct storage {
        uint16_t listed[piece_threads / wave_size][listed_by_wave];
    };
    constexpr int team_bits = bits_for(wave_size);
    const own_piece<Word> piece(job);
    write_offset(job, piece.start.after(piece.first));
    await_previous_kernel();
    const piece_cut known = job.pieces.cuts[block_index()];
    held_cut<held_key<Word>> cut{static_cast<held_key<Word>>(known.cut.least), known.cut.ties};
    int64_t target = piece.start.target + known.kept_before;
    piece.for_each_part(job, [&](const group_part& part, const auto& keys) {
        target += write_kept<Word, true>(job, part, kept_by<true>(cut, keys, team_bits), team_bits, target,
                                         block_shared<storage>().listed[wave_index()]);
        if (job.c.column_indices) {
            __syncthreads();
        }
    });
}

template <class Word>
void launch_groups(context& ctx, const largest_job& job, int64_t groups)
{
    const grid block_each{groups, static_cast<int>(round_up(divide_up(job.group, items<Word>), widest_wave))};
    if (constexpr int threads = most_threads<ranker::team>; job.team_bits <= tuning::largest_team_bits) {
        launch(ctx, keep_largest_kernel<Word, ranker::team>, {divide_up(groups << job.team_bits, threads), threads},
               job);
    } else if (block_each.threads <= most_threads<ranker::small_block>) {
        launch(ctx, keep_largest_kernel<Word, ranker::small_block>, block_each, job);
    } else if (job.pieces.in_group == 0) {
        launch(ctx, keep_largest_kernel<Word, ranker::block>, block_each, job);
    } else {
        cut_pieces(ctx, job, groups);
        launch(ctx, keep_in_pieces_kernel<Word>, grid{groups * job.pieces.in_group, piece_threads}.early(), job);
    }
}

bool is_in_pieces(const step& work)
{
    return group_of(work) > largest_block * items_for(bytes_of(work.in.type));
}

int64_t groups_of(const step& work)
{
    return work.in.rows * divide_up(work.in.columns, group_of(work));
}

} // namespace
} // namespace largest

std::size_t keep_largest_bytes(const step& work)
{
    using namespace largest;
    return is_in_pieces(work) ? bytes_for<group_pieces>(groups_of(work), group_of(work)) : 0;
}

void keep_largest(context& ctx, const step& work)
{
    using namespace largest;
    const dense_view a = dense_of(work.in);
    const int64_t group = group_of(work);
    const int64_t count = lesser(work.keep.count, group);
    const int64_t in_row = divide_up(a.columns, group);
    const bool is_scaled = work.row_scale != nullptr || work.column_scale != nullptr;
    const value_type scores = is_scaled ? SPROCKET_FLOAT32 : a.values.type;
    largest_job job{a,
                    {work.row_scale, work.column_scale},
                    rank_keys(scores),
                    key_bits(scores),
                    static_cast<int>(count),
                    static_cast<int>(group),
                    bits_for(divide_up(group, items_for(bytes_of(a.values.type)))),
                    divisor(in_row),
                    a.columns / group * count + lesser(a.columns % group, count),
                    row_splitter(a.columns),
                    coo_of(work.out),
                    work.out.offsets,
                    work.out.leading_dimension,
                    {}};
    std::optional<scratch<group_pieces>> pieces;
    if (is_in_pieces(work)) {
        job.pieces = *pieces.emplace(ctx, work.scratch, groups_of(work), group);
    }
    with_ranked_word(a.values.type, [&](auto word) { launch_groups<decltype(word)>(ctx, job, groups_of(work)); });
}

} // namespace sprocket::detail
