// N:M for small groups of a row-major matrix, in one pass: each group's place in the target is known beforehand.
#include "backends/gpu/primitives/block.hpp"
#include "backends/gpu/primitives/divisor.hpp"
#include "backends/gpu/primitives/element_run.hpp"
#include "backends/gpu/primitives/mask.hpp"
#include "backends/gpu/select/lane_group.hpp"
#include "backends/gpu/select/steps.hpp"

namespace sprocket::detail {

namespace {

/// visit(place) for each bit that is set, from the lowest.
template <int Width, class Visit>
SPROCKET_DEVICE void for_each_bit(uint32_t bits, Visit visit)
{
    if constexpr (Width <= 6) {
        SPROCKET_UNROLL
        for (int k = 0; k < Width; ++k) {
            if ((bits >> k & 1) != 0) {
                visit(k);
            }
        }
    } else {
        for (; bits != 0; bits &= bits - 1) {
            visit(lowest_bit(bits));
        }
    }
}

struct group_job {
    dense_view a;
    group_ranker ranker;
    int count;
    int group;
    int tile_groups; ///< how many neighbouring groups a wave takes
    int64_t all_groups;
    row_splitter rows;
    row_splitter rows_of_groups;
    int64_t kept_in_row;
    int missing;      ///< by how much the last group of a row falls short of `group`
    int missing_kept; ///< and of `count`
};

/// The elements of one wave, and a list of those that stay.
template <class Word>
struct alignas(16) staged_groups {
    static constexpr std::size_t group_bytes = widest_fused_group * (sizeof(Word) + sizeof(uint16_t));
    static constexpr int groups = tuning::n_of_m_groups(group_bytes);
    /// Small values get twice the room, if four waves still stay under the budget.
    static constexpr bool is_doubled = sizeof(Word) <= 2 && 8 * groups * group_bytes < shared_bytes_budget;
    static constexpr int size = groups * widest_fused_group * (is_doubled ? 2 : 1);

    /// With room to start anywhere in a chunk.
    Word values[size + element_run<Word>::size];
    uint16_t kept[size];
};

/// The groups of one wave. It copies their elements to shared memory, without gaps, where each lane finds whole groups.
template <class Word>
class group_tile {
public:
    SPROCKET_DEVICE group_tile(const group_job& job, int64_t first_group, staged_groups<Word>& shared)
        : job_(job), shared_(shared), groups_(count_before(job.all_groups, first_group, job.tile_groups))
    {
        const row_splitter::origin group = job.rows_of_groups.at(first_group);
        group_lead_ = group.lead;
        start_ = job.rows.at(group.row, group.column * job.group);
        target_ = group.row * job.kept_in_row + group.column * job.count;
        elements_ = groups_ * job.group - rows_before(groups_) * job.missing;
        lead_ = offset_in_chunk(first_of(job.a.values.data, job.a.row_stride));
    }

    SPROCKET_DEVICE void load() const
    {
        Word* const from = first_of(job_.a.values.data, job_.a.row_stride);
        if (!is_one_stretch(job_.a.row_stride)) {
            return move_singly<true>(from, job_.a.row_stride);
        }
        const stretch part = split();
        const Word edge = part.edge >= 0 ? from[part.edge] : Word{};
        word128 loaded[rounds];
        part.chunks.load(loaded, [&](int64_t i) { return reinterpret_cast<const word128*>(from + part.head)[i]; });
        part.chunks.for_each([&](int round) {
            reinterpret_cast<word128*>(staged() + part.head)[part.chunks.offset(round)] = loaded[round];
        });
        if (part.edge >= 0) {
            staged()[part.edge] = edge;
        }
    }

    /// Lists the elements that stay, or else zeroes the others.
    SPROCKET_DEVICE void rank(bool lists) const
    {
        const int group = job_.group;
        group <= 2    ? rank<0, 2>(lists)
        : group <= 4  ? rank<2, 4>(lists)
        : group <= 6  ? rank<4, 6>(lists)
        : group <= 8  ? rank<6, 8>(lists)
        : group <= 12 ? rank<8, 12>(lists)
        : group <= 16 ? rank<12, 16>(lists)
        : group <= 20 ? rank<16, 20>(lists)
        : group <= 24 ? rank<20, 24>(lists)
                      : rank<24, widest_fused_group>(lists);
    }

    SPROCKET_DEVICE void write_dense(void* values, int64_t row_stride) const
    {
        Word* const to = first_of(values, row_stride);
        if (!is_one_stretch(row_stride) || offset_in_chunk(to) != lead_) {
            return move_singly<false>(to, row_stride);
        }
        const stretch part = split();
        part.chunks.for_each([&](int round) {
            const int i = part.chunks.offset(round);
            reinterpret_cast<word128*>(to + part.head)[i] = reinterpret_cast<const word128*>(staged() + part.head)[i];
        });
        if (part.edge >= 0) {
            to[part.edge] = staged()[part.edge];
        }
    }

    SPROCKET_DEVICE void write_entries(const coo_view& c) const
    {
        // Instructions bound the kernel, so CSR has a loop for each width of index.
        const auto write_csr = [&](auto index) {
            using Index = decltype(index);
            const index_array columns(c.column_indices.data, sizeof(Index) == 8, c.column_indices.base);
            for_each_listed<2 * tuning::batch>([&](int64_t at, int element) {
                columns.set<Index>(at, job_.rows.after<Index>(start_, element).column);
                c.values.set(at, staged()[element]);
            });
        };
        if (!c.row_indices && c.values.type != SPROCKET_PATTERN) {
            return c.column_indices.wide ? write_csr(int64_t{}) : write_csr(int32_t{});
        }
        for_each_listed<tuning::batch>([&](int64_t at, int element) {
            const auto [row, column] = job_.rows.after<int64_t>(start_, element);
            c.values.type == SPROCKET_PATTERN ? set_entry(c, at, row, column, no_word{})
                                              : set_entry(c, at, row, column, staged()[element]);
        });
    }

private:
    static constexpr int in_chunk = element_run<Word>::size;
    static constexpr int rounds = staged_groups<Word>::size / in_chunk / wave_size;
    static_assert(rounds * in_chunk * wave_size == staged_groups<Word>::size);

    /// Whole chunks from element `head` on. A lane also moves one `edge` before or after those, unless it is negative.
    struct stretch {
        int head;
        wave_slice<rounds> chunks;
        int edge;
    };

    SPROCKET_DEVICE stretch split() const
    {
        static_assert(2 * in_chunk <= wave_size);
        const int head = lesser(-lead_ & (in_chunk - 1), elements_);
        const int chunks = (elements_ - head) >> bits_for(in_chunk);
        const int edge = lane_index() + (lane_index() < head ? 0 : chunks * in_chunk);
        return {head, wave_slice<rounds>::of(0, chunks), edge < elements_ ? edge : -1};
    }

    SPROCKET_DEVICE static int offset_in_chunk(const Word* address)
    {
        return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % chunk_bytes / sizeof(Word));
    }

    SPROCKET_DEVICE Word* staged() const { return shared_.values + lead_; }

    SPROCKET_DEVICE Word* first_of(void* values, int64_t row_stride) const
    {
        return static_cast<Word*>(values) + start_.row * row_stride + start_.column;
    }

    /// How many rows end before one of its groups.
    SPROCKET_DEVICE int rows_before(int number) const
    {
        return static_cast<int>(job_.rows_of_groups.rows_after(group_lead_, number));
    }

    SPROCKET_DEVICE bool is_one_stretch(int64_t row_stride) const
    {
        return row_stride == job_.a.columns || rows_before(groups_ - 1) == 0;
    }

    /// Into shared memory or out of it, with many loads in flight.
    template <bool Inward>
    SPROCKET_DEVICE void move_singly(Word* first, int64_t row_stride) const
    {
        constexpr int batch = tuning::items_of<Word>(4 * tuning::batch);
        using whole_word = typename element_run<Word>::cell;
        constexpr int prefetched = prefetch_bytes / sizeof(Word);
        const int64_t gap = row_stride - job_.a.columns;
        const auto rows_ended = [&](int element) { return job_.rows.rows_after(start_.lead, element); };
        for (int element = lane_index() * prefetched; Inward && element < elements_;
             element += wave_size * prefetched) {
            prefetch(first + element + rows_ended(element) * gap);
        }
        SPROCKET_KEEP_ROLLED
        for (int done = 0; done < elements_; done += batch * wave_size) {
            const auto slice = wave_slice<batch>::of(0, elements_ - done);
            const auto move = [&](auto rows_in) {
                const auto place = [&](int round, bool is_staged) {
                    Word* const origin =
                        is_staged ? staged() + done + lane_index() : first + done + lane_index() + rows_in(round) * gap;
                    return origin + round * wave_size;
                };
                whole_word loaded[batch];
                SPROCKET_UNROLL
                for (int round = 0; round < batch; ++round) {
                    const Word* const from = place(round, !Inward);
                    loaded[round] = slice.has(round) ? whole_word{*from} : whole_word{};
                }
                SPROCKET_UNROLL
                for (int round = 0; round < batch; ++round) {
                    if (Word* const to = place(round, Inward); slice.has(round)) {
                        *to = static_cast<Word>(loaded[round]);
                    }
                }
            };
            // Between two gaps, an element costs little more than its load and its store.
            if (const uint32_t rows = rows_ended(done); gap == 0 || rows == rows_ended(done + batch * wave_size - 1)) {
                move([&](int /*round*/) { return rows; });
            } else {
                move([&](int round) { return rows_ended(done + slice.offset(round)); });
            }
        }
    }

    /// For groups of over `Narrower` elements and up to `Width`.
    template <int Narrower, int Width>
    SPROCKET_DEVICE void rank(bool lists) const
    {
        const int group = job_.group;
        const bool has_short_groups = elements_ != groups_ * group;
        const bool is_in_chunks = ((lead_ | group | (has_short_groups ? job_.missing : 0)) & (in_chunk - 1)) == 0;
        SPROCKET_KEEP_ROLLED
        for (int done = 0; done < groups_; done += wave_size) {
            // Spare lanes rank the last group again, and hold none of it.
            const int number = lesser(done + lane_index(), groups_ - 1);
            int element = number * group;
            uint16_t* listed = shared_.kept + number * job_.count;
            uint32_t held = done + lane_index() < groups_ ? UINT32_MAX >> (32 - group) : 0;
            int missing = 0;
            if (has_short_groups) {
                const int rows = rows_before(number);
                element -= rows * job_.missing;
                listed -= rows * job_.missing_kept;
                missing = rows_before(number + 1) != rows ? job_.missing : 0;
            }
            held >>= missing;
            const uint32_t kept = job_.ranker.largest<Narrower, Width>(staged() + element, is_in_chunks, missing);
            if (lists) {
                for_each_bit<Width>(kept & held, [&](int k) { *listed++ = static_cast<uint16_t>(element + k); });
            } else {
                wave_sync(); // the lane of a short group has read into the next one
                for_each_bit<Width>(~kept & held, [&](int k) { staged()[element + k] = Word{}; });
            }
        }
    }

    /// write(place in the target, element) for each entry.
    template <int Batch, class Write>
    SPROCKET_DEVICE void for_each_listed(Write write) const
    {
        const int entries = groups_ * job_.count - rows_before(groups_) * job_.missing_kept;
        SPROCKET_KEEP_ROLLED
        for (int done = 0; done < entries; done += Batch * wave_size) {
            const auto targets = wave_slice<Batch>::of(target_ + done, entries - done);
            int listed[Batch];
            SPROCKET_UNROLL
            for (int round = 0; round < Batch; ++round) {
                listed[round] = targets.has(round) ? shared_.kept[done + targets.offset(round)] : 0;
            }
            targets.for_each([&](int round) { write(targets.position(round), listed[round]); });
        }
    }

    const group_job& job_;
    staged_groups<Word>& shared_;
    int groups_;
    int elements_;
    int lead_; ///< of its first element in shared memory, so that chunks line up with the source's
    uint32_t group_lead_;
    row_splitter::origin start_;
    int64_t target_;
};

/// The target is `c` or, if that has no indices, dense with `c_row_stride`.
template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::n_of_m_threads<Word>, (tuning::n_of_m_resident<Word, held_key<Word>>))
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
        if (share * job.tile_groups >= job.all_groups) {
            return;
        }
        const group_tile<Word> tile(job, share * job.tile_groups, block_shared<storage>().of_wave[wave_index()]);
        tile.load();
        wave_sync();
        tile.rank(static_cast<bool>(c.column_indices));
        wave_sync();
        c.column_indices ? tile.write_entries(c) : tile.write_dense(c.values.data, c_row_stride);
        wave_sync();
    }
}

} // namespace

void n_of_m(context& ctx, const step& work)
{
    const dense_view a = dense_of(work.in);
    const auto group = static_cast<int>(group_of(work));
    const auto count = static_cast<int>(lesser<int64_t>(work.keep.count, group));
    const int64_t in_row = divide_up(a.columns, group);
    const auto missing = static_cast<int>(in_row * group - a.columns);
    const int missing_kept = greater(count - (group - missing), 0);
    with_ranked_word(a.values.type, [&](auto word) {
        using Word = decltype(word);
        constexpr int threads = tuning::n_of_m_threads<Word>;
        // Where there is room, every lane gets as many groups.
        const int fit = staged_groups<Word>::size / group;
        const int tile_groups = fit < narrowest_wave ? fit : fit / narrowest_wave * narrowest_wave;
        const group_job job{a,
                            group_ranker(a.values.type, count, group),
                            count,
                            group,
                            tile_groups,
                            a.rows * in_row,
                            row_splitter(a.columns),
                            row_splitter(in_row),
                            in_row * count - missing_kept,
                            missing,
                            missing_kept};
        launch(ctx, n_of_m_kernel<Word>, {divide_up(job.all_groups, threads / narrowest_wave * tile_groups), threads},
               job, coo_of(work.out), work.out.offsets, work.out.leading_dimension);
    });
}

} // namespace sprocket::detail
