// Pruning a row-major matrix in one pass, where each element's place in the target is known beforehand: N:M for small
// groups, and a threshold from dense to dense.
#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/elements.hpp"
#include "backends/gpu/primitives/mask.hpp"
#include "backends/gpu/select/steps.hpp"
#include "model/dispatch.hpp"
#include "model/numbers.hpp"

namespace sprocket::detail {

namespace {

/// One step of Batcher's odd-even merge sort, and those that follow it. The largest key comes first.
template <int Run = 1, int Distance = 1, class Key, int Width>
SPROCKET_DEVICE void sort_keys(Key (&keys)[Width])
{
    if constexpr (Run < Width) {
        SPROCKET_UNROLL
        for (int i = 0; i + Distance < Width; ++i) {
            if (((i & Distance) == 0) == (Distance == Run) && i / (2 * Run) == (i + Distance) / (2 * Run)) {
                const Key larger = greater(keys[i], keys[i + Distance]);
                keys[i + Distance] = lesser(keys[i], keys[i + Distance]);
                keys[i] = larger;
            }
        }
        sort_keys<Distance == 1 ? 2 * Run : Run, Distance == 1 ? 2 * Run : Distance / 2>(keys);
    }
}

constexpr int narrowest_network = 4;

/// Rows are padded to whole groups with zeros, which come last and so lose every tie.
struct group_job {
    dense_view a;
    rank_keys keys;
    int count;
    int group;
    int width_bits;  ///< of the sorting network that holds a group
    int lane_groups; ///< how many neighbouring groups a lane takes
    int64_t padded_columns;
    row_splitter rows;
    int64_t kept_padding; ///< how much of a row's padding is among the `count` of its last group
    /// A lane's elements lie an odd number of words after its neighbour's, which takes a gap if they are even in
    /// number.
    uint32_t gaps_per_64k;

    SPROCKET_DEVICE int staged_at(int element) const
    {
        return element + static_cast<int>(element * gaps_per_64k >> 16);
    }

    /// A bit for each element of a group that stays.
    template <int Width, class Word, class Staged>
    SPROCKET_DEVICE uint32_t kept_among(const Staged* values) const
    {
        key_of<Word> own[Width];
        key_of<Word> sorted[Width];
        const auto load_keys = [&](auto key_of_value) {
            SPROCKET_UNROLL
            for (int k = 0; k < Width; ++k) {
                const bool is_there = (Width > narrowest_network && k <= Width / 2) || k < group;
                sorted[k] = own[k] = is_there ? key_of_value(static_cast<Word>(values[k])) : 0;
            }
        };
        if (is_integer(a.values.type) || is_complex(a.values.type)) {
            load_keys(keys);
        } else {
            // The same, in a third of the instructions.
            const key_of<Word> nan = keys(static_cast<Word>(-1));
            load_keys([&](Word value) { return lesser(magnitude_key(value, SPROCKET_FLOAT32), nan); });
        }
        sort_keys(sorted);
        key_of<Word> least = 0;
        SPROCKET_UNROLL
        for (int k = 0; k < Width; ++k) {
            least = k < count ? sorted[k] : least;
        }
        uint32_t kept = 0;
        uint32_t tied = 0;
        SPROCKET_UNROLL
        for (int k = 0; k < Width; ++k) {
            kept |= own[k] > least ? 1U << k : 0;
            tied |= own[k] == least ? 1U << k : 0;
        }
        for (int room = count - popcount(kept); room > 0; --room) {
            kept |= tied & -tied;
            tied &= tied - 1;
        }
        return kept;
    }

    template <class Word, class Staged>
    SPROCKET_DEVICE uint32_t kept_of(const Staged* values) const
    {
        switch (width_bits) {
        case 2: return kept_among<narrowest_network, Word>(values);
        case 3: return kept_among<8, Word>(values);
        case 4: return kept_among<16, Word>(values);
        default: return kept_among<widest_fused_group, Word>(values);
        }
    }
};

/// The elements of one wave, for each of the lanes that take groups.
template <class Word>
struct staged_groups {
    using element = std::conditional_t<sizeof(Word) == 8, Word, uint32_t>;
    static constexpr int lanes = tuning::n_of_m_lanes((widest_fused_group + 1) * (sizeof(element) + sizeof(uint16_t)));

    element values[lanes * (widest_fused_group + 1)];
    uint16_t kept[lanes * widest_fused_group];
};

/// By one wave. It turns its elements in shared memory, so that a lane gets whole groups, and turns back those that
/// stay.
template <class Word>
SPROCKET_DEVICE void prune_groups(const group_job& job, int64_t first_lane, staged_groups<Word>& shared,
                                  const coo_view& c, int64_t c_row_stride)
{
    constexpr int lanes = staged_groups<Word>::lanes;
    constexpr int rounds = lanes * widest_fused_group / wave_size;
    auto* const staged = shared.values;
    uint16_t* const kept_list = shared.kept;
    const dense_view& a = job.a;
    const int lane_elements = job.lane_groups * job.group;
    const int64_t first = first_lane * lane_elements;
    const int elements = count_before(a.rows * job.padded_columns, first, lanes * lane_elements);
    const row_splitter::origin start = job.rows.at(first);

    const auto slice = wave_slice<rounds>::of(first, elements);
    const bool is_unpadded = a.columns == job.padded_columns;
    if (is_unpadded && a.row_stride == a.columns) {
        Word values[rounds];
        slice.load(values, [&](int64_t i) { return a.values.get<Word>(i); });
        slice.for_each([&](int round) { staged[job.staged_at(slice.offset(round))] = values[round]; });
    } else {
        batched<2 * tuning::batch>(
            lane_index(), elements, wave_size,
            [&](int element) {
                const auto [row, column] = job.rows.after<int64_t>(start, element);
                return column < a.columns ? a.values.get<Word>(row * a.row_stride + column) : Word{};
            },
            [&](int element, Word value) { staged[job.staged_at(element)] = value; });
    }
    wave_sync();

    SPROCKET_KEEP_ROLLED
    for (int k = 0; k < job.lane_groups; ++k) {
        const int group = lane_index() * job.lane_groups + k;
        if (group * job.group >= elements) {
            break;
        }
        auto* const own = staged + lane_index() * (lane_elements | 1) + k * job.group;
        const uint32_t kept = job.kept_of<Word>(own);
        if (c.column_indices) {
            uint16_t* listed = kept_list + group * job.count;
            for (uint32_t left = kept; left != 0; left &= left - 1) {
                *listed++ = static_cast<uint16_t>(group * job.group + lowest_bit(left));
            }
        } else {
            for (uint32_t left = ~kept & UINT32_MAX >> (32 - job.group); left != 0; left &= left - 1) {
                own[lowest_bit(left)] = 0;
            }
        }
    }
    wave_sync();

    const auto value_of = [&](int element) { return static_cast<Word>(staged[job.staged_at(element)]); };
    const int64_t first_target = first_lane * job.lane_groups * job.count;
    const int written = c.column_indices ? elements / job.group * job.count : elements;
    // Instructions bound the kernel, so the two common targets have loops of their own.
    if (is_unpadded && !c.column_indices && c_row_stride == a.columns) {
        slice.for_each([&](int round) { c.values.set(slice.position(round), value_of(slice.offset(round))); });
        return;
    }
    if (is_unpadded && c.column_indices && !c.column_indices.wide && !c.row_indices &&
        c.values.type != SPROCKET_PATTERN) {
        const auto targets = wave_slice<rounds>::of(first_target, written);
        SPROCKET_UNROLL
        for (int round = 0; round < rounds && targets.any_has(round); ++round) {
            if (targets.has(round)) {
                const int element = kept_list[targets.offset(round)];
                c.column_indices.set<int32_t>(targets.position(round), job.rows.after<int32_t>(start, element).column);
                c.values.set(targets.position(round), value_of(element));
            }
        }
        return;
    }
    for (int i = lane_index(); i < written; i += wave_size) {
        const int element = c.column_indices ? kept_list[i] : i;
        const auto [row, column] = job.rows.after<int64_t>(start, element);
        if (column < a.columns && !c.column_indices) {
            c.values.set(row * c_row_stride + column, value_of(element));
        } else if (column < a.columns && c.values.type == SPROCKET_PATTERN) {
            set_entry(c, first_target + i - row * job.kept_padding, row, column, no_word{});
        } else if (column < a.columns) {
            set_entry(c, first_target + i - row * job.kept_padding, row, column, value_of(element));
        }
    }
}

/// The target is `c` or, if that has no indices, dense with `c_row_stride`.
template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::n_of_m_threads<Word>, 0)
    n_of_m_kernel(group_job job, coo_view c, int64_t c_row_stride)
{
    constexpr int waves = tuning::n_of_m_threads<Word> / wave_size;
    constexpr int turns = wave_size / narrowest_wave;
    struct storage {
        staged_groups<Word> of_wave[waves];
    };
    SPROCKET_KEEP_ROLLED
    for (int turn = 0; turn < turns; ++turn) {
        const int64_t share = (block_index() * waves + wave_uniform(wave_index())) * turns + turn;
        prune_groups(job, share * staged_groups<Word>::lanes, block_shared<storage>().of_wave[wave_index()], c,
                     c_row_stride);
        wave_sync();
    }
}

/// Both matrices are row-major.
template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::zero_dropped<Word>::threads, 0)
    zero_dropped_kernel(element_sequence source, key_range rule, dense_view c, row_splitter rows)
{
    using tile = tuning::zero_dropped<Word>;
    const wave_slice<tile::items> slice(block_index() * tile::size, c.elements());
    Word values[tile::items];
    source.load(slice, values, true);
    const keep_test<Word> keeps(rule, source.values.type);
    SPROCKET_UNROLL
    for (Word& value : values) {
        if (!keeps(value)) {
            value = Word{};
        }
    }
    if (c.row_stride == c.columns) {
        slice.for_each([&](int round) { c.values.set(slice.position(round), values[round]); });
        return;
    }
    const row_splitter::origin start = rows.at(slice.first);
    slice.for_each([&](int round) {
        const auto [row, column] = rows.after<int64_t>(start, slice.offset(round));
        c.values.set(row * c.row_stride + column, values[round]);
    });
}

} // namespace

void n_of_m(context& ctx, const step& work)
{
    const dense_view a = dense_of(work.in);
    const auto group = static_cast<int>(work.keep.group);
    const auto count = static_cast<int>(lesser(work.keep.count, work.keep.group));
    const int width_bits = bits_for(greater(group, narrowest_network));
    const int lane_groups = widest_fused_group >> width_bits;
    const int lane_elements = lane_groups * group;
    const int64_t padded_columns = round_up(a.columns, group);
    const int64_t kept_padding = greater<int64_t>(count - (a.columns + group - padded_columns), 0);
    const group_job job{a,
                        rank_keys(a.values.type),
                        count,
                        group,
                        width_bits,
                        lane_groups,
                        padded_columns,
                        row_splitter(padded_columns),
                        kept_padding,
                        lane_elements % 2 == 0 ? (1U << 16) / lane_elements + 1 : 0};
    fill_sequence(ctx, work.out.offsets, a.rows + 1, 0, padded_columns / group * count - kept_padding);
    with_word(a.values.type, [&](auto word) {
        if constexpr (sizeof word <= 8) {
            constexpr int threads = tuning::n_of_m_threads<decltype(word)>;
            constexpr int64_t lanes = threads / narrowest_wave * staged_groups<decltype(word)>::lanes;
            launch(ctx, n_of_m_kernel<decltype(word)>,
                   {divide_up(a.rows * padded_columns, lanes * lane_elements), threads}, job, coo_of(work.out),
                   work.out.leading_dimension);
        } else {
            throw error(SPROCKET_INTERNAL_ERROR, "N:M in one pass takes values of up to 8 bytes");
        }
    });
}

void zero_dropped(context& ctx, const step& work)
{
    const auto by_rows = [](const matrix_view& a) { return dense_of(a.column_major ? a.transposed() : a); };
    const dense_view c = by_rows(work.out);
    with_word(c.values.type, [&](auto word) {
        using tile = tuning::zero_dropped<decltype(word)>;
        launch(ctx, zero_dropped_kernel<decltype(word)>, {divide_up(c.elements(), tile::size), tile::threads},
               element_sequence(by_rows(work.in)), work.keep.keys, c, row_splitter(c.columns));
    });
}

} // namespace sprocket::detail
