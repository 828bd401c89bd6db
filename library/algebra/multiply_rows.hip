// Entries and row ends, merged in order, are the steps of the product, and each wave gets equally many. A wave writes
// the rows that end among its steps; what it has of the next row is its carry, which a second kernel adds.
// Once they know their steps, waves share nothing and meet at no barrier.
#include "algebra/multiply_rows.hpp"

#include "algebra/numbers.hpp"
#include "core/dispatch.hpp"
#include "core/workspace.hpp"
#include "primitives/search.hpp"
#include "primitives/tuning.hpp"

namespace sprocket::detail {

namespace {

constexpr int threads = tuning::multiply_rows<float>::threads;

template <class Number>
struct carry {
    int64_t row;
    Number sum;
};

struct merge_point {
    int64_t row;
    int64_t entry;
};

/// The last blocks take half as many steps, then a quarter and so on, so that the multiprocessors finish together.
/// It does not depend on the chip, and so neither does the order of the sums.
struct step_schedule {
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

    /// Of a wave of this block, or of the one after its last.
    SPROCKET_DEVICE int64_t first_step(int wave) const
    {
        const auto small_before = static_cast<int>(greater<int64_t>(block_index() - large_blocks, 0));
        const int halved =
            block_index() < large_blocks ? 0 : lesser(small_before / static_cast<int>(generation) + 1, halvings);
        const int own_steps = block_steps >> halved;
        const int64_t level_first =
            halved == 0 ? 0 : large_blocks * block_steps + generation * (block_steps - 2 * own_steps);
        const int64_t in_level = halved == 0 ? block_index() : small_before - (halved - 1) * generation;
        return level_first + in_level * own_steps + wave * own_steps / (threads / wave_size);
    }
};

/// Where a block's waves start and end. Each boundary is found once, all of them at the same time.
SPROCKET_DEVICE const merge_point* split_among_waves(const csr_view& a, step_schedule schedule)
{
    constexpr int waves = threads / wave_size;
    constexpr int team = wave_size / 2;
    struct storage {
        merge_point points[2 * waves];
    };
    auto& shared = block_shared<storage>();
    const int point = thread_index() / team;
    const int64_t steps = lesser(schedule.first_step(lesser(point, waves)), a.rows + a.entries.get());
    const int64_t row =
        team_narrow<team>(0, a.rows, 0, [&](int64_t r) { return a.offsets.get(r + 1) + r >= steps; }).first;
    if (thread_index() % team == 0) {
        shared.points[point] = {row, steps - row};
    }
    __syncthreads();
    return shared.points;
}

/// The narrow kernel is for the common case: 32-bit indices, and a matrix of the product's own type.
template <class Index, class Number>
SPROCKET_DEVICE Number matrix_value(value_array values, int64_t i)
{
    if constexpr (sizeof(Index) == 4) {
        return load_once(static_cast<const Number*>(values.data) + i);
    } else {
        return widened<Number>(values, i);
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

/// `x` is indexed by columns with their base.
template <class Index, class Number>
__global__ void SPROCKET_LAUNCH_BOUNDS(threads, tuning::multiply_rows<Number>::resident)
    multiply_rows_kernel(csr_view a, const Number* x, product p, step_schedule schedule, carry<Number>* carries)
{
    constexpr int items = tuning::multiply_rows<Number>::items;
    constexpr int waves = threads / wave_size;
    constexpr int chunk = items * wave_size;
    struct storage {
        Number terms[waves][chunk];
    };
    const int64_t wave = block_index() * waves + wave_uniform(wave_index());
    Number* const terms = block_shared<storage>().terms[wave % waves];
    admit_next_kernel();
    const merge_point* const points = split_among_waves(a, schedule);
    const merge_point first = points[wave % waves];
    const merge_point last = points[wave % waves + 1];

    // From here on, rows and entries count from `first`.
    const int rows = wave_uniform(static_cast<int>(last.row - first.row));
    const int end = wave_uniform(static_cast<int>(last.entry - first.entry));
    const auto row_end = [&](int row) {
        return row < rows ? static_cast<int>(a.offsets.get(first.row + row + 1) - first.entry) : INT32_MAX;
    };
    Number* const y = static_cast<Number*>(p.y.data) + first.row;
    Number open_sum{};
    int row = 0;
    int summed = 0;
    Index columns[items];
    Number values[items];
    const auto load_chunk = [&](int start) {
        const auto slice = wave_slice<items>::of(first.entry + start, lesser(chunk, end - start));
        slice.load(columns, [&](int64_t i) { return matrix_column<Index>(a.indices, i); }, Index{a.indices.base});
        slice.load(values, [&](int64_t i) { return matrix_value<Index, Number>(a.values, i); });
    };

    // Chunks start at multiples of the wave size, so that loads are aligned.
    int start = -wave_uniform(static_cast<int>(first.entry % wave_size));
    load_chunk(start);
    for (int ends = row_end(lane_index()); summed < end || row < rows; start += chunk) {
        Number products[items];
        SPROCKET_UNROLL
        for (int round = 0; round < items; ++round) {
            products[round] = x[columns[round]];
        }
        SPROCKET_UNROLL
        for (int round = 0; round < items; ++round) {
            products[round] = conjugate_if(p.conjugate, values[round]) * products[round];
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
            ended = popcount(ballot(ends <= stop));
            const int team_bits = bits_for(wave_size) - bits_for(lesser(ended + 1, wave_size));
            const int team = lane_index() >> team_bits;
            const int member = lane_index() & ((1 << team_bits) - 1);
            const int earlier_end = lesser(shuffle(ends, team - 1), stop);
            const int own_end = lesser(shuffle(ends, team), stop) - start;
            const int last_end = shuffle(ends, wave_size - 1);
            ends = row_end(row + ended + lane_index());
            Number sum = lane_index() == 0 ? open_sum : Number{};
            const int step = 1 << team_bits;
            SPROCKET_KEEP_ROLLED
            for (int i = (team == 0 ? summed : earlier_end) - start + member; i < own_end; i += 4 * step) {
                const auto term = [&](int k) { return i + k * step < own_end ? terms[i + k * step] : Number{}; };
                sum = sum + ((terms[i] + term(1)) + (term(2) + term(3)));
            }
            for (int distance = 1; distance < 1 << team_bits; distance *= 2) {
                sum = sum + shuffle(sum, lane_index() ^ distance);
            }
            if (team < ended && member == 0) {
                const Number scaled = value_of<Number>(p.alpha) * sum;
                const auto beta = value_of<Number>(p.beta);
                y[row + team] = beta == Number{} ? scaled : scaled + beta * y[row + team];
            }
            row += ended;
            open_sum = ended < wave_size ? shuffle(sum, ended << team_bits) : Number{};
            summed = lesser(last_end, stop);
        }
        wave_sync();
    }
    if (lane_index() == 0) {
        const bool carries_any = last.row < a.rows && last.entry > a.offsets.get(last.row);
        carries[wave] = {carries_any ? last.row : -1, open_sum};
    }
}

/// The lane that holds a row's first carry adds them all, with the help of its wave if there are several.
template <class Number>
__global__ void SPROCKET_LAUNCH_BOUNDS(threads, 0)
    add_carries_kernel(const carry<Number>* carries, int64_t blocks, product p)
{
    await_previous_kernel();
    const int64_t count = blocks * (threads / wave_size);
    const auto carry_at = [&](int64_t i) { return i >= 0 && i < count ? carries[i] : carry<Number>{-1, {}}; };
    const int64_t own = block_index() * threads + thread_index();
    const carry<Number> earlier = carry_at(own - 1);
    const carry<Number> later = carry_at(own + 1);
    const int64_t third_row = carry_at(own + 2).row;
    auto [row, sum] = carry_at(own);
    const bool is_first = row >= 0 && earlier.row != row;
    const Number old = is_first ? p.y.get<Number>(row) : Number{};
    sum = later.row == row ? sum + later.sum : sum;
    for (lane_mask helped = ballot(is_first && third_row == row); helped != 0; helped &= helped - 1) {
        const int lane = lowest_bit(helped);
        const int64_t its_row = shuffle(row, lane);
        Number rest{};
        for (int64_t i = shuffle(own, lane) + 2 + lane_index(); carry_at(i).row == its_row; i += wave_size) {
            rest = rest + carries[i].sum;
        }
        rest = wave_reduce(rest);
        sum = lane == lane_index() ? sum + rest : sum;
    }
    if (is_first) {
        p.y.set(row, old + value_of<Number>(p.alpha) * sum);
    }
}

struct multiply_layout {
    step_schedule schedule;
    int64_t most_carries;
    void* carries;

    multiply_layout(workspace& memory, const csr_view& a, value_type type)
        : schedule(a.rows + a.entries.bound), most_carries(schedule.blocks * (threads / narrowest_wave))
    {
        with_number(type, [&](auto number) { carries = memory.take<carry<decltype(number)>>(most_carries); });
    }
};

} // namespace

std::size_t multiply_rows_bytes(const csr_view& a, value_type product_type)
{
    return bytes_for<multiply_layout>(a, product_type);
}

void multiply_rows(context& ctx, const csr_view& a, const product& p, void* buffer)
{
    const scratch<multiply_layout> work(ctx, buffer, a, p.y.type);
    with_number(p.y.type, [&](auto number) {
        using Number = decltype(number);
        auto* const carries = static_cast<carry<Number>*>(work->carries);
        // The hints slow a launch down, which a small matrix would feel.
        const bool hinted = work->schedule.blocks > step_schedule::generation;
        grid shape{work->schedule.blocks, threads};
        shape.shared_percent = hinted && sizeof(Number) == 4 ? tuning::multiply_rows_shared_percent : 0;
        with_index(a.indices.wide || a.values.type != p.y.type, [&](auto index) {
            launch(ctx, multiply_rows_kernel<decltype(index), Number>, shape, a,
                   static_cast<const Number*>(p.x.data) - a.indices.base, p, work->schedule, carries);
        });
        shape.blocks = divide_up(work->most_carries, threads);
        launch(ctx, add_carries_kernel<Number>, shape.early(hinted), carries, work->schedule.blocks, p);
    });
}

} // namespace sprocket::detail
