// The row sort, and the COO sort, which groups entries by row and then sorts each row in place.
#include "backends/cpu/radix_sort.hpp"
#include "backends/cpu/steps.hpp"

namespace sprocket::detail::cpu {

namespace {

radix_sort sort_for(workspace& memory, const step& work)
{
    const matrix_view& a = work.in;
    const matrix_view& c = work.out;
    const bool wide = a.row_indices.wide || a.column_indices.wide || c.row_indices.wide || c.column_indices.wide;
    return {memory, a.entries, wide, work.op == operation::sort, c.type};
}

/// visit(team, row, entries) for each run of equal rows.
template <class Visit>
void for_each_run(team crew, index_array rows, int64_t entries, const Visit& visit)
{
    const auto end_of_run = [=](int64_t first) {
        constexpr int near = 64;
        const int64_t row = rows.get(first);
        int64_t last = first + 1;
        for (; last < entries && rows.get(last) == row; ++last) {
            if (last - first == near) {
                return first_where({last, entries}, [&](int64_t i) { return rows.get(i) != row; });
            }
        }
        return last;
    };
    const auto walk = [=](range share, auto emit) {
        for (int64_t first = share.first == 0 ? 0 : end_of_run(share.first - 1); first < share.last;) {
            const int64_t last = end_of_run(first);
            emit(0, {first, last});
            first = last;
        }
    };
    for_each_segment(crew, entries, walk, visit);
}

} // namespace

std::size_t sort_bytes(const step& work)
{
    workspace measure;
    sort_for(measure, work);
    return measure.buffer_bytes();
}

void sort(team crew, const step& work)
{
    const matrix_view& a = work.in;
    const matrix_view& c = work.out;
    workspace memory(work.scratch);
    const radix_sort sort_range = sort_for(memory, work);
    const int64_t entries = lesser(count_of(a), c.entries);
    sort_range(crew, {a.row_indices, a.column_indices, values_of(a)}, {c.row_indices, c.column_indices, values_of(c)},
               {0, entries}, a.rows);
    const records by_column{c.column_indices, {}, values_of(c)};
    for_each_run(crew, c.row_indices, entries, [&](team own, int64_t /*row*/, range run) {
        if (run.size() > 1) {
            sort_range(own, by_column, by_column, run, a.columns);
        }
    });
}

void sort_rows(team crew, const step& work)
{
    const matrix_view& a = work.in;
    const matrix_view& c = work.out;
    workspace memory(work.scratch);
    const radix_sort sort_range = sort_for(memory, work);
    const records from{a.column_indices, {}, values_of(a)};
    const records to{c.column_indices, {}, values_of(c)};
    for_each_row(crew, {a.offsets, a.rows, lesser(count_of(a), c.entries)},
                 [&](team own, int64_t /*row*/, range entries) { sort_range(own, from, to, entries, a.columns); });
}

} // namespace sprocket::detail::cpu
