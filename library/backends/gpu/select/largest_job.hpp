// What the kernels of keep_largest share: a thread's part of a group, and the keys of its elements.
#pragma once

#include "backends/gpu/primitives/divisor.hpp"
#include "backends/gpu/primitives/element_run.hpp"
#include "backends/gpu/select/complex_words.hpp"
#include "backends/gpu/select/held_keys.hpp"
#include "backends/workspace.hpp"
#include "model/scores.hpp"
#include "model/views.hpp"

namespace sprocket::detail::largest {

// A thread holds four *runs* of neighbouring elements. The lanes of a team take runs in turn, so that loads coalesce.
constexpr int runs = 4;
constexpr int longest_run = 8;

SPROCKET_HOST_DEVICE constexpr int items_for(std::size_t value_bytes)
{
    return runs * longest_run / (value_bytes <= 4 ? 1 : static_cast<int>(value_bytes / 4));
}

template <class Word>
constexpr int items = items_for(sizeof(Word));
template <class Word>
constexpr int run_size = items<Word> / runs;
template <class Word>
using held_run = element_run<Word, run_size<Word>>;

constexpr int piece_threads = tuning::dense_piece_threads;

/// What is known of a piece. Until `is_final`, its group's cut lies in the window.
struct piece_cut {
    binned_keys<uint64_t> window;
    key_bounds<uint64_t> seen; ///< of its keys in the window
    held_cut<uint64_t> cut;
    int above;       ///< its keys above the window
    int kept_before; ///< by the earlier pieces of its group
    bool is_final;
};

/// A group that no block can hold is cut into *pieces*, each of which a block reads once for each digit of the cut.
struct group_pieces {
    int size = 0;
    int in_group = 0;
    piece_cut* cuts = nullptr;
    held_bins* reached = nullptr; ///< for each piece and bin, its keys in that bin or above

    group_pieces() = default;
    group_pieces(workspace& memory, int64_t groups, int64_t group);
};

struct largest_job {
    dense_view a;
    score_scales scales;
    rank_keys keys; ///< of the scores
    int key_bits;
    int count;
    int group;
    int team_bits;
    divisor groups_in_row;
    int64_t kept_in_row;
    row_splitter rows;
    coo_view c; ///< if it has no indices, the target is dense with `c_row_stride`
    index_array c_offsets;
    int64_t c_row_stride;
    group_pieces pieces;
};

/// A thread's part of its group.
struct group_part {
    int64_t row;
    int64_t column; ///< of its first run
    int step;       ///< from one run to the next
    int left;       ///< the elements from its first to the group's end
    int length;     ///< of the group; 0 past the last row
    int64_t target; ///< of the group's first entry

    SPROCKET_DEVICE group_part(const largest_job& job, int64_t group, int first, int step) : step(step)
    {
        const auto [in_row, number] = job.groups_in_row.divide(group);
        row = in_row;
        column = number * job.group + first;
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
    SPROCKET_DEVICE held_run<Word> load(const void* array, int64_t row_first, int run) const
    {
        return held_run<Word>::load(static_cast<const Word*>(array) + row_first + column + run * step,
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
    SPROCKET_DEVICE void load(const dense_view& a, held_run<Word> (&values)[runs]) const
    {
        SPROCKET_UNROLL
        for (int run = 0; run < runs; ++run) {
            values[run] = load<Word>(a.values.data, row * a.row_stride, run);
        }
    }
};

/// As score_scales::apply, on the bits of floats. Zeros past the group's end stay so, even if a scale is infinite.
SPROCKET_DEVICE void scale(const score_scales& scales, const group_part& own, uint32_t (&scores)[items<uint32_t>])
{
    const auto times = [](uint32_t a, uint32_t b) {
        return bit_cast<uint32_t>(bit_cast<float>(a) * bit_cast<float>(b));
    };
    if (scales.columns != nullptr) {
        SPROCKET_UNROLL
        for (int run = 0; run < runs; ++run) {
            const held_run<uint32_t> factors = own.load<uint32_t>(scales.columns, 0, run);
            SPROCKET_UNROLL
            for (int k = 0; k < longest_run; ++k) {
                scores[run * longest_run + k] = times(scores[run * longest_run + k], factors[k]);
            }
        }
    }
    if (scales.rows != nullptr && own.left > 0) {
        const uint32_t factor = static_cast<const uint32_t*>(scales.rows)[own.row];
        SPROCKET_UNROLL
        for (int k = 0; k < items<uint32_t>; ++k) {
            scores[k] = k % longest_run < own.left - k / longest_run * own.step ? times(scores[k], factor) : 0;
        }
    }
}

/// Each type has a loop of its own, since instructions bound the kernel.
template <class Word>
SPROCKET_DEVICE void load_keys(const largest_job& job, const group_part& own, held_key<Word> (&keys)[items<Word>])
{
    held_run<Word> values[runs];
    own.load(job.a, values);
    const auto set_keys = [&](auto key_of_value) {
        SPROCKET_UNROLL
        for (int k = 0; k < items<Word>; ++k) {
            keys[k] = key_of_value(values[k / run_size<Word>][k % run_size<Word>]);
        }
    };
    const value_type type = job.a.values.type;
    if constexpr (is_complex_word<Word>) {
        set_keys([](Word value) { return as_real(value); });
    } else if (is_integer(type)) {
        return set_keys(job.keys);
    } else if (job.scales.rows == nullptr && job.scales.columns == nullptr) {
        set_keys([](Word value) { return magnitude_key(value, SPROCKET_FLOAT32); });
    } else if constexpr (sizeof(Word) == 2 || sizeof(Word) == 4) {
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
    const held_key<Word> nan = job.keys(~held_key<Word>{0});
    SPROCKET_UNROLL
    for (held_key<Word>& key : keys) {
        key = lesser(key, nan);
    }
}

/// A block's piece, as one of its threads sees it.
template <class Word>
struct own_piece {
    group_part start; ///< of the group
    int first;
    int end;

    SPROCKET_DEVICE explicit own_piece(const largest_job& job)
        : start(job, blockIdx.x / job.pieces.in_group,
                wave_index() * wave_size * items<Word> + lane_index() * run_size<Word>, wave_size * run_size<Word>),
          first(static_cast<int>(blockIdx.x % job.pieces.in_group) * job.pieces.size),
          end(first + count_before(start.length, first, job.pieces.size))
    {
    }

    /// visit(part, keys) by the whole block, from the piece's start to its end.
    template <class Visit>
    SPROCKET_DEVICE void for_each_part(const largest_job& job, Visit visit) const
    {
        constexpr int step = piece_threads * items<Word>;
        for (int skipped = first; skipped < end; skipped += step) {
            // Wider values have enough loads in flight without it.
            if (sizeof(Word) <= 2 && skipped + step < end) {
                start.after(skipped + step).template prefetch_runs<Word>(job.a);
            }
            held_key<Word> keys[items<Word>];
            load_keys<Word>(job, start.after(skipped), keys);
            visit(start.after(skipped), keys);
        }
    }
};

/// Makes the cut of every piece final.
void cut_pieces(context& ctx, const largest_job& job, int64_t groups);

} // namespace sprocket::detail::largest
