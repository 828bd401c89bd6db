// One kernel deals a group's entries to teams and adds up each team. A *method* finds the terms:
// method(row of A, row of B, team, visit) calls visit(position in A's values, position in B's) for a lane's share.
#include "backends/gpu/algebra/masked_dots.hpp"

#include "backends/gpu/algebra/team_sum.hpp"
#include "backends/gpu/primitives/search.hpp"
#include "backends/gpu/primitives/tuning.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

using tile = tuning::masked_dots;

struct team {
    int bits;
    int member;

    SPROCKET_DEVICE int size() const { return 1 << bits; }

    /// step(k) for this lane's share of [first, end). No test lies between the steps of a batch, so their loads
    /// overlap.
    template <class Step>
    SPROCKET_DEVICE void stride(int64_t first, int64_t end, Step step) const
    {
        int64_t k = first + member;
        SPROCKET_KEEP_ROLLED
        for (; k + ((tuning::batch - 1) << bits) < end; k += tuning::batch << bits) {
            SPROCKET_UNROLL
            for (int round = 0; round < tuning::batch; ++round) {
                step(k + (round << bits));
            }
        }
        SPROCKET_KEEP_ROLLED
        for (; k < end; k += size()) {
            step(k);
        }
    }
};

/// Positions of entries, the last excluded.
template <class Index>
struct entry_range {
    Index first;
    Index end;

    SPROCKET_DEVICE entry_range(const csr_view& a, int64_t row)
        : first(a.offsets.get<Index>(row)), end(a.offsets.get<Index>(row + 1))
    {
    }

    SPROCKET_DEVICE Index length() const { return end - first; }
};

struct stride_dense {
    static constexpr bool strides = true;

    dense_view a;
    dense_view b;

    template <class Visit>
    SPROCKET_DEVICE void operator()(int64_t a_row, int64_t b_row, team lanes, Visit visit) const
    {
        int64_t i = a.position(a_row, lanes.member);
        int64_t j = b.position(b_row, lanes.member);
        lanes.stride(0, a.columns, [&](int64_t /*column*/) {
            visit(i, j);
            i += a.column_stride << lanes.bits;
            j += b.column_stride << lanes.bits;
        });
    }
};

struct stride_sparse {
    static constexpr bool strides = true;

    csr_view sparse;
    dense_view dense;
    bool a_is_sparse;

    template <class Visit>
    SPROCKET_DEVICE void operator()(int64_t a_row, int64_t b_row, team lanes, Visit visit) const
    {
        const entry_range<int64_t> entries(sparse, a_is_sparse ? a_row : b_row);
        lanes.stride(entries.first, entries.end, [&](int64_t i) {
            const int64_t j = dense.position(a_is_sparse ? b_row : a_row, sparse.indices.get(i));
            visit(a_is_sparse ? i : j, a_is_sparse ? j : i);
        });
    }
};

template <class Index>
struct search_longer {
    static constexpr bool strides = false;

    csr_view a;
    csr_view b;

    template <class Visit>
    SPROCKET_DEVICE void operator()(int64_t a_row, int64_t b_row, team lanes, Visit visit) const
    {
        const entry_range<Index> in_a(a, a_row);
        const entry_range<Index> in_b(b, b_row);
        const bool a_is_shorter = in_a.length() <= in_b.length();
        const entry_range<Index> shorter = a_is_shorter ? in_a : in_b;
        const entry_range<Index> longer = a_is_shorter ? in_b : in_a;
        const index_array keys = a_is_shorter ? a.indices : b.indices;
        const index_array table = a_is_shorter ? b.indices : a.indices;
        const Index last = table.get<Index>(longer.end - 1);
        Index j = longer.first;
        for (Index i = shorter.first + lanes.member; i < shorter.end; i += lanes.size()) {
            const Index key = keys.get<Index>(i);
            if (key > last) {
                return;
            }
            j = first_where<Index>(j, longer.end - 1, [&](Index probe) { return table.get<Index>(probe) >= key; });
            if (table.get<Index>(j) == key) {
                visit(a_is_shorter ? i : j, a_is_shorter ? j : i);
            }
        }
    }
};

/// Of two equal indices the merge takes A's first, and that step finds the term, so a cut cannot lose or double one.
template <class Index>
struct merge_path {
    static constexpr bool strides = false;

    csr_view a;
    csr_view b;

    template <class Visit>
    SPROCKET_DEVICE void operator()(int64_t a_row, int64_t b_row, team lanes, Visit visit) const
    {
        const entry_range<Index> in_a(a, a_row);
        const entry_range<Index> in_b(b, b_row);
        const Index path = in_a.length() + in_b.length();
        const Index share = (path + lanes.size() - 1) >> lanes.bits;
        const Index before = lesser<Index>(share * lanes.member, path);
        const Index from_a =
            first_where<Index>(greater<Index>(before - in_b.length(), 0), lesser(before, in_a.length()), [&](Index k) {
                return a.indices.get<Index>(in_a.first + k) > b.indices.get<Index>(in_b.first + before - 1 - k);
            });
        Index i = in_a.first + from_a;
        Index j = in_b.first + before - from_a;
        Index a_index = 0;
        Index b_index = 0;
        bool took_a = true;
        bool took_b = true;
        for (Index step = 0; step < share && i < in_a.end && j < in_b.end; ++step) {
            a_index = took_a ? a.indices.get<Index>(i) : a_index;
            b_index = took_b ? b.indices.get<Index>(j) : b_index;
            if (a_index == b_index) {
                visit(i, j);
            }
            took_a = a_index <= b_index;
            took_b = !took_a;
            i += took_a ? 1 : 0;
            j += took_b ? 1 : 0;
        }
    }
};

template <class Method>
constexpr int resident_for = Method::strides ? tuning::strided_dots_resident : 0;

struct group_job {
    grouped_entries entries;
    int group;
    int team_bits;
    sprocket_semiring semiring;
    index_array mask_columns;
    value_array a_values;
    value_array b_values;
    dot_results out;
};

template <class Number, class Method>
SPROCKET_DEVICE void compute_dots(const group_job& job, const Method& method, sprocket_semiring semiring)
{
    const grouped_entries& entries = job.entries;
    const auto group_start = [&](int group) {
        return wave_first_where(0, entries.count.get(), [&](int64_t i) { return entries.groups.get(i) >= group; });
    };
    const team lanes{job.team_bits, lane_index() & ((1 << job.team_bits) - 1)};
    const lane_mask own_team = static_cast<lane_mask>((uint64_t{1} << lanes.size()) - 1)
                               << (lane_index() - lanes.member);
    const int teams = tile::threads >> lanes.bits;
    const int wave_start = wave_uniform(wave_index()) * wave_size >> lanes.bits;
    const int64_t start = group_start(job.group) + block_index() * teams + wave_start;
    const int64_t end = group_start(job.group + 1);
    for (int64_t first = start; wave_uniform(first < end ? 1 : 0) != 0; first += block_count() * teams) {
        const int64_t listed = first + (lane_index() >> lanes.bits);
        accumulator<Number> sum(monoid_of(semiring));
        bool found = false;
        int64_t position = 0;
        if (listed < end) {
            position = entries.positions.get(listed);
            method(entries.rows.get(listed), job.mask_columns.get(position), lanes, [&](int64_t i, int64_t j) {
                sum.add(term_of<Number>(
                    semiring, [&] { return job.a_values.get<Number>(i); },
                    [&] { return job.b_values.get<Number>(j); }));
                found = true;
            });
        }
        add_team(sum, lanes.size());
        if ((ballot(found) & own_team) != 0 && lanes.member == 0) {
            job.out.values.set(position, sum.value());
            job.out.found[position] = 1;
        }
    }
}

template <class Number, class Method>
__global__ void SPROCKET_LAUNCH_BOUNDS(tile::threads, resident_for<Method>)
    masked_dots_kernel(group_job job, Method method)
{
    // Where every step finds a term, choosing the semiring costs more than the term, so the commonest is a constant.
    if (Method::strides && job.semiring == SPROCKET_PLUS_TIMES) {
        compute_dots<Number>(job, method, SPROCKET_PLUS_TIMES);
    } else {
        compute_dots<Number>(job, method, job.semiring);
    }
}

template <class Method>
void launch_dots(context& ctx, const group_job& job, const Method& method)
{
    const grid shape = resident_grid(ctx, divide_up(job.entries.count.bound, tile::threads >> job.team_bits),
                                     tile::threads, resident_for<Method>);
    with_ordered_number(job.out.values.type, [&](auto number) {
        launch(ctx, masked_dots_kernel<decltype(number), Method>, shape, job, method);
    });
}

template <template <class> class Method>
void launch_sparse_dots(context& ctx, const group_job& job, const csr_view& a, const csr_view& b)
{
    // The narrow kernels add two lengths and a team's size.
    const auto is_wide = [](const csr_view& m) {
        return m.offsets.wide || m.indices.wide || m.entries.bound > INT32_MAX / 4;
    };
    with_index(is_wide(a) || is_wide(b), [&](auto index) { launch_dots(ctx, job, Method<decltype(index)>{a, b}); });
}

value_array values_of(const masked_operand& a)
{
    return a.is_sparse ? a.sparse.values : a.dense.values;
}

} // namespace

void compute_group(context& ctx, const masked_job& job, const grouped_entries& entries, int group, dot_kernel kernel,
                   int team_bits, dot_results out)
{
    const masked_operand& a = job.a;
    const masked_operand& b = job.b;
    const group_job dots{entries, group, team_bits, job.semiring, job.mask.indices, values_of(a), values_of(b), out};
    switch (kernel) {
    case dot_kernel::dense_dense: return launch_dots(ctx, dots, stride_dense{a.dense, b.dense});
    case dot_kernel::sparse_dense:
        return launch_dots(
            ctx, dots, a.is_sparse ? stride_sparse{a.sparse, b.dense, true} : stride_sparse{b.sparse, a.dense, false});
    case dot_kernel::short_long: return launch_sparse_dots<search_longer>(ctx, dots, a.sparse, b.sparse);
    default: return launch_sparse_dots<merge_path>(ctx, dots, a.sparse, b.sparse);
    }
}

} // namespace sprocket::detail
