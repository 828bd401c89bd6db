// Selecting and mirroring. Each row, run or entry counts what it will write, and after a scan it knows where.
#pragma once

#include "backends/context.hpp"
#include "backends/pointwise/cells.hpp"
#include "backends/pointwise/runs.hpp"

namespace sprocket::detail::pointwise {

/// An element that may hold anything. A negative one comes out too large for every range.
SPROCKET_DEVICE uint64_t untrusted(index_array array, int64_t i)
{
    return static_cast<uint64_t>(array.without_base().get(i)) - array.base;
}

/// The caller's list of rows or columns. Without one, all are chosen in order.
template <class Machine>
struct choices {
    index_array list;
    int64_t among;
    int32_t* defect;

    /// `among` for an index that is out of range.
    SPROCKET_DEVICE int64_t operator[](int64_t i) const
    {
        const uint64_t index = list ? untrusted(list, i) : i;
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
    csr_view a;
    index_array counts;
    int32_t* doubt; ///< null if the offsets are trusted

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const int64_t row = chosen[i];
        const uint64_t start = row < a.rows ? untrusted(a.offsets, row) : 0;
        const uint64_t stop = row < a.rows ? untrusted(a.offsets, row + 1) : 0;
        const auto end = static_cast<uint64_t>(a.entries.bound);
        const auto has_right_ends = [&] { return untrusted(a.offsets, 0) == 0 && untrusted(a.offsets, a.rows) == end; };
        const bool is_bad = doubt != nullptr && (start > stop || stop > end || (i == 0 && !has_right_ends()));
        if (is_bad) {
            Machine::raise(doubt, 1);
        }
        counts.set(i, is_bad ? 0 : static_cast<int64_t>(stop - start));
    }
};

/// Where each selected row starts in the source. It is safe to ask for a row whose index is bad.
struct selected_starts {
    index_array list;
    index_array offsets;
    int64_t rows;

    SPROCKET_DEVICE uint64_t operator()(int64_t i) const
    {
        return untrusted(offsets, static_cast<int64_t>(lesser<uint64_t>(untrusted(list, i), rows)));
    }
};

struct is_entry_sound {
    index_array indices;
    uint64_t columns;

    SPROCKET_DEVICE bool operator()(int64_t entry, bool starts_row) const
    {
        const uint64_t column = untrusted(indices, entry);
        const uint64_t before = untrusted(indices, starts_row ? entry : entry - 1);
        return (column < columns) & (starts_row | (before < column));
    }
};

template <class Word>
struct copy_entry {
    struct loaded {
        int64_t column;
        Word value;
    };

    csr_view a;
    csr_view c;

    SPROCKET_DEVICE loaded load(int64_t from) const { return {a.indices.get(from), a.values.get<Word>(from)}; }

    SPROCKET_DEVICE void store(int64_t to, loaded own) const
    {
        c.indices.set(to, own.column);
        c.values.set(to, own.value);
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
SPROCKET_DEVICE int32_t flags_before(uint64_t entry, const uint8_t* flags)
{
    return flags[entry / entries_in_run] & ((1 << entry % entries_in_run) - 1);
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
    run_flags flags;    ///< for the columns that have places, and their entries

    column_copies(const step& work, index_array starts)
        : a(csr_of(work.in)), places(csr_of(work.other)), starts(starts), flags(work.scratch, a.columns)
    {
    }

    struct span {
        int64_t first;
        int64_t last;
    };

    SPROCKET_DEVICE span places_of(int64_t entry) const
    {
        const int64_t column = a.indices.get(entry);
        const int64_t first = places.offsets.get(column);
        return {first, places.indices ? places.offsets.get(column + 1) : first + 1};
    }

    SPROCKET_DEVICE int64_t count(int64_t run, int32_t flagged) const
    {
        if (!places.indices) {
            return __builtin_popcount(flagged);
        }
        int64_t copies = 0;
        for (; flagged != 0; flagged &= flagged - 1) {
            const auto own = places_of(first_flagged(run, flagged));
            copies += own.last - own.first;
        }
        return copies;
    }
};

/// Most entries need to know no more than their column's flag, and those fit a cache that offsets do not.
struct flag_columns {
    column_copies of;

    SPROCKET_DEVICE void operator()(int64_t run) const
    {
        const auto has_places = [&](int64_t i) { return of.places.offsets.get(i + 1) != of.places.offsets.get(i); };
        of.flags.of_columns[run] = static_cast<uint8_t>(flags_of_run(run, of.a.columns, has_places));
    }
};

struct count_run {
    column_copies of;

    SPROCKET_DEVICE void operator()(int64_t run) const
    {
        const auto is_listed = [&](int64_t entry) {
            const uint64_t column = of.a.indices.get(entry);
            return (of.flags.of_columns[column / entries_in_run] >> column % entries_in_run & 1) != 0;
        };
        const int32_t flagged = flags_of_run(run, of.a.entries.get(), is_listed);
        of.starts.set(run, of.count(run, flagged));
        of.flags.of_entries[run] = static_cast<uint8_t>(flagged);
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
        for (int32_t flagged = of.flags.of_entries[run]; flagged != 0; flagged &= flagged - 1) {
            const int64_t entry = first_flagged(run, flagged);
            const word128 value = load_value(of.a.values, entry);
            const auto own = of.places_of(entry);
            for (int64_t place = own.first; place < own.last && to < c.entries.bound; ++place, ++to) {
                c.indices.set(to, of.places.indices ? of.places.indices.get(place) : place);
                store_value(c.values, to, value);
            }
        }
    }

    SPROCKET_DEVICE void write_offset(int64_t row) const
    {
        const int64_t entry = of.a.offsets.get(row);
        const int64_t run = entry / entries_in_run;
        const int64_t before = of.count(run, flags_before(entry, of.flags.of_entries));
        c.offsets.set(row, lesser(of.starts.get(run) + before, c.entries.bound));
    }
};

/// Each entry is written twice, but for those on the diagonal.
struct mirror_images {
    coo_view a;
    index_array starts; ///< of each run's copies
    uint8_t* loops;     ///< flags for the entries on the diagonal
    int spared;         ///< of the two copies of such an entry

    mirror_images(const step& work, index_array starts)
        : a(coo_of(work.in)), starts(starts), loops(run_flags(work.scratch, 0).of_entries),
          spared(work.sees.diagonal == SPROCKET_DIAGONAL_DROP ? 2 : 1)
    {
    }

    SPROCKET_DEVICE int count(int entries, int32_t flagged) const
    {
        return 2 * entries - spared * __builtin_popcount(flagged);
    }
};

template <class Machine>
struct count_mirrored_run {
    mirror_images of;
    int32_t* doubt; ///< null if the indices are trusted

    SPROCKET_DEVICE void operator()(int64_t run) const
    {
        const int64_t end = of.a.entries.get();
        uint64_t greatest = 0;
        const int32_t flagged = flags_of_run(run, end, [&](int64_t i) {
            const uint64_t row = untrusted(of.a.row_indices, i);
            const uint64_t column = untrusted(of.a.column_indices, i);
            greatest = greater(greatest, greater(row, column));
            return row == column;
        });
        if (doubt != nullptr && greatest >= static_cast<uint64_t>(of.a.rows)) {
            Machine::raise(doubt, 1);
        }
        of.starts.set(run, of.count(count_before(end, run * entries_in_run, entries_in_run), flagged));
        of.loops[run] = static_cast<uint8_t>(flagged);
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
                              of.count(static_cast<int>(i % entries_in_run), flags_before(i, of.loops));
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
