// CSR to CSC. Where neighbouring rows have their entries in the same few columns, as in a mesh, each entry goes
// straight to its place. Elsewhere each such write would miss the cache, and the radix sort is faster.
#include "backends/cpu/locality.hpp"
#include "backends/cpu/radix_sort.hpp"
#include "backends/cpu/steps.hpp"
#include "model/dispatch.hpp"

#include <algorithm>

namespace sprocket::detail::cpu {

namespace {

struct transpose_layout {
    bool wide;
    index_array columns; ///< of the sorted entries, or else the counters of the straight route
    radix_sort sort;

    transpose_layout(workspace& memory, const step& work)
        : wide(work.in.column_indices.wide || work.out.column_indices.wide || work.out.offsets.wide),
          columns(memory.take_indices(work.in.entries, wide)), sort(memory, work.in.entries, wide, true, work.out.type)
    {
    }
};

/// Each part of the entries has a counter for each column between its first and its last.
template <class Index>
class straight_route {
public:
    straight_route(team crew, const csr_view& a, int64_t entries, index_array counters)
        : crew_(crew), a_(a), entries_{0, entries}, parts_(crew.parts_for(entries)),
          counters_(static_cast<Index*>(counters.data))
    {
        crew.run(parts_, [this, columns = a.indices](int part) {
            const range share = entries_.share(part, parts_);
            auto least = columns.get<Index>(share.first);
            Index greatest = least;
            for (int64_t i = share.first; i < share.last; ++i) {
                least = lesser(least, columns.get<Index>(i));
                greatest = greater(greatest, columns.get<Index>(i));
            }
            windows_[part] = {least, int64_t{greatest} + 1};
            starts_[part] = lesser(windows_[part].size(), entries_.last + 1);
        });
        has_room_ = to_starts(starts_.data(), parts_) <= entries;
    }

    bool has_room() const { return has_room_; }

    /// Leaves in each counter how many entries of its column the earlier parts have.
    void write_offsets(index_array offsets) const
    {
        crew_.run(parts_, [this, columns = a_.indices](int part) {
            const range share = entries_.share(part, parts_);
            const int64_t least = windows_[part].first;
            Index* const own = counters_ + starts_[part];
            std::fill_n(own, windows_[part].size(), 0);
            for (int64_t i = share.first; i < share.last; ++i) {
                ++own[columns.get<Index>(i) - least];
            }
        });
        const index_array totals = offsets.without_base();
        crew_.split({0, a_.columns}, [=](range share) {
            fill_sequence(team(), totals.from(share.first), share.size(), 0, 0);
            for (int part = 0; part < parts_; ++part) {
                const range window = windows_[part];
                Index* const own = counters_ + starts_[part];
                for (int64_t c = greater(share.first, window.first); c < lesser(share.last, window.last); ++c) {
                    const auto before = totals.get<Index>(c);
                    totals.set<Index>(c, before + std::exchange(own[c - window.first], before));
                }
            }
        });
        counts_to_offsets(crew_, totals, a_.columns, offsets);
    }

    template <class Word>
    void move_entries(const csr_view& t) const
    {
        crew_.run(parts_, [this, a = a_, t](int part) {
            const range window = windows_[part];
            Index* const own = counters_ + starts_[part];
            for (int64_t c = window.first; c < window.last; ++c) {
                own[c - window.first] += t.offsets.get<Index>(c);
            }
            const row_starts rows{a.offsets, a.rows, entries_.last};
            rows.for_each_piece(entries_.share(part, parts_), [&](int64_t row, range piece) {
                for (int64_t i = piece.first; i < piece.last; ++i) {
                    const Index place = own[a.indices.get<Index>(i) - window.first]++;
                    t.indices.set<Index>(place, static_cast<Index>(row));
                    t.values.set(place, a.values.get<Word>(i));
                }
            });
        });
    }

private:
    team crew_;
    csr_view a_;
    range entries_;
    int parts_;
    Index* counters_;
    team::for_each_part<range> windows_{};
    team::for_each_part<int64_t> starts_{}; ///< of each part's counters
    bool has_room_;
};

} // namespace

std::size_t transpose_bytes(const step& work)
{
    return bytes_for<transpose_layout>(work);
}

void transpose(team crew, const step& work)
{
    const csr_view a = csr_of(work.in);
    const csr_view t = csr_of(work.out);
    const int64_t entries = lesser(a.entries.get(), t.entries.bound);
    workspace memory(work.scratch);
    const transpose_layout room(memory, work);
    bool is_done = false;
    if (entries > 0 && stays_in_cache(a.indices, entries)) {
        with_index(room.wide, [&](auto index) {
            const straight_route<decltype(index)> route(crew, a, entries, room.columns);
            is_done = route.has_room();
            if (is_done) {
                route.write_offsets(t.offsets);
                with_word_or_none(t.values.type, [&](auto word) { route.template move_entries<decltype(word)>(t); });
            }
        });
    }
    if (!is_done) {
        offsets_to_rows(crew, {a.offsets, a.rows, entries}, t.indices);
        room.sort(crew, {a.indices, t.indices, a.values}, {room.columns, t.indices, t.values}, {0, entries}, a.columns);
        rows_to_offsets(crew, room.columns, entries, a.columns, t.offsets);
    }
}

} // namespace sprocket::detail::cpu
