// The largest of each row of a row-major matrix, or of each *group* of a row, in one pass. A team or a block holds the
// group's keys in registers. Each group keeps a number that is known beforehand, so it knows where its entries go.
#include "backends/gpu/primitives/divisor.hpp"
#include "backends/gpu/primitives/element_run.hpp"
#include "backends/gpu/primitives/mask.hpp"
#include "backends/gpu/select/held_keys.hpp"
#include "backends/gpu/select/network.hpp"
#include "backends/gpu/select/steps.hpp"
#include "model/scores.hpp"

namespace sprocket::detail {

namespace {

// A thread holds four *runs* of neighbouring elements. The lanes of a team take runs in turn, so that loads coalesce.
constexpr int runs = 4;
constexpr int items = runs * run_size;
constexpr int longest_for_team = items << tuning::largest_team_bits;

/// Who ranks a group. A small block has a kernel of its own, with less shared memory. A *looping* block cannot hold
/// its group, and reads it piece by piece for each pass.
enum class ranker { team, small_block, block, looping_block };

template <ranker By>
constexpr int most_threads = By == ranker::team          ? tuning::keep_largest_team_threads
                             : By == ranker::small_block ? tuning::keep_largest_small_block
                             : By == ranker::block       ? largest_block
                                                         : largest_roomy_block;

struct largest_job {
    dense_view a;
    score_scales scales;
    rank_keys keys; ///< of the scores
    uint32_t greatest_key;
    int count;
    int group;
    int team_bits;
    divisor groups_in_row;
    int64_t kept_in_row;
    row_splitter rows;
    coo_view c; ///< if it has no indices, the target is dense with `c_row_stride`
    index_array c_offsets;
    int64_t c_row_stride;
};

/// A thread's part of its group.
struct group_part {
    int64_t row;
    int64_t column; ///< of its first run
    int step;       ///< from one run to the next
    int left;       ///< the elements from its first to the group's end
    int length;     ///< of the group; 0 past the last row
    int64_t target; ///< of the group's first entry

    SPROCKET_DEVICE group_part(const largest_job& job, int64_t group, int first, int team_bits)
    {
        const auto [in_row, number] = job.groups_in_row.divide(group);
        row = in_row;
        column = number * job.group + first;
        step = run_size << team_bits;
        length = row < job.a.rows ? count_before(job.a.columns, number * job.group, job.group) : 0;
        left = length - first;
        target = row * job.kept_in_row + number * job.count;
    }

    SPROCKET_DEVICE group_part after(int skipped) const
    {
        group_part later = *this;
        later.column += skipped;
        later.left -= skipped;
        return later;
    }

    /// One of this thread's runs of an array whose row starts at `row_first`.
    template <class Word>
    SPROCKET_DEVICE element_run<Word> load(const void* array, int64_t row_first, int run) const
    {
        return element_run<Word>::load(static_cast<const Word*>(array) + row_first + column + run * step,
                                       left - run * step);
    }

    template <class Word>
    SPROCKET_DEVICE void prefetch_runs(const dense_view& a) const
    {
        SPROCKET_UNROLL
        for (int run = 0; run < runs; ++run) {
            if (run * step < left) {
                prefetch(static_cast<const Word*>(a.values.data) + row * a.row_stride + column + run * step);
            }
        }
    }

    template <class Word>
    SPROCKET_DEVICE void load(const dense_view& a, element_run<Word> (&values)[runs]) const
    {
        SPROCKET_UNROLL
        for (int run = 0; run < runs; ++run) {
            values[run] = load<Word>(a.values.data, row * a.row_stride, run);
        }
    }
};

/// As score_scales::apply, on the bits of floats. Zeros past the group's end stay so, even if a scale is infinite.
SPROCKET_DEVICE void scale(const score_scales& scales, const group_part& own, uint32_t (&scores)[items])
{
    const auto times = [](uint32_t a, uint32_t b) {
        return bit_cast<uint32_t>(bit_cast<float>(a) * bit_cast<float>(b));
    };
    if (scales.columns != nullptr) {
        SPROCKET_UNROLL
        for (int run = 0; run < runs; ++run) {
            const element_run<uint32_t> factors = own.load<uint32_t>(scales.columns, 0, run);
            SPROCKET_UNROLL
            for (int k = 0; k < run_size; ++k) {
                scores[run * run_size + k] = times(scores[run * run_size + k], factors[k]);
            }
        }
    }
    if (scales.rows != nullptr && own.left > 0) {
        const uint32_t factor = static_cast<const uint32_t*>(scales.rows)[own.row];
        SPROCKET_UNROLL
        for (int k = 0; k < items; ++k) {
            scores[k] = k % run_size < own.left - k / run_size * own.step ? times(scores[k], factor) : 0;
        }
    }
}

/// Each type has a loop of its own, since instructions bound the kernel.
template <class Word>
SPROCKET_DEVICE void load_keys(const largest_job& job, const group_part& own, uint32_t (&keys)[items])
{
    element_run<Word> values[runs];
    own.load(job.a, values);
    const auto set_keys = [&](auto key_of_value) {
        SPROCKET_UNROLL
        for (int k = 0; k < items; ++k) {
            keys[k] = key_of_value(values[k / run_size][k % run_size]);
        }
    };
    const value_type type = job.a.values.type;
    if (is_integer(type)) {
        return set_keys(job.keys);
    }
    if (job.scales.rows == nullptr && job.scales.columns == nullptr) {
        set_keys([](Word value) { return magnitude_key(value, SPROCKET_FLOAT32); });
    } else {
        if (type == SPROCKET_BFLOAT16) {
            set_keys([](Word value) { return bit_cast<uint32_t>(real_value(value, SPROCKET_BFLOAT16)); });
        } else {
            set_keys([](Word value) { return bit_cast<uint32_t>(real_value(value, SPROCKET_FLOAT16)); });
        }
        scale(job.scales, own, keys);
        SPROCKET_UNROLL
        for (uint32_t& key : keys) {
            key = magnitude_key(key, SPROCKET_FLOAT32);
        }
    }
    const uint32_t nan = job.keys(UINT32_MAX);
    SPROCKET_UNROLL
    for (uint32_t& key : keys) {
        key = lesser(key, nan);
    }
}

/// Counts the set bits of a wave, which has one for each item, in the order of the elements.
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

    SPROCKET_DEVICE static uint32_t of_run(uint32_t bits, int run) { return bits >> run * run_size & UINT8_MAX; }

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
template <bool ByBlock>
SPROCKET_DEVICE uint32_t kept_by(held_cut<uint32_t>& cut, const uint32_t (&keys)[items], int team_bits)
{
    uint32_t kept = bits_where([&](uint32_t key) { return key >= cut.least; }, keys);
    if (ballot(cut.ties != cut.all) == 0) {
        return kept;
    }
    const uint32_t tied = bits_where([&](uint32_t key) { return key == cut.least; }, keys);
    const item_ranks ranks(tied, team_bits);
    int room = cut.ties;
    if constexpr (ByBlock) {
        const partial_sum<int> waves = sum_over_any_waves(ranks.in_wave);
        room -= waves.before;
        cut.ties -= waves.total;
        __syncthreads();
    }
    SPROCKET_UNROLL
    for (int run = 0; run < runs; ++run) {
        kept ^= without_first(item_ranks::of_run(tied, run), room - ranks.before(run)) << run * run_size;
    }
    return kept;
}

/// The values are read again, from the cache: holding them would cost more in resident threads.
template <class Word>
SPROCKET_DEVICE void write_dense(const largest_job& job, const group_part& own, uint32_t kept)
{
    element_run<Word> values[runs];
    own.load(job.a, values);
    Word* const to = static_cast<Word*>(job.c.values.data) + own.row * job.c_row_stride + own.column;
    SPROCKET_UNROLL
    for (int run = 0; run < runs; ++run) {
        values[run].store(to + run * own.step, own.left - run * own.step, item_ranks::of_run(kept, run));
    }
}

/// Room to list half of a wave's elements.
constexpr int listed_by_wave = wave_size * items / 2;

/// A wave's elements are neighbours, and so are its entries in the target. It lists them, so that its stores coalesce.
template <class Word>
SPROCKET_DEVICE void write_entries(const largest_job& job, const group_part& own, uint32_t kept,
                                   const item_ranks& ranks, int64_t target, uint16_t* listed)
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
            for (uint32_t bits = item_ranks::of_run(kept, run); bits != 0; bits &= bits - 1, ++slot) {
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
    const group_part own(job, group, (by_block ? wave_index() * wave_size * items : 0) + in_team * run_size, team_bits);
    write_offset(job, own);

    uint32_t keys[items];
    const auto for_each_piece = [&](auto visit) {
        if constexpr (By != ranker::looping_block) {
            visit(own);
        } else {
            const int piece = static_cast<int>(blockDim.x) * items;
            for (int skipped = 0; skipped < own.length; skipped += piece) {
                own.after(skipped + piece).prefetch_runs<Word>(job.a);
                load_keys<Word>(job, own.after(skipped), keys);
                visit(own.after(skipped));
            }
        }
    };

    const int wanted = lesser(job.count, own.length);
    key_bounds<uint32_t> bounds{1, job.greatest_key}; // closer ones would cost a looping block a pass
    if constexpr (By != ranker::looping_block) {
        load_keys<Word>(job, own, keys);
        bounds = key_bounds<uint32_t>::of(keys, own.left > 0, wanted <= own.length / items);
    }
    held_cut<uint32_t> cut;
    if constexpr (by_block) {
        const auto for_each_key = [&](auto visit) {
            for_each_piece([&](const group_part& /*part*/) {
                SPROCKET_UNROLL
                for (const uint32_t key : keys) {
                    visit(key);
                }
            });
        };
        cut = cut_in_block(for_each_key, bounds, wanted, shared.histogram);
    } else {
        cut = cut_in_team(keys, bounds, wanted, team_bits);
    }

    int64_t target = own.target;
    for_each_piece([&](const group_part& part) {
        const uint32_t kept = kept_by<by_block>(cut, keys, team_bits);
        if (!job.c.column_indices) {
            return write_dense<Word>(job, part, kept);
        }
        const item_ranks ranks(kept, team_bits);
        const partial_sum<int> waves = by_block ? sum_over_any_waves(ranks.in_wave) : partial_sum<int>{};
        if constexpr (By == ranker::looping_block) {
            __syncthreads();
        }
        write_entries<Word>(job, part, kept, ranks, target + waves.before, shared.listed[wave_index()]);
        target += waves.total;
    });
}

template <class Word>
void launch_groups(context& ctx, const largest_job& job, int64_t groups)
{
    const auto blocks_for = [&](int64_t piece) {
        return grid{groups, static_cast<int>(round_up(divide_up(piece, items), widest_wave))};
    };
    if (constexpr int threads = most_threads<ranker::team>; job.group <= longest_for_team) {
        launch(ctx, keep_largest_kernel<Word, ranker::team>, {divide_up(groups << job.team_bits, threads), threads},
               job);
    } else if (job.group <= most_threads<ranker::small_block> * items) {
        launch(ctx, keep_largest_kernel<Word, ranker::small_block>, blocks_for(job.group), job);
    } else if (job.group <= most_threads<ranker::block> * items) {
        launch(ctx, keep_largest_kernel<Word, ranker::block>, blocks_for(job.group), job);
    } else {
        // Two blocks to a multiprocessor, if there are as many, so that one loads while the other counts.
        const int longest_piece = items * (groups > ctx.multiprocessors() ? largest_block / 2 : largest_roomy_block);
        launch(ctx, keep_largest_kernel<Word, ranker::looping_block>,
               blocks_for(divide_up(job.group, divide_up(job.group, longest_piece))), job);
    }
}

} // namespace

void keep_largest(context& ctx, const step& work)
{
    const dense_view a = dense_of(work.in);
    const int64_t group = group_of(work);
    const int64_t count = lesser(work.keep.count, group);
    const int64_t in_row = divide_up(a.columns, group);
    const bool is_scaled = work.row_scale != nullptr || work.column_scale != nullptr;
    const value_type scores = is_scaled ? SPROCKET_FLOAT32 : a.values.type;
    const largest_job job{a,
                          {work.row_scale, work.column_scale},
                          rank_keys(scores),
                          static_cast<uint32_t>(low_bits(key_bits(scores))),
                          static_cast<int>(count),
                          static_cast<int>(group),
                          bits_for(divide_up(group, items)),
                          divisor(in_row),
                          a.columns / group * count + lesser(a.columns % group, count),
                          row_splitter(a.columns),
                          coo_of(work.out),
                          work.out.offsets,
                          work.out.leading_dimension};
    (bytes_of(a.values.type) == 2 ? launch_groups<uint16_t> : launch_groups<uint32_t>)(ctx, job, a.rows * in_row);
}

} // namespace sprocket::detail
