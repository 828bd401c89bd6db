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

/// A matrix whose entries are each copied into the columns that one row of `places` lists.
struct column_copies {
    csr_view a;
    index_array place_offsets;
    index_array places;
    index_array starts; ///< of each run's copies

    explicit column_copies(const step& work, index_array starts)
        : a(csr_of(work.in)), place_offsets(work.other.offsets), places(work.other.column_indices), starts(starts)
    {
    }

    /// Of the entries of a run that lie before `end`.
    SPROCKET_DEVICE int64_t count(int64_t run, int64_t end) const
    {
        int64_t copies = 0;
        SPROCKET_UNROLL
        for (int k = 0; k < entries_in_run; ++k) {
            if (const int64_t entry = run * entries_in_run + k; entry < end) {
                const int64_t column = a.indices.get(entry);
                copies += place_offsets.get(column + 1) - place_offsets.get(column);
            }
        }
        return copies;
    }
};

struct count_run {
    column_copies of;

    SPROCKET_DEVICE void operator()(int64_t run) const { of.starts.set(run, of.count(run, of.a.entries.get())); }
};

struct write_run {
    column_copies of;
    csr_view c;

    SPROCKET_DEVICE void operator()(int64_t run) const
    {
        const int64_t end = lesser(of.starts.get(run + 1), c.entries.bound);
        for (int64_t to = of.starts.get(run), entry = run * entries_in_run; to < end; ++entry) {
            const int64_t column = of.a.indices.get(entry);
            const int64_t last = of.place_offsets.get(column + 1);
            for (int64_t place = of.place_offsets.get(column); place < last && to < end; ++place, ++to) {
                c.indices.set(to, of.places.get(place));
                store_value(c.values, to, load_value(of.a.values, entry));
            }
        }
    }
};

struct write_run_offset {
    column_copies of;
    index_array offsets;
    int64_t capacity;

    SPROCKET_DEVICE void operator()(int64_t row) const
    {
        const int64_t entry = of.a.offsets.get(row);
        const int64_t run = entry / entries_in_run;
        offsets.set(row, lesser(of.starts.get(run) + of.count(run, entry), capacity));
    }
};

struct count_mirrored_entry {
    coo_view a;
    index_array counts;
    int on_diagonal;

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        counts.set(i, i >= a.entries.get() ? 0 : a.row_indices.get(i) == a.column_indices.get(i) ? on_diagonal : 2);
    }
};

/// An entry and its image are neighbours, so both sides meet their duplicates in the same order.
struct write_mirrored_entry {
    coo_view a;
    index_array starts;
    coo_view c;

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const int64_t first = starts.get(i);
        const int64_t end = starts.get(i + 1);
        const int64_t row = a.row_indices.get(i);
        const int64_t column = a.column_indices.get(i);
        const word128 value = load_value(a.values, i);
        for (int64_t to = first; to < end; ++to) {
            c.row_indices.set(to, to == first ? row : column);
            c.column_indices.set(to, to == first ? column : row);
            store_value(c.values, to, value);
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
