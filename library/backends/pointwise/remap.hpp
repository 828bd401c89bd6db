// Selecting and mirroring. Each row, run or entry counts what it will write, and after a scan it knows where.
#pragma once

#include "backends/context.hpp"
#include "backends/pointwise/cells.hpp"

namespace sprocket::detail::pointwise {

/// The caller's list of rows or columns. Without one, all are chosen in order.
template <class Machine>
struct choices {
    index_array list;
    int64_t among;
    int32_t* defect;

    /// `among` for an index that is out of range.
    SPROCKET_DEVICE int64_t operator[](int64_t i) const
    {
        const uint64_t index = list ? static_cast<uint64_t>(list.without_base().get(i)) - list.base : i;
        if (index < static_cast<uint64_t>(among)) {
            return static_cast<int64_t>(index);
        }
        Machine::raise(defect, SPROCKET_BAD_INDEX);
        return among;
    }
};

template <class Machine>
struct list_entry {
    choices<Machine> chosen;
    csr_view c;

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        c.offsets.set(i, i);
        if (i < c.rows) {
            c.indices.set(i, chosen[i]);
        }
    }
};

template <class Machine>
struct select_element {
    choices<Machine> rows;
    choices<Machine> columns;
    dense_view a;
    dense_view c;

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const int64_t row = rows[i / c.columns];
        const int64_t column = columns[i % c.columns];
        if (row < a.rows && column < a.columns) {
            store_value(c.values, i, load_value(a.values, a.position(row, column)));
        } else {
            store_value(c.values, i, {});
        }
    }
};

template <class Machine>
struct count_selected_row {
    choices<Machine> chosen;
    index_array offsets;
    index_array counts;

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const int64_t row = chosen[i];
        counts.set(i, row < chosen.among ? offsets.get(row + 1) - offsets.get(row) : 0);
    }
};

struct copy_selected_entry {
    index_array list;
    csr_view a;
    csr_view c;

    SPROCKET_DEVICE void operator()(int64_t entry, int64_t row) const
    {
        const int64_t from = a.offsets.get(list.get(row)) + entry - c.offsets.get(row);
        c.indices.set(entry, a.indices.get(from));
        store_value(c.values, entry, load_value(a.values, from));
    }
};

/// A bit for each entry of a run that lies before `end` and passes test(entry). Past the end the last entry is tested
/// again, since a branch would keep the loads from overlapping.
template <class Test>
SPROCKET_DEVICE int32_t flags_of_run(int64_t run, int64_t end, Test test)
{
    const int64_t first = run * entries_in_run;
    const int held = count_before(end, first, entries_in_run);
    int32_t flags = 0;
    if (held != 0) {
        SPROCKET_UNROLL
        for (int k = 0; k < entries_in_run; ++k) {
            flags |= test(first + lesser(k, held - 1)) ? 1 << k : 0;
        }
    }
    return flags & ((1 << held) - 1);
}

/// Those of a run's flags that belong to entries before `entry`.
SPROCKET_DEVICE int32_t flags_before(int64_t entry, index_array flags)
{
    return flags.get<int32_t>(entry / entries_in_run) & ((1 << entry % entries_in_run) - 1);
}

SPROCKET_DEVICE int64_t first_flagged(int64_t run, int32_t flags)
{
    return run * entries_in_run + bits_for(flags & -flags);
}

/// A matrix whose entries are each copied into the columns that one row of `places` lists.
struct column_copies {
    csr_view a;
    csr_view places;
    index_array starts; ///< of each run's copies
    index_array flags;  ///< of each run, for the entries that have copies

    column_copies(const step& work, index_array starts)
        : a(csr_of(work.in)), places(csr_of(work.other)), starts(starts), flags(work.route.sources)
    {
    }

    SPROCKET_DEVICE int64_t count(int64_t run, int32_t flagged) const
    {
        int64_t copies = 0;
        for (; flagged != 0; flagged &= flagged - 1) {
            const int64_t column = a.indices.get(first_flagged(run, flagged));
            copies += places.offsets.get(column + 1) - places.offsets.get(column);
        }
        return copies;
    }
};

/// A bit for each column that has places. Most entries need no more, and bits fit a cache that offsets do not.
struct flag_columns {
    csr_view places;
    uint8_t* listed;

    SPROCKET_DEVICE void operator()(int64_t run) const
    {
        const auto has_places = [&](int64_t i) { return places.offsets.get(i + 1) != places.offsets.get(i); };
        listed[run] = static_cast<uint8_t>(flags_of_run(run, places.rows, has_places));
    }
};

struct count_run {
    column_copies of;
    const uint8_t* listed;

    SPROCKET_DEVICE void operator()(int64_t run) const
    {
        const auto is_listed = [&](int64_t entry) {
            const uint64_t column = of.a.indices.get(entry);
            return (listed[column / entries_in_run] >> column % entries_in_run & 1) != 0;
        };
        const int32_t flagged = flags_of_run(run, of.a.entries.get(), is_listed);
        of.starts.set(run, of.count(run, flagged));
        of.flags.set<int32_t>(run, flagged);
    }
};

/// An item for each run, and then one for each offset, which saves a launch.
struct write_copies {
    column_copies of;
    csr_view c;
    int64_t runs;

    SPROCKET_DEVICE void operator()(int64_t i) const { i < runs ? write_run(i) : write_offset(i - runs); }

    SPROCKET_DEVICE void write_run(int64_t run) const
    {
        int64_t to = of.starts.get(run);
        for (int32_t flagged = of.flags.get<int32_t>(run); flagged != 0; flagged &= flagged - 1) {
            const int64_t entry = first_flagged(run, flagged);
            const word128 value = load_value(of.a.values, entry);
            const int64_t column = of.a.indices.get(entry);
            const int64_t last = of.places.offsets.get(column + 1);
            for (int64_t place = of.places.offsets.get(column); place < last && to < c.entries.bound; ++place, ++to) {
                c.indices.set(to, of.places.indices.get(place));
                store_value(c.values, to, value);
            }
        }
    }

    SPROCKET_DEVICE void write_offset(int64_t row) const
    {
        const int64_t entry = of.a.offsets.get(row);
        const int64_t run = entry / entries_in_run;
        c.offsets.set(row, lesser(of.starts.get(run) + of.count(run, flags_before(entry, of.flags)), c.entries.bound));
    }
};

/// Each entry is written twice, but for those on the diagonal.
struct mirror_images {
    coo_view a;
    index_array starts; ///< of each run's copies
    index_array flags;  ///< of each run, for the entries on the diagonal
    int spared;         ///< of the two copies of such an entry

    mirror_images(const step& work, index_array starts)
        : a(coo_of(work.in)), starts(starts), flags(work.route.sources),
          spared(work.sees.diagonal == SPROCKET_DIAGONAL_DROP ? 2 : 1)
    {
    }

    SPROCKET_DEVICE int count(int entries, int32_t flagged) const
    {
        for (entries *= 2; flagged != 0; flagged &= flagged - 1) {
            entries -= spared;
        }
        return entries;
    }
};

struct count_mirrored_run {
    mirror_images of;

    SPROCKET_DEVICE void operator()(int64_t run) const
    {
        const int64_t end = of.a.entries.get();
        const auto is_loop = [&](int64_t i) { return of.a.row_indices.get(i) == of.a.column_indices.get(i); };
        const int32_t flagged = flags_of_run(run, end, is_loop);
        of.starts.set(run, of.count(count_before(end, run * entries_in_run, entries_in_run), flagged));
        of.flags.set<int32_t>(run, flagged);
    }
};

/// An entry and its image are neighbours, so both sides meet their duplicates in the same order.
struct write_mirrored_entry {
    mirror_images of;
    coo_view c;

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const word128 value = load_value(of.a.values, i);
        const int64_t row = of.a.row_indices.get(i);
        const int64_t column = of.a.column_indices.get(i);
        const int64_t first = of.starts.get(i / entries_in_run) +
                              of.count(static_cast<int>(i % entries_in_run), flags_before(i, of.flags));
        const int copies = row == column ? 2 - of.spared : 2;
        for (int side = 0; side < copies; ++side) {
            c.row_indices.set(first + side, side == 0 ? row : column);
            c.column_indices.set(first + side, side == 0 ? column : row);
            store_value(c.values, first + side, value);
        }
    }
};

struct note_greater {
    index_array first;
    index_array second;
    index_array result;

    SPROCKET_DEVICE void operator()(int64_t /*only*/) const { result.set(0, greater(first.get(0), second.get(0))); }
};

struct report_if_over {
    extent demand;
    sprocket_outcome* outcome;
    int32_t* flag;

    SPROCKET_DEVICE void operator()(int64_t /*only*/) const
    {
        const int64_t needed = demand.on_device.get(0);
        if (needed > demand.bound && outcome != nullptr) {
            *outcome = {needed, 1};
        } else if (needed > demand.bound && *flag == SPROCKET_NO_DEFECT) {
            *flag = context::unseen_overflow;
        }
    }
};

} // namespace sprocket::detail::pointwise
