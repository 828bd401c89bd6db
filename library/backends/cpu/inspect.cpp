// A matrix's form, by loops that vectorise, and its first defect, by loops that look at each entry's row.
#include "backends/cpu/steps.hpp"
#include "model/dispatch.hpp"

#include <functional>

namespace sprocket::detail::cpu {

namespace {

/// Without its base. As an unsigned number, a negative one is out of range too.
template <class Index = int64_t>
std::make_unsigned_t<Index> index_at(index_array indices, int64_t i)
{
    return static_cast<std::make_unsigned_t<Index>>(indices.without_base().get<Index>(i)) - indices.base;
}

template <class Count>
struct faults {
    Count bad_indices;
    Count falling_rows;
    Count falling_columns;
    Count repeats;

    template <class Other>
    faults operator+(const faults<Other>& b) const
    {
        return {bad_indices + b.bad_indices, falling_rows + b.falling_rows, falling_columns + b.falling_columns,
                repeats + b.repeats};
    }
};

/// The sum of faults_at(i). Blocks are counted in 32 bits, of which a vector holds more.
template <class Test>
faults<int64_t> count_faults(team crew, range all, const Test& faults_at)
{
    const auto count = [=](range share) {
        constexpr int block = 1 << 20;
        faults<int64_t> sum{};
        for (int64_t first = share.first; first < share.last; first += block) {
            faults<int> found{};
            for (int64_t i = first, end = lesser(first + block, share.last); i < end; ++i) {
                found = found + faults_at(i);
            }
            sum = sum + found;
        }
        return sum;
    };
    return crew.reduce(all, count, std::plus<>());
}

template <class Index>
faults<int64_t> faults_of_coordinates(team crew, const coo_view& a)
{
    using Unsigned = std::make_unsigned_t<Index>;
    const auto compare = [=, rows = static_cast<Unsigned>(a.rows),
                          columns = static_cast<Unsigned>(a.columns)](int64_t before, int64_t i) {
        const Unsigned row = index_at<Index>(a.row_indices, i);
        const Unsigned column = index_at<Index>(a.column_indices, i);
        const Unsigned row_before = index_at<Index>(a.row_indices, before);
        const Unsigned column_before = index_at<Index>(a.column_indices, before);
        const int same_row = row == row_before;
        return faults<int>{int{row >= rows} | int{column >= columns}, row < row_before,
                           same_row & int{column < column_before}, same_row & int{column == column_before}};
    };
    return count_faults(crew, {1, a.entries.bound}, [=](int64_t i) { return compare(i - 1, i); }) +
           faults<int>{compare(0, 0).bad_indices, 0, 0, 0};
}

/// Every entry is compared with the one before it, and the faults at the starts of rows, which are none, are taken off.
template <class Index>
faults<int64_t> faults_of_rows(team crew, row_starts rows, index_array indices, int64_t columns)
{
    const auto compare = [=, limit = static_cast<std::make_unsigned_t<Index>>(columns)](int64_t before, int64_t i) {
        const auto column = index_at<Index>(indices, i);
        const auto column_before = index_at<Index>(indices, before);
        return faults<int>{column >= limit, 0, column < column_before, column == column_before};
    };
    const faults<int64_t> all = count_faults(crew, {1, rows.entries}, [=](int64_t i) { return compare(i - 1, i); });
    const auto excused_at = [=](int64_t row) {
        const range own = rows.entries_of(row);
        const faults<int> found = own.first > 0 && own.size() > 0 ? compare(own.first - 1, own.first) : faults<int>{};
        return faults<int>{0, 0, -found.falling_columns, -found.repeats};
    };
    return all + count_faults(crew, {0, rows.rows}, excused_at) + faults<int>{compare(0, 0).bad_indices, 0, 0, 0};
}

/// The first position of each kind of defect.
struct defect_log {
    static constexpr int64_t none = INT64_MAX;
    std::array<int64_t, SPROCKET_DUPLICATE + 1> firsts;

    static defect_log empty() { return {{none, none, none, none, none}}; }
    void note(sprocket_defect defect, int64_t position) { firsts[defect] = lesser(firsts[defect], position); }
    bool has(int defect) const { return firsts[defect] != none; }

    defect_log operator+(defect_log other) const
    {
        for (std::size_t kind = 0; kind < firsts.size(); ++kind) {
            other.firsts[kind] = lesser(other.firsts[kind], firsts[kind]);
        }
        return other;
    }
};

/// The log of defect_at(i).
template <class Test>
defect_log log_defects(team crew, int64_t count, const Test& defect_at)
{
    const auto log_share = [=](range share) {
        defect_log log = defect_log::empty();
        for (int64_t i = share.first; i < share.last; ++i) {
            if (const sprocket_defect defect = defect_at(i); defect != SPROCKET_NO_DEFECT) {
                log.note(defect, i);
            }
        }
        return log;
    };
    return crew.reduce({0, count}, log_share, std::plus<>());
}

int64_t signed_at(index_array indices, int64_t i)
{
    return static_cast<int64_t>(index_at(indices, i));
}

sprocket_defect order_defect(int64_t before, int64_t index)
{
    return before < index ? SPROCKET_NO_DEFECT : before == index ? SPROCKET_DUPLICATE : SPROCKET_UNSORTED;
}

/// Most offsets are sound, which a loop that vectorises can tell.
bool rise_to(team crew, index_array offsets, int64_t segments, int64_t entries)
{
    bool rise = signed_at(offsets, 0) == 0 && signed_at(offsets, segments) == entries;
    with_index(offsets.wide, [&](auto index) {
        const auto falls = [raw = static_cast<const decltype(index)*>(offsets.data)](int64_t i) {
            return faults<int>{0, raw[i + 1] < raw[i], 0, 0};
        };
        rise = rise && count_faults(crew, {0, segments}, falls).falling_rows == 0;
    });
    return rise;
}

defect_log defects_of_offsets(team crew, const matrix_view& a)
{
    if (a.slice_height == 1 && rise_to(crew, a.offsets, a.segments(), a.entries)) {
        return defect_log::empty();
    }
    return log_defects(
        crew, a.segments() + 1,
        [offsets = a.offsets, last = a.segments(), entries = a.entries, height = a.slice_height](int64_t i) {
            const int64_t offset = signed_at(offsets, i);
            const int64_t least = i == last ? entries : i == 0 ? 0 : greater<int64_t>(signed_at(offsets, i - 1), 0);
            const bool is_bad =
                offset < least || offset > (i == 0 ? 0 : entries) || (height > 1 && offset % height != 0);
            return is_bad ? SPROCKET_BAD_OFFSET : SPROCKET_NO_DEFECT;
        });
}

/// CSR and BSR are slices of one row, without padding.
defect_log defects_of_segments(team crew, const matrix_view& a)
{
    const row_starts slices{a.offsets, a.segments(), a.entries};
    const auto log_share = [=, indices = a.column_indices, height = a.slice_height,
                            columns = divide_up(a.columns, a.block_width)](range share) {
        defect_log log = defect_log::empty();
        slices.for_each_piece(share, [&](int64_t slice, range piece) {
            const int64_t start = slices[slice];
            for (int64_t i = piece.first; i < piece.last; ++i) {
                const int64_t column = signed_at(indices, i);
                if (a.kind == structure::slices && column == -1 - indices.base) {
                    continue;
                }
                const bool leads = i - start < height;
                const int64_t before = leads ? -1 : signed_at(indices, i - height);
                const int64_t row = height == 1 ? slice : slice * height + (i - start) % height;
                const bool inside = column >= 0 && column < columns && row < a.rows;
                log.note(inside && (leads || before >= 0) ? order_defect(before, column) : SPROCKET_BAD_INDEX, i);
            }
        });
        return log;
    };
    return crew.reduce({0, a.entries}, log_share, std::plus<>());
}

defect_log defects_of_coordinates(team crew, const coo_view& a, int stride)
{
    return log_defects(crew, a.entries.get(), [=](int64_t i) {
        const auto column_at = [&](int64_t at) {
            return a.column_indices ? signed_at(a.column_indices, at * stride) : 0;
        };
        const int64_t row = signed_at(a.row_indices, i * stride);
        const int64_t column = column_at(i);
        if (row < 0 || row >= a.rows || column < 0 || column >= a.columns) {
            return SPROCKET_BAD_INDEX;
        }
        const int64_t row_before = i > 0 ? signed_at(a.row_indices, (i - 1) * stride) : -1;
        return row_before != row ? order_defect(row_before, row) : order_defect(column_at(i - 1), column);
    });
}

faults<int64_t> faults_of(team crew, const matrix_view& a)
{
    faults<int64_t> found{};
    if (a.entries == 0 || !a.column_indices) {
        return found;
    }
    if (a.kind == structure::slices) {
        const defect_log log = defects_of_segments(crew, a);
        return {log.has(SPROCKET_BAD_INDEX), 0, log.has(SPROCKET_UNSORTED), log.has(SPROCKET_DUPLICATE)};
    }
    with_index(a.column_indices.wide || a.row_indices.wide || greater(a.rows, a.columns) > INT32_MAX, [&](auto index) {
        using Index = decltype(index);
        found = a.has_offsets() ? faults_of_rows<Index>(crew, {a.offsets, a.segments(), a.entries}, a.column_indices,
                                                        divide_up(a.columns, a.block_width))
                                : faults_of_coordinates<Index>(crew, coo_of(a));
    });
    return found;
}

} // namespace

inspection inspect(team crew, const matrix_view& a)
{
    matrix_view sized = a;
    if (a.entries == extent::unbounded) {
        sized.entries = greater<int64_t>(signed_at(a.offsets, a.segments()), 0);
    }
    if (a.has_offsets() && defects_of_offsets(crew, sized).has(SPROCKET_BAD_OFFSET)) {
        return {form::unknown, SPROCKET_BAD_OFFSET};
    }
    const faults<int64_t> found = faults_of(crew, sized);
    return {found.bad_indices != 0       ? form::unknown
            : found.falling_rows != 0    ? form::in_range
            : found.falling_columns != 0 ? form::grouped
            : found.repeats != 0         ? traits_of(a.kind).if_sorted
                                         : form::canonical,
            SPROCKET_BAD_INDEX};
}

sprocket_finding find_defect(team crew, const matrix_view& a, sprocket_form wanted, int stride)
{
    defect_log log = defect_log::empty();
    if (a.offsets) {
        log = defects_of_offsets(crew, a);
        if (!log.has(SPROCKET_BAD_OFFSET) && a.column_indices) {
            log = defects_of_segments(crew, a);
        }
    } else if (a.kind == structure::coordinates) {
        log = defects_of_coordinates(crew, coo_of(a), stride);
    }
    for (int kind = SPROCKET_BAD_OFFSET; kind <= SPROCKET_BAD_INDEX + static_cast<int>(wanted); ++kind) {
        if (log.has(kind)) {
            return {static_cast<sprocket_defect>(kind), log.firsts[kind]};
        }
    }
    return {SPROCKET_NO_DEFECT, -1};
}

void gate(team crew, const step& work)
{
    const matrix_view& c = work.out;
    const bool is_open = work.passes.holds(*static_cast<const form*>(work.verdict));
    c.count.set(0, is_open ? extent_of(work.in).get() : 0);
    if (is_open && c.offsets) {
        copy_indices(crew, work.in.offsets, c.offsets, c.segments() + 1, c.entries);
    } else {
        fill_sequence(crew, c.offsets, c.segments() + 1, 0, 0);
    }
}

void join(team crew, const step& work)
{
    const matrix_view& a = work.in;
    const matrix_view& c = work.out;
    if (!work.passes.holds(*static_cast<const form*>(work.verdict))) {
        return;
    }
    const int64_t entries = extent_of(a).get();
    const int64_t fitting = lesser(entries, c.entries);
    set_count(c.count, entries);
    copy_indices(crew, a.offsets, c.offsets, c.offsets ? c.segments() + 1 : 0, c.entries);
    copy_indices(crew, a.row_indices, c.row_indices, c.row_indices ? fitting : 0);
    copy_indices(crew, a.column_indices, c.column_indices, fitting);
    copy_bytes(crew, a.values, c.values, fitting * bytes_of(c.type));
}

} // namespace sprocket::detail::cpu
