// Walking a matrix by rows, with the work split by entries.
#pragma once

#include "backends/cpu/team.hpp"
#include "model/matrix.hpp"

#include <atomic>

namespace sprocket::detail::cpu {

/// The first i of a range at which `holds`, which then holds for all later ones; or the range's end.
template <class Test>
int64_t first_where(range among, Test holds)
{
    while (among.first < among.last) {
        const int64_t middle = among.first + among.size() / 2;
        among = holds(middle) ? range{among.first, middle} : range{middle + 1, among.last};
    }
    return among.first;
}

/// Drops from a range of ascending indices those below `index`, and returns whether the next one is that. The steps
/// double, so the cost is the logarithm of the distance.
inline bool advance_to(range& among, index_array indices, int64_t index)
{
    const auto is_reached = [&](int64_t i) { return indices.get(i) >= index; };
    int64_t reach = 1;
    for (; reach <= among.size() && !is_reached(among.first + reach - 1); reach *= 2) {
        among.first += reach;
    }
    among.first = first_where({among.first, lesser(among.first + reach - 1, among.last)}, is_reached);
    return among.size() > 0 && indices.get(among.first) == index;
}

/// How many entries a source has by now, whoever counted them.
inline int64_t count_of(const matrix_view& a)
{
    const int64_t entries = extent_of(a).get();
    return entries == extent::unbounded && a.offsets ? a.offsets.get(a.segments()) : entries;
}

/// Where rows start. Without offsets they are all `length` long. None goes past `entries`.
struct row_starts {
    index_array offsets;
    int64_t rows;
    int64_t entries;
    int64_t length = 0;

    static row_starts of(const matrix_view& a) { return {a.offsets, a.segments(), count_of(a), a.columns}; }

    int64_t operator[](int64_t row) const { return lesser(offsets ? offsets.get(row) : row * length, entries); }
    range entries_of(int64_t row) const { return {(*this)[row], (*this)[row + 1]}; }

    /// visit(row, piece) for each row's piece of some entries. Pieces can be empty.
    template <class Visit>
    void for_each_piece(range among, Visit visit) const
    {
        int64_t row = first_where({0, rows}, [&](int64_t r) { return (*this)[r + 1] > among.first; });
        for (int64_t first = among.first; first < among.last && row < rows; ++row) {
            const int64_t last = greater(first, lesser((*this)[row + 1], among.last));
            visit(row, range{first, last});
            first = last;
        }
    }
};

/// visit(row, piece) for all entries. Threads share a long row.
template <class Visit>
void for_each_piece(team crew, row_starts a, const Visit& visit, int64_t weight = 1)
{
    crew.split({0, a.entries}, [=](range share) { a.for_each_piece(share, visit); }, weight);
}

/// visit(team, number, entries) for segments that have to be seen whole. Each gets one thread, but for those that would
/// hold up the others, which get the whole team afterwards.
///
/// walk(share, emit) calls emit(number, entries) for the segments that belong to a share of {0, work}.
template <class Walk, class Visit>
void for_each_segment(team crew, int64_t work, const Walk& walk, const Visit& visit)
{
    struct segment {
        int64_t number;
        range entries;
    };
    const int parts = crew.parts_for(work, 4);
    const int64_t longest = work / parts;
    team::for_each_part<segment> put_off;
    std::atomic<int> put_off_count = 0;
    crew.run(parts, [=, &put_off, &put_off_count](int part) {
        walk(range{0, work}.share(part, parts), [&](int64_t number, range entries) {
            // Segments overlap only if offsets are damaged, and only then can the list run out.
            if (const int place = entries.size() > longest ? put_off_count++ : parts; place < parts) {
                put_off[place] = {number, entries};
            } else {
                visit(team(), number, entries);
            }
        });
    });
    for (int i = 0; i < lesser(put_off_count.load(), parts); ++i) {
        visit(crew, put_off[i].number, put_off[i].entries);
    }
}

/// The same for rows that start at start(row), empty ones too. A row counts as much as an entry.
template <class Start, class Visit>
void for_each_row_by(team crew, int64_t rows, const Start& start, const Visit& visit)
{
    const auto walk = [=](range share, auto emit) {
        const auto row_at = [&](int64_t place) {
            return first_where({0, rows}, [&](int64_t row) { return start(row) + row >= place; });
        };
        for (int64_t row = row_at(share.first), end = row_at(share.last); row < end; ++row) {
            emit(row, {start(row), start(row + 1)});
        }
    };
    for_each_segment(crew, rows == 0 ? 0 : start(rows) + rows, walk, visit);
}

template <class Visit>
void for_each_row(team crew, row_starts a, const Visit& visit)
{
    for_each_row_by(crew, a.rows, [=](int64_t row) { return a[row]; }, visit);
}

} // namespace sprocket::detail::cpu
