// Pruning a row-major matrix in one pass, where each element's place in the target is known beforehand: N:M for small
// groups, and a threshold from dense to dense.
#include "backends/gpu/platform/halves.hpp"
#include "backends/gpu/primitives/elements.hpp"
#include "backends/gpu/primitives/mask.hpp"
#include "backends/gpu/select/network.hpp"
#include "backends/gpu/select/steps.hpp"
#include "model/dispatch.hpp"
#include "model/numbers.hpp"

namespace sprocket::detail {

namespace {

/// A bit for each key of a group: whether it is above the least that stays, and whether it equals that.
struct compared_keys {
    uint32_t above;
    uint32_t tied;
};

template <class Key, int Width>
SPROCKET_DEVICE compared_keys compare_with_rank(const Key (&keys)[Width], int rank)
{
    const Key least = key_of_rank(keys, rank);
    return {bits_where([&](Key key) { return key > least; }, keys),
            bits_where([&](Key key) { return key == least; }, keys)};
}

/// The same in half the instructions. The first keys of the group are the low halves, and the others the high.
template <int Width>
SPROCKET_DEVICE compared_keys compare_with_rank(const halves (&keys)[Width], int rank)
{
    halves sorted[Width];
    SPROCKET_UNROLL
    for (int k = 0; k < Width; ++k) {
        sorted[k] = keys[k];
    }
    sort_keys(sorted);
    uint32_t low[Width];
    uint32_t high[Width];
    SPROCKET_UNROLL
    for (int k = 0; k < Width; ++k) {
        low[k] = sorted[k].low();
        high[k] = sorted[k].high();
    }
    const uint32_t cut = key_of_rank(low, high, rank);
    const halves least = halves::of(cut, cut);
    halves above{};
    halves below{};
    SPROCKET_UNROLL
    for (int k = Width - 1; k >= 0; --k) {
        const uint32_t larger = greater(keys[k], least).bits;
        above.bits = 2 * above.bits + lesser(halves{larger - least.bits}, halves::of(1, 1)).bits;
        below.bits = 2 * below.bits + lesser(halves{larger - keys[k].bits}, halves::of(1, 1)).bits;
    }
    const auto joined = [](halves bits) { return bits.low() | bits.high() << Width; };
    return {joined(above), ~joined({above.bits | below.bits})};
}

/// Reads a group that is wider than `Narrower` from shared memory, and pads it with zeros. If groups are whole chunks
/// of 16 bytes, single values would come from the same few banks. So would chunks, if their number is a power of two:
/// lanes then start at different ones and wrap around. Returns the place in the group of the first value.
template <int Narrower, class Word, int Width>
SPROCKET_DEVICE int load_group(const Word* staged, int group, Word (&values)[Width])
{
    constexpr int in_chunk = sizeof(word128) / sizeof(Word);
    constexpr int chunks = Width / in_chunk;
    const auto has = [&](int k) { return k <= Narrower || k < group; };
    if constexpr (Width % in_chunk == 0) {
        if (group % in_chunk == 0) {
            constexpr int chunks_across_banks = 8;
            constexpr bool may_wrap = chunks > 2 && (chunks & (chunks - 1)) == 0;
            const int first =
                may_wrap && group == Width ? lane_index() / greater(chunks_across_banks / chunks, 1) % chunks : 0;
            SPROCKET_UNROLL
            for (int i = 0; i < chunks; ++i) {
                const int number = may_wrap ? (first + i) & (chunks - 1) : i;
                wide_word chunk{};
                if (has(i * in_chunk)) {
                    chunk = reinterpret_cast<const wide_word*>(staged)[number];
                }
                const auto [low, high] = bit_cast<word128>(chunk);
                SPROCKET_UNROLL
                for (int k = 0; k < in_chunk; ++k) {
                    values[i * in_chunk + k] =
                        static_cast<Word>((2 * k < in_chunk ? low : high) >> k * 8 * sizeof(Word) % 64);
                }
            }
            return first * in_chunk;
        }
    }
    SPROCKET_UNROLL
    for (int k = 0; k < Width; ++k) {
        values[k] = has(k) ? staged[k] : Word{};
    }
    return 0;
}

template <int Width>
SPROCKET_DEVICE uint32_t rotated(uint32_t bits, int by)
{
    constexpr uint32_t all = UINT32_MAX >> (32 - Width);
    return (bits << by | (bits & all) >> 1 >> (Width - 1 - by)) & all;
}

/// Rows are padded to whole groups with zeros, which come last and so lose every tie.
struct group_job {
    dense_view a;
    rank_keys keys;
    int count;
    int group;
    int tile_groups; ///< how many neighbouring groups a wave takes
    int64_t all_groups;
    int64_t padded_columns;
    row_splitter rows;
    int64_t kept_in_row;
    int64_t kept_padding; ///< how much of a row's padding is among the `count` of its last group

    /// By a network for `Width` keys.
    template <int Width, class Word>
    SPROCKET_DEVICE compared_keys compare(const Word (&values)[Width]) const
    {
        const auto key = [&](int k) { return keys(values[k]); };
        const auto fill = [](auto& array, auto element) {
            SPROCKET_UNROLL
            for (int k = 0; k < static_cast<int>(sizeof array / sizeof *array); ++k) {
                array[k] = element(k);
            }
        };
        // The keys of these take a third of the instructions.
        const bool is_real = !is_integer(a.values.type) && !is_complex(a.values.type);
        const key_of<Word> nan = keys(static_cast<Word>(-1));
        if constexpr (compares_halves && sizeof(Word) <= 2) {
            constexpr int half = Width / 2;
            constexpr uint32_t unsigned_bits = static_cast<Word>(-1) >> 1;
            halves own[half];
            if (is_real) {
                fill(own, [&](int k) {
                    const uint32_t both = halves::of(values[k], values[k + half]).bits;
                    return lesser(halves{both & halves::of(unsigned_bits, unsigned_bits).bits}, halves::of(nan, nan));
                });
            } else {
                fill(own, [&](int k) { return halves::of(key(k), key(k + half)); });
            }
            return compare_with_rank(own, count - 1);
        } else {
            key_of<Word> own[Width];
            if (is_real) {
                fill(own, [&](int k) { return lesser(magnitude_key(values[k], SPROCKET_FLOAT32), nan); });
            } else {
                fill(own, key);
            }
            return compare_with_rank(own, count - 1);
        }
    }

    /// visit(number, a bit for each element that stays) for this lane's share of so many groups.
    template <int Narrower, int Width, class Word, class Visit>
    SPROCKET_DEVICE void rank_by_network(const Word* staged, int groups, Visit visit) const
    {
        SPROCKET_KEEP_ROLLED
        for (int number = lane_index(); number < groups; number += wave_size) {
            Word values[Width];
            const int first = load_group<Narrower>(staged + number * group, group, values);
            const compared_keys found = compare(values);
            const uint32_t tied = rotated<Width>(found.tied, first);
            visit(number,
                  rotated<Width>(found.above, first) | (tied ^ without_first(tied, count - popcount(found.above))));
        }
    }

    template <class Word, class Visit>
    SPROCKET_DEVICE void rank(const Word* staged, int groups, Visit visit) const
    {
        group <= 2    ? rank_by_network<0, 2>(staged, groups, visit)
        : group <= 4  ? rank_by_network<2, 4>(staged, groups, visit)
        : group <= 6  ? rank_by_network<4, 6>(staged, groups, visit)
        : group <= 8  ? rank_by_network<6, 8>(staged, groups, visit)
        : group <= 12 ? rank_by_network<8, 12>(staged, groups, visit)
        : group <= 16 ? rank_by_network<12, 16>(staged, groups, visit)
        : group <= 24 ? rank_by_network<16, 24>(staged, groups, visit)
                      : rank_by_network<24, widest_fused_group>(staged, groups, visit);
    }
};

/// The elements of one wave, and a list of those that stay.
template <class Word>
struct alignas(16) staged_groups {
    /// Its groups are a multiple of this.
    static constexpr int lanes = tuning::n_of_m_lanes(widest_fused_group * (sizeof(Word) + sizeof(uint16_t)));
    static constexpr int size = lanes * widest_fused_group * (sizeof(Word) <= 2 ? 2 : 1);

    union {
        Word values[size];
        word128 chunks[size * sizeof(Word) / sizeof(word128)];
    };
    uint16_t kept[size];
};

/// By one wave. It copies its elements to shared memory, where each lane finds whole groups.
template <class Word>
SPROCKET_DEVICE void prune_groups(const group_job& job, int64_t first_group, staged_groups<Word>& shared,
                                  const coo_view& c, int64_t c_row_stride)
{
    constexpr int in_chunk = sizeof(word128) / sizeof(Word);
    constexpr int rounds = staged_groups<Word>::size / in_chunk / wave_size;
    const dense_view& a = job.a;
    const int64_t first = first_group * job.group;
    const int elements = count_before(a.rows * job.padded_columns, first, job.tile_groups * job.group);
    const int groups = count_before(job.all_groups, first_group, job.tile_groups);
    const row_splitter::origin start = job.rows.at(first);

    const bool is_unpadded = a.columns == job.padded_columns;
    const auto is_in_chunks = [&](const void* values, int64_t row_stride) {
        return is_unpadded && row_stride == a.columns && elements % in_chunk == 0 &&
               reinterpret_cast<std::uintptr_t>(values) % sizeof(word128) == 0;
    };
    const auto chunks = wave_slice<rounds>::of(first / in_chunk, elements / in_chunk);
    if (is_in_chunks(a.values.data, a.row_stride)) {
        word128 loaded[rounds];
        chunks.load(loaded, [&](int64_t i) { return a.values.get<word128>(i); });
        chunks.for_each([&](int round) { shared.chunks[chunks.offset(round)] = loaded[round]; });
    } else {
        batched<2 * tuning::batch>(
            lane_index(), elements, wave_size,
            [&](int element) {
                const auto [row, column] = job.rows.after<int64_t>(start, element);
                return column < a.columns ? a.values.get<Word>(row * a.row_stride + column) : Word{};
            },
            [&](int element, Word value) { shared.values[element] = value; });
    }
    wave_sync();

    job.rank(shared.values, groups, [&](int number, uint32_t kept) {
        if (c.column_indices) {
            uint16_t* listed = shared.kept + number * job.count;
            for (uint32_t left = kept; left != 0; left &= left - 1) {
                *listed++ = static_cast<uint16_t>(number * job.group + lowest_bit(left));
            }
        } else {
            for (uint32_t left = ~kept & UINT32_MAX >> (32 - job.group); left != 0; left &= left - 1) {
                shared.values[number * job.group + lowest_bit(left)] = 0;
            }
        }
    });
    wave_sync();

    const int64_t first_target = first_group * job.count;
    const int written = c.column_indices ? groups * job.count : elements;
    // Instructions bound the kernel, so the two common targets have loops of their own.
    if (!c.column_indices && is_in_chunks(c.values.data, c_row_stride)) {
        chunks.for_each([&](int round) { c.values.set(chunks.position(round), shared.chunks[chunks.offset(round)]); });
        return;
    }
    if (is_unpadded && c.column_indices && !c.column_indices.wide && !c.row_indices &&
        c.values.type != SPROCKET_PATTERN) {
        constexpr int batch = 2 * tuning::batch;
        SPROCKET_KEEP_ROLLED
        for (int done = 0; done < written; done += batch * wave_size) {
            const auto targets = wave_slice<batch>::of(first_target + done, written - done);
            int listed[batch];
            SPROCKET_UNROLL
            for (int round = 0; round < batch; ++round) {
                listed[round] = targets.has(round) ? shared.kept[done + targets.offset(round)] : 0;
            }
            targets.for_each([&](int round) {
                c.column_indices.set<int32_t>(targets.position(round),
                                              job.rows.after<int32_t>(start, listed[round]).column);
                c.values.set(targets.position(round), shared.values[listed[round]]);
            });
        }
        return;
    }
    for (int i = lane_index(); i < written; i += wave_size) {
        const int element = c.column_indices ? shared.kept[i] : i;
        const auto [row, column] = job.rows.after<int64_t>(start, element);
        if (column < a.columns && !c.column_indices) {
            c.values.set(row * c_row_stride + column, shared.values[element]);
        } else if (column < a.columns && c.values.type == SPROCKET_PATTERN) {
            set_entry(c, first_target + i - row * job.kept_padding, row, column, no_word{});
        } else if (column < a.columns) {
            set_entry(c, first_target + i - row * job.kept_padding, row, column, shared.values[element]);
        }
    }
}

/// The target is `c` or, if that has no indices, dense with `c_row_stride`.
template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::n_of_m_threads<Word>, 0)
    n_of_m_kernel(group_job job, coo_view c, index_array c_offsets, int64_t c_row_stride)
{
    constexpr int waves = tuning::n_of_m_threads<Word> / wave_size;
    constexpr int turns = wave_size / narrowest_wave;
    struct storage {
        staged_groups<Word> of_wave[waves];
    };
    SPROCKET_KEEP_ROLLED
    for (int64_t row = block_index() * blockDim.x + thread_index(); row <= job.a.rows && c_offsets;
         row += block_count() * blockDim.x) {
        c_offsets.set(row, row * job.kept_in_row);
    }
    SPROCKET_KEEP_ROLLED
    for (int turn = 0; turn < turns; ++turn) {
        const int64_t share = (block_index() * waves + wave_uniform(wave_index())) * turns + turn;
        prune_groups(job, share * job.tile_groups, block_shared<storage>().of_wave[wave_index()], c, c_row_stride);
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
    const auto group = static_cast<int>(group_of(work));
    const auto count = static_cast<int>(lesser<int64_t>(work.keep.count, group));
    const int64_t in_row = divide_up(a.columns, group);
    const int64_t kept_padding = greater<int64_t>(count - (a.columns - (in_row - 1) * group), 0);
    with_word(a.values.type, [&](auto word) {
        if constexpr (sizeof word <= 8) {
            using staged = staged_groups<decltype(word)>;
            constexpr int threads = tuning::n_of_m_threads<decltype(word)>;
            const int tile_groups = staged::size / group / staged::lanes * staged::lanes;
            const group_job job{a,
                                rank_keys(a.values.type),
                                count,
                                group,
                                tile_groups,
                                a.rows * in_row,
                                in_row * group,
                                row_splitter(in_row * group),
                                in_row * count - kept_padding,
                                kept_padding};
            launch(ctx, n_of_m_kernel<decltype(word)>,
                   {divide_up(job.all_groups, threads / narrowest_wave * tile_groups), threads}, job, coo_of(work.out),
                   work.out.offsets, work.out.leading_dimension);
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
