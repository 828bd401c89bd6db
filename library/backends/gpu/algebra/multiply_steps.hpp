// Entries and row ends, merged in order, are the steps of a product by rows. A wave takes a range of them and writes
// the rows that end there; what it has of the next row is its carry. It shares nothing, and meets no barrier.
#pragma once

#include "backends/gpu/algebra/multiply_terms.hpp"
#include "backends/gpu/primitives/search.hpp"
#include "backends/gpu/primitives/tuning.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

struct merge_point {
    int64_t row;
    int64_t entry;
};

/// The last blocks take half as many steps, then a quarter and so on, so that the multiprocessors finish together.
/// It does not depend on the chip, and so neither does the order of the sums.
struct step_schedule {
    static constexpr int threads = tuning::multiply_rows<float>::threads;
    static constexpr int64_t generation = tuning::multiply_rows_generation;

    int block_steps;
    int halvings;
    int64_t large_blocks;
    int64_t blocks;

    explicit step_schedule(int64_t steps)
    {
        constexpr int64_t least = tuning::multiply_rows<float>::size;
        const int64_t even_share = round_up(divide_up(steps, generation * tuning::multiply_rows_generations), threads);
        block_steps = static_cast<int>(lesser<int64_t>(greater(even_share, least), tuning::multiply_rows_most_steps));
        halvings = lesser(bits_for(block_steps / least + 1) - 1, tuning::multiply_rows_most_halvings);
        large_blocks = divide_up(steps, block_steps) - (halvings > 0 ? generation : 0);
        blocks = large_blocks + (halvings > 0 ? (halvings + 1) * generation : 0);
    }

    /// Of a wave of a block, or of the one after its last.
    SPROCKET_DEVICE int64_t first_step(int64_t block, int wave) const
    {
        const auto small_before = static_cast<int>(greater<int64_t>(block - large_blocks, 0));
        const int halved = block < large_blocks ? 0 : lesser(small_before / static_cast<int>(generation) + 1, halvings);
        const int own_steps = block_steps >> halved;
        const int64_t level_first =
            halved == 0 ? 0 : large_blocks * block_steps + generation * (block_steps - 2 * own_steps);
        const int64_t in_level = halved == 0 ? block : small_before - (halved - 1) * generation;
        return level_first + in_level * own_steps + wave * own_steps / (threads / wave_size);
    }
};

/// The row of the point that `steps` steps lead to is the first where this holds, or the end.
struct reaches_step {
    index_array offsets;
    int64_t steps;

    SPROCKET_DEVICE reaches_step(const csr_view& a, int64_t steps)
        : offsets(a.offsets), steps(lesser(steps, a.rows + a.entries.get()))
    {
    }

    SPROCKET_DEVICE bool operator()(int64_t row) const { return offsets.get(row + 1) + row >= steps; }
};

/// Each half of the wave finds where a wave of a block starts. `hints`, unless null, suggest the row; one that proves
/// right spares the search.
SPROCKET_DEVICE merge_point find_start(const csr_view& a, step_schedule schedule, const int64_t* hints, int64_t block,
                                       int wave)
{
    const reaches_step reaches(a, schedule.first_step(block, wave));
    interval among{0, a.rows};
    if (hints != nullptr) {
        const int64_t row =
            lesser(greater<int64_t>(hints[block * (step_schedule::threads / wave_size) + wave], 0), a.rows);
        const bool is_early = !reaches(lesser(row, a.rows - 1));
        const bool is_late = reaches(greater<int64_t>(row - 1, 0));
        among = {is_late ? 0 : row, is_early ? a.rows : row};
    }
    const int64_t row = team_narrow<wave_size / 2>(among.first, among.last, 0, reaches).first;
    return {row, reaches.steps - row};
}

/// The narrow kernel is for the common case: 32-bit indices, and a matrix of the type of x.
template <class Index, class Factor>
SPROCKET_DEVICE Factor matrix_value(value_array values, int64_t i)
{
    if constexpr (sizeof(Index) == 4 && !is_small<Factor>) {
        return load_once(static_cast<const Factor*>(values.data) + i);
    } else {
        return factor_at<Factor>(values, i);
    }
}

/// With its base.
template <class Index>
SPROCKET_DEVICE Index matrix_column(index_array indices, int64_t i)
{
    if constexpr (sizeof(Index) == 4) {
        return load_once(static_cast<const Index*>(indices.data) + i);
    } else {
        return indices.without_base().get(i);
    }
}

/// Takes the base off columns and keeps them inside x. As an unsigned number, a negative one is too large.
template <class Index>
class column_guard {
public:
    using Column = std::make_unsigned_t<Index>;

    SPROCKET_DEVICE explicit column_guard(const csr_view& a)
        : base_(a.indices.base), last_(lesser(a.columns - 1, sizeof(Index) == 4 ? a.indices.limit() : INT64_MAX))
    {
    }

    SPROCKET_DEVICE Column operator()(Index stored)
    {
        const Column column = static_cast<Column>(stored) - base_;
        // Keeping the largest takes fewer instructions than a flag, but at 64 bits it would make the kernel spill.
        if constexpr (sizeof(Index) == 4) {
            largest_ = greater(largest_, column);
            return lesser(column, last_);
        } else {
            is_outside_ |= column > last_;
            return column > last_ ? 0 : column;
        }
    }

    SPROCKET_DEVICE bool has_met_bad_index() const { return is_outside_ || largest_ > last_; }

private:
    Column base_;
    Column last_;
    Column largest_ = 0;
    bool is_outside_ = false;
};

/// The teams up to `last_team` share a wave's lanes equally, and each has 2^team_bits of them.
SPROCKET_DEVICE int team_bits_for(int last_team)
{
    return bits_for(wave_size) - highest_bit(2U * lesser(last_team, wave_size - 1) + 1);
}

/// read_x(column) takes a zero-based column. `terms` is the wave's shared memory, for one round of its loads.
template <class Index, class Number, class ReadX>
SPROCKET_DEVICE void multiply_steps(const csr_view& a, ReadX read_x, const product& p, merge_point first,
                                    merge_point last, Number* terms, carry<Number>* left_over)
{
    constexpr int items = tuning::multiply_rows<Number>::items;
    constexpr int chunk = items * wave_size;
    using Factor = decltype(read_x(Index{}));

    // From here on, rows and entries count from `first`.
    const int rows = wave_uniform(static_cast<int>(last.row - first.row));
    const int end = wave_uniform(static_cast<int>(last.entry - first.entry));
    const auto row_end = [&](int row) {
        // The low half of a wide offset, which is first in memory, is enough for a difference this small.
        const int64_t place = (first.row + 1 + lesser(row, rows - 1)) << int{a.offsets.wide};
        const uint32_t half = static_cast<const uint32_t*>(a.offsets.data)[place];
        return row < rows ? static_cast<int>(half - static_cast<uint32_t>(first.entry + a.offsets.base)) : INT32_MAX;
    };
    Number* const y = static_cast<Number*>(p.y.data) + first.row;
    // After a shuffle the compiler keeps alpha and beta. Otherwise it would read them anew for each row.
    const Number alpha = shuffle(value_of<Number>(p.alpha), 0);
    const Number beta = shuffle(value_of<Number>(p.beta), 0);
    const auto write_row = [&](int row, Number sum) {
        const Number scaled = alpha * sum;
        y[row] = beta == Number{} ? scaled : multiply_add(beta, y[row], scaled);
    };
    Number open_sum{};
    int row = 0;
    int summed = 0;
    column_guard<Index> checked(a);
    Index columns[items];
    Factor values[items];
    const auto load_chunk = [&](int start) {
        const auto slice = wave_slice<items>::of(first.entry + start, lesser(chunk, end - start));
        slice.load(columns, [&](int64_t i) { return matrix_column<Index>(a.indices, i); }, Index{a.indices.base});
        slice.load(values, [&](int64_t i) { return matrix_value<Index, Factor>(a.values, i); });
    };

    // Chunks start at multiples of the wave size, so that loads are aligned.
    int start = -wave_uniform(static_cast<int>(first.entry % wave_size));
    load_chunk(start);
    for (int ends = row_end(lane_index()); summed < end || row < rows; start += chunk) {
        Number products[items];
        SPROCKET_UNROLL
        for (int round = 0; round < items; ++round) {
            products[round] = to_number<Number>(read_x(checked(columns[round])), a.values.type);
        }
        SPROCKET_UNROLL
        for (int round = 0; round < items; ++round) {
            const auto value = to_number<Number>(values[round], a.values.type);
            products[round] = multiply_add(conjugate_if(p.conjugate, value), products[round], Number{});
        }
        load_chunk(start + chunk);

        // A chunk within one row needs no shared memory.
        if (start >= 0 && start + chunk <= end && ballot(ends <= start + chunk) == 0) {
            Number sum = products[0];
            SPROCKET_UNROLL
            for (int round = 1; round < items; ++round) {
                sum = sum + products[round];
            }
            open_sum = open_sum + wave_reduce(sum);
            summed = start + chunk;
            continue;
        }
        SPROCKET_UNROLL
        for (int round = 0; round < items; ++round) {
            terms[wave_slice<items>::offset(round)] = products[round];
        }
        wave_sync();

        // The rows that end in this chunk and the one that stays open each get a team, as large as their number allows.
        const int stop = lesser(start + chunk, end);
        for (int ended = wave_size; ended == wave_size;) {
            if (ballot(ends > summed) == 0) { // a wave of empty rows
                ends = row_end(row + wave_size + lane_index());
                write_row(row + lane_index(), {});
                row += wave_size;
                continue;
            }
            ended = popcount(ballot(ends <= stop));
            int last_team = ended;
            int team_bits = team_bits_for(last_team);
            int served = lane_index() >> team_bits;
            // Empty rows would leave a single lane for a long one among them, so they get no team.
            if (ended >= wave_size / 2) {
                const bool is_empty =
                    shuffle(ends, lane_index() - 1) == ends && lane_index() > 0 && lane_index() < ended;
                if (is_empty) {
                    write_row(row + lane_index(), {});
                }
                const lane_mask with_team = ballot(!is_empty && lane_index() <= ended);
                last_team = popcount(with_team) - 1;
                team_bits = team_bits_for(last_team);
                const int team = lane_index() >> team_bits;
                served = team <= last_team ? nth_lane(with_team, team) : wave_size;
            }
            const int member = lane_index() & ((1 << team_bits) - 1);
            const int earlier_end = lesser(shuffle(ends, served - 1), stop);
            const int own_end = lesser(shuffle(ends, served), stop) - start;
            const int last_end = shuffle(ends, wave_size - 1);
            ends = row_end(row + ended + lane_index());
            Number sum = lane_index() == 0 ? open_sum : Number{};
            const int step = 1 << team_bits;
            SPROCKET_KEEP_ROLLED
            for (int i = (served == 0 ? summed : earlier_end) - start + member; i < own_end; i += 4 * step) {
                const auto term = [&](int k) { return i + k * step < own_end ? terms[i + k * step] : Number{}; };
                sum = sum + ((terms[i] + term(1)) + (term(2) + term(3)));
            }
            for (int distance = 1; distance < 1 << team_bits; distance *= 2) {
                sum = sum + shuffle(sum, lane_index() ^ distance);
            }
            if (served < ended && member == 0) {
                write_row(row + served, sum);
            }
            row += ended;
            open_sum = ended < wave_size ? shuffle(sum, last_team << team_bits) : Number{};
            summed = lesser(last_end, stop);
        }
        wave_sync();
    }
    p.report_if(checked.has_met_bad_index());
    if (lane_index() == 0) {
        const bool carries_any = last.row < a.rows && last.entry > a.offsets.get(last.row);
        *left_over = {carries_any ? last.row : -1, open_sum};
    }
}

} // namespace sprocket::detail
