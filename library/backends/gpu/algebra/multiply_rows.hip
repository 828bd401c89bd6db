// Each wave multiplies equally many steps, and a second kernel adds what they carry over to the next row.
#include "backends/gpu/algebra/multiply_rows.hpp"

#include "backends/gpu/algebra/hot_columns.hpp"
#include "backends/gpu/algebra/multiply_steps.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/workspace.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

constexpr int threads = step_schedule::threads;

/// Where a block's waves start and end. Each boundary is found once, all of them at the same time.
SPROCKET_DEVICE const merge_point* split_among_waves(const csr_view& a, step_schedule schedule, const int64_t* hints)
{
    constexpr int waves = threads / wave_size;
    constexpr int team = wave_size / 2;
    struct storage {
        merge_point points[2 * waves];
    };
    auto& shared = block_shared<storage>();
    const int point = thread_index() / team;
    const merge_point found = find_start(a, schedule, hints, block_index(), lesser(point, waves));
    if (thread_index() % team == 0) {
        shared.points[point] = found;
    }
    __syncthreads();
    return shared.points;
}

template <class Index, class Number, class Factor>
__global__ void SPROCKET_LAUNCH_BOUNDS(threads, tuning::multiply_rows<Number>::resident)
    multiply_rows_kernel(csr_view a, const Factor* x, product p, step_schedule schedule, const int64_t* hints,
                         carry<Number>* carries)
{
    constexpr int waves = threads / wave_size;
    struct storage {
        Number terms[waves][tuning::multiply_rows<Number>::items * wave_size];
    };
    const int64_t range = block_index() * waves + wave_uniform(wave_index());
    Number* const terms = block_shared<storage>().terms[range % waves];
    admit_next_kernel();
    if (p.has_bad_offsets()) {
        return;
    }
    const merge_point* const points = split_among_waves(a, schedule, hints) + range % waves;
    multiply_steps<Index>(a, [&](auto column) { return x[column]; }, p, points[0], points[1], terms, carries + range);
}

/// The same ranges of steps, and so the same sums. A block fills its multiprocessor and stays, to keep its table.
template <class Index, class Number>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::multiply_hot_rows_threads, 1)
    multiply_hot_rows_kernel(csr_view a, const Number* x, product p, step_schedule schedule, const int64_t* hints,
                             carry<Number>* carries, hot_table<Number> table, int64_t* ranges_taken)
{
    constexpr int waves = tuning::multiply_hot_rows_threads / wave_size;
    constexpr int ranges_in_block = threads / wave_size;
    constexpr int chunk = tuning::multiply_rows<Number>::items * wave_size;
    Number* const terms = &launch_shared<Number>();
    await_previous_kernel();
    if (p.has_bad_offsets()) {
        return;
    }
    const hot_table<Number> on_chip = table.template copied_to<waves * wave_size>(terms + waves * chunk);

    const int wave = wave_uniform(wave_index());
    for (int64_t range = wave * block_count() + block_index(); range < schedule.blocks * ranges_in_block;) {
        const int end = lane_index() / (wave_size / 2);
        const merge_point found =
            find_start(a, schedule, hints, range / ranges_in_block, static_cast<int>(range % ranges_in_block) + end);
        multiply_steps<Index>(
            a, [&](auto column) { return on_chip.read(x, static_cast<uint32_t>(column)); }, p, shuffle(found, 0),
            shuffle(found, wave_size - 1), terms + wave * chunk, carries + range);
        range = block_count() * waves + shuffle(lane_index() == 0 ? atomic_add(ranges_taken, 1) : 0, 0);
    }
}

template <class Number>
__global__ void SPROCKET_LAUNCH_BOUNDS(threads, 0) fill_table_kernel(hot_table<Number> table, const uint32_t* chosen,
                                                                     csr_view a, const Number* x, int64_t* ranges_taken)
{
    admit_next_kernel();
    const auto slot = static_cast<int>(block_index() * threads + thread_index());
    if (slot < table.slots) {
        table.fill(slot, chosen[slot], a, x);
    }
    if (slot == 0) {
        *ranges_taken = 0;
    }
}

/// The lane that holds a row's first carry adds them all, with the help of its wave if there are several. Each of
/// `sources` left one carry or, if they are blocks, one for each of its waves: the host does not know how many that is.
template <class Number>
__global__ void SPROCKET_LAUNCH_BOUNDS(threads, 0)
    add_carries_kernel(const carry<Number>* carries, int64_t sources, bool are_blocks, product p)
{
    await_previous_kernel();
    if (p.has_bad_offsets()) {
        return;
    }
    const int64_t count = are_blocks ? sources * (threads / wave_size) : sources;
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
        int64_t next = shuffle(own, lane) + 2 + lane_index();
        for (bool goes_on = true; goes_on;) {
            SPROCKET_UNROLL
            for (int k = 0; k < tuning::batch; ++k, next += wave_size) {
                const carry<Number>& found = carries[lesser(next, count - 1)];
                const Number more = rest + found.sum;
                goes_on = found.row == its_row && next < count;
                if (goes_on) {
                    rest = more;
                }
            }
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
    int64_t most_ranges;
    void* carries;
    int64_t* start_rows;

    multiply_layout(workspace& memory, const csr_view& a, value_type type)
        : schedule(a.rows + a.entries.bound), most_ranges(schedule.blocks * (threads / narrowest_wave)),
          start_rows(memory.take<int64_t>(most_ranges + 1))
    {
        with_factor(a.values.type, type,
                    [&](auto number, auto /*factor*/) { carries = memory.take<carry<decltype(number)>>(most_ranges); });
    }
};

/// The pool need not supply this, since only a caller's buffer can be prepared.
struct table_layout : multiply_layout {
    hot_columns hot;
    void* table;
    int64_t* ranges_taken;

    table_layout(workspace& memory, const csr_view& a, value_type type)
        : multiply_layout(memory, a, type), hot(memory, a),
          table(memory.take_bytes(hot.most_slots(), hot_slot_bytes(type))), ranges_taken(memory.take<int64_t>(1))
    {
    }

    static std::size_t terms_bytes(value_type type)
    {
        const int items =
            type == SPROCKET_FLOAT32 ? tuning::multiply_rows<float>::items : tuning::multiply_rows<double>::items;
        return bytes_of(type) * items * tuning::multiply_hot_rows_threads;
    }

    /// Not by the matrix: a kernel has one limit on its shared memory, which the launches of all threads set.
    static std::size_t shared_bytes(const context& ctx, value_type type)
    {
        return lesser(ctx.spare_shared_bytes(), terms_bytes(type) + tuning::hot_table_bytes);
    }

    int slots(const context& ctx, const csr_view& a, value_type type) const
    {
        if (is_complex(type) || small_widens_to(a.values.type, type) || a.columns >= INT32_MAX ||
            shared_bytes(ctx, type) < terms_bytes(type)) {
            return 0;
        }
        const std::size_t room = shared_bytes(ctx, type) - terms_bytes(type);
        return lesser(hot.most_slots(), static_cast<int>(room / hot_slot_bytes(type)));
    }
};

/// Returns false where this matrix or chip has no table.
template <class Index, class Number>
bool multiply_with_table(context& ctx, const csr_view& a, const Number* x, const product& p, void* buffer)
{
    const scratch<table_layout> work(ctx, buffer, a, p.y.type);
    const int slots = work->slots(ctx, a, p.y.type);
    if (slots == 0) {
        return false;
    }
    if constexpr (std::is_floating_point_v<Number>) {
        const auto table = hot_table<Number>::at(work->table, slots);
        launch(ctx, fill_table_kernel<Number>, {divide_up(slots, threads), threads}, table, work->hot.chosen(), a, x,
               work->ranges_taken);
        const grid shape{ctx.multiprocessors(), tuning::multiply_hot_rows_threads,
                         table_layout::shared_bytes(ctx, p.y.type)};
        launch(ctx, multiply_hot_rows_kernel<Index, Number>, shape.early(), a, x, p, work->schedule, work->start_rows,
               static_cast<carry<Number>*>(work->carries), table, work->ranges_taken);
    }
    return true;
}

} // namespace

std::size_t multiply_rows_bytes(const csr_view& a, value_type product_type)
{
    return bytes_for<table_layout>(a, product_type);
}

preparation prepare_rows(context& ctx, const csr_view& a, value_type product_type, void* buffer, bool of_any_size)
{
    if (buffer == nullptr || ctx.is_capturing()) {
        return preparation::none;
    }
    const scratch<table_layout> work(ctx, buffer, a, product_type);
    for_each<1>(ctx, work->most_ranges + 1,
                [=, schedule = work->schedule, start_rows = work->start_rows] __device__(int64_t range) {
                    constexpr int waves = threads / wave_size;
                    const reaches_step reaches(a, schedule.first_step(range / waves, static_cast<int>(range % waves)));
                    start_rows[range] = first_where<int64_t>(0, a.rows, reaches);
                });
    const bool is_large =
        a.entries.bound >= tuning::fewest_entries_for_table && a.columns >= tuning::fewest_columns_for_table;
    const int slots = is_large || of_any_size ? work->slots(ctx, a, product_type) : 0;
    return slots > 0 && work->hot.choose(ctx, a, slots) ? preparation::starts_and_table : preparation::starts;
}

void multiply_rows(context& ctx, const csr_view& a, const product& p, void* buffer)
{
    const scratch<multiply_layout> work(ctx, buffer, a, p.y.type);
    const preparation prepared = buffer != nullptr ? p.prepared : preparation::none;
    with_factor(p.x.type, p.y.type, [&](auto number, auto factor) {
        using Number = decltype(number);
        using Factor = decltype(factor);
        const auto* const x = static_cast<const Factor*>(p.x.data);
        auto* const carries = static_cast<carry<Number>*>(work->carries);
        // A grid's hints slow its launch down, which a small matrix would feel.
        const bool is_large = work->schedule.blocks > step_schedule::generation;
        grid shape{work->schedule.blocks, threads};
        shape.shared_percent = is_large && sizeof(Number) == 4 ? tuning::multiply_rows_shared_percent : 0;
        with_index(a.indices.wide || a.values.type != p.x.type, [&](auto index) {
            using Index = decltype(index);
            if (prepared != preparation::starts_and_table || !multiply_with_table<Index>(ctx, a, x, p, buffer)) {
                launch(ctx, multiply_rows_kernel<Index, Number, Factor>, shape, a, x, p, work->schedule,
                       prepared != preparation::none ? work->start_rows : nullptr, carries);
            }
        });
        shape.blocks = divide_up(work->most_ranges, threads);
        launch(ctx, add_carries_kernel<Number>, shape.early(is_large), carries, work->schedule.blocks, true, p);
    });
}

void add_carries(context& ctx, const void* carries, int64_t count, const product& p)
{
    with_factor(p.x.type, p.y.type, [&](auto number, auto /*factor*/) {
        using Number = decltype(number);
        launch(ctx, add_carries_kernel<Number>, {divide_up(count, threads), threads},
               static_cast<const carry<Number>*>(carries), count, false, p);
    });
}

} // namespace sprocket::detail
