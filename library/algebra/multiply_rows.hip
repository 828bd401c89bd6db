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

/// Where a block's waves start and end. Each boundary is found once, all of them at the same time.
SPROCKET_DEVICE const merge_point* split_among_waves(const csr_view& a, int block_steps)
{
    constexpr int waves = threads / wave_size;
    constexpr int team = wave_size / 2;
    struct storage {
        merge_point points[2 * waves];
    };
    auto& shared = block_shared<storage>();
    const int point = thread_index() / team;
    const int64_t steps =
        lesser(block_index() * block_steps + lesser(point, waves) * (block_steps / waves), a.rows + a.entries.get());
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

template <class Index, class Number>
__global__ void SPROCKET_LAUNCH_BOUNDS(threads, tuning::multiply_rows<Number>::resident)
    multiply_rows_kernel(csr_view a, product p, int block_steps, carry<Number>* carries)
{
    constexpr int items = tuning::multiply_rows<Number>::items;
    constexpr int waves = threads / wave_size;
    constexpr int chunk = items * wave_size;
    struct storage {
        Number terms[waves][chunk];
    };
    const int64_t wave = block_index() * waves + wave_uniform(wave_index());
    Number* const terms = block_shared<storage>().terms[wave % waves];
    const merge_point* const points = split_among_waves(a, block_steps);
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
    const Number* const x = static_cast<const Number*>(p.x.data) - a.indices.base;

    // Chunks start at multiples of the wave size, so that loads are aligned.
    int start = -wave_uniform(static_cast<int>(first.entry % wave_size));
    load_chunk(start);
    for (; summed < end || row < rows; start += chunk) {
        int ends = row_end(row + lane_index());
        Number xs[items];
        SPROCKET_UNROLL
        for (int round = 0; round < items; ++round) {
            xs[round] = x[columns[round]];
        }
        SPROCKET_UNROLL
        for (int round = 0; round < items; ++round) {
            terms[wave_slice<items>::offset(round)] = conjugate_if(p.conjugate, values[round]) * xs[round];
        }
        load_chunk(start + chunk);
        wave_sync();

        // The rows that end in this chunk and the one that stays open each get a team, as large as their number allows.
        const int stop = lesser(start + chunk, end);
        for (;; ends = row_end(row + lane_index())) {
            const int ended = popcount(ballot(ends <= stop));
            const int team_bits = bits_for(wave_size) - bits_for(lesser(ended + 1, wave_size));
            const int team = lane_index() >> team_bits;
            const int member = lane_index() & ((1 << team_bits) - 1);
            const int earlier_end = lesser(shuffle(ends, team - 1), stop);
            const int own_end = lesser(shuffle(ends, team), stop) - start;
            Number sum = lane_index() == 0 ? open_sum : Number{};
            for (int i = (team == 0 ? summed : earlier_end) - start + member; i < own_end; i += 1 << team_bits) {
                sum = sum + terms[i];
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
            if (ended < wave_size) {
                open_sum = shuffle(sum, ended << team_bits);
                summed = stop;
                break;
            }
            open_sum = Number{};
            summed = shuffle(ends, wave_size - 1);
        }
        wave_sync();
    }
    if (lane_index() == 0) {
        const bool carries_any = last.row < a.rows && last.entry > a.offsets.get(last.row);
        carries[wave] = {carries_any ? last.row : -1, open_sum};
    }
}

/// The wave that holds a row's first carry adds them all.
template <class Number>
__global__ void SPROCKET_LAUNCH_BOUNDS(threads, 0) add_carries_kernel(const carry<Number>* carries, product p)
{
    const int64_t count = block_count() * (threads / wave_size);
    const int64_t first = block_index() * (threads / wave_size) + wave_uniform(wave_index());
    const int64_t row = carries[first].row;
    if (row < 0 || (first > 0 && carries[first - 1].row == row)) {
        return;
    }
    Number sum{};
    for (int64_t i = first + lane_index(); i < count && carries[i].row == row; i += wave_size) {
        sum = sum + carries[i].sum;
    }
    sum = wave_reduce(sum);
    if (lane_index() == 0) {
        p.y.set(row, p.y.get<Number>(row) + value_of<Number>(p.alpha) * sum);
    }
}

struct multiply_layout {
    int block_steps;
    int64_t blocks;
    void* carries;

    multiply_layout(workspace& memory, const csr_view& a, value_type type)
    {
        const int64_t steps = a.rows + a.entries.bound;
        const int64_t least = tuning::multiply_rows<float>::size;
        block_steps =
            static_cast<int>(lesser(round_up(greater(least, divide_up(steps, tuning::multiply_rows_blocks)), threads),
                                    int64_t{tuning::multiply_rows_most_steps}));
        blocks = divide_up(steps, block_steps);
        with_number(type, [&](auto number) {
            carries = memory.take<carry<decltype(number)>>(blocks * (threads / narrowest_wave));
        });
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
        with_index(a.indices.wide || a.values.type != p.y.type, [&](auto index) {
            launch(ctx, multiply_rows_kernel<decltype(index), Number>, {work->blocks, threads}, a, p, work->block_steps,
                   carries);
        });
        launch(ctx, add_carries_kernel<Number>, {work->blocks, threads}, carries, p);
    });
}

} // namespace sprocket::detail
