#include "backends/cpu/straight_route.hpp"

#include "backends/cpu/steps.hpp"
#include "model/dispatch.hpp"

#include <algorithm>

namespace sprocket::detail::cpu {

/// visit(piece, entries) for the entries of a part, which may lie in several pieces.
template <class Visit>
void straight_route::for_each_piece(int part, Visit visit) const
{
    range share = range{0, entries_}.share(part, parts_);
    for (const placed_matrix& piece : pieces_) {
        const int64_t size = piece.entries.entries;
        if (const range own{greater<int64_t>(share.first, 0), lesser(share.last, size)}; own.size() > 0) {
            visit(piece, own);
        }
        share = {share.first - size, share.last - size};
    }
}

template <class Index>
range straight_route::window_of(int part) const
{
    range window{width_, 0};
    for_each_piece(part, [&](const placed_matrix& piece, range among) {
        const index_array columns = piece.entries.column_indices;
        auto least = columns.get<Index>(among.first);
        Index greatest = least;
        for (int64_t i = among.first; i < among.last; ++i) {
            least = lesser(least, columns.get<Index>(i));
            greatest = greater(greatest, columns.get<Index>(i));
        }
        window = {lesser(window.first, piece.left + least), greater(window.last, piece.left + greatest + 1)};
    });
    const int64_t first = greater<int64_t>(window.first, 0);
    return {first, std::clamp(window.last, first, width_)};
}

straight_route::straight_route(team crew, const placed_matrices& pieces, int64_t width, bool wide)
    : crew_(crew), pieces_(pieces), width_(width), wide_(wide),
      entries_(pieces[0].entries.entries + pieces[1].entries.entries + pieces[2].entries.entries),
      parts_(crew.parts_for(entries_))
{
    crew.run(parts_, [this](int part) {
        const bool takes_all = parts_ == 1 && width_ <= entries_;
        windows_[part] = takes_all ? range{0, width_} : wide_ ? window_of<int64_t>(part) : window_of<int32_t>(part);
        starts_[part] = lesser(windows_[part].size(), INT64_MAX / team::most_parts);
    });
    counters_ = to_starts(starts_.data(), parts_);
}

/// Leaves in each counter how many entries of its column the earlier parts have.
template <class Index>
void straight_route::count(Index* room, index_array totals) const
{
    crew_.run(parts_, [this, room](int part) {
        const uint64_t size = windows_[part].size();
        Index* const own = room + starts_[part];
        std::fill_n(own, size, 0);
        for_each_piece(part, [=](const placed_matrix& piece, range among) {
            const index_array columns = piece.entries.column_indices;
            const int64_t shift = piece.left - windows_[part].first;
#pragma GCC unroll 4
            for (int64_t i = among.first; i < among.last; ++i) {
                if (const uint64_t column = columns.get<Index>(i) + shift; column < size) {
                    ++own[column];
                }
            }
        });
    });
    crew_.split({0, width_}, [=](range share) {
        fill_sequence(team(), totals.from(share.first), share.size(), 0, 0);
        for (int part = 0; part < parts_; ++part) {
            const range window = windows_[part];
            Index* const own = room + starts_[part];
            for (int64_t c = greater(share.first, window.first); c < lesser(share.last, window.last); ++c) {
                const auto before = totals.get<Index>(c);
                totals.set<Index>(c, before + std::exchange(own[c - window.first], before));
            }
        }
    });
}

void straight_route::write_offsets(void* room, index_array offsets) const
{
    with_index(wide_, [&](auto index) { count(static_cast<decltype(index)*>(room), offsets.without_base()); });
    counts_to_offsets(crew_, offsets.without_base(), width_, offsets);
}

template <class Index, class Word>
void straight_route::move(int part, Index* own, csr_view t) const
{
    // The next rows of `t` are written soon, but in too many streams for the processor to see that.
    constexpr int ahead = 48;
    if constexpr (sizeof(Index) == 4) {
        t.indices.wide = false; // as it is already, but now the compiler knows
    }
    const range window = windows_[part];
    for (int64_t c = window.first; c < window.last; ++c) {
        own[c - window.first] += t.offsets.get<Index>(c);
    }
    for_each_piece(part, [=](const placed_matrix& piece, range among) {
        const auto move_entry = [=, columns = piece.entries.column_indices, values = values_of(piece.entries),
                                 top = piece.top, shift = piece.left - window.first](int64_t row, int64_t i) {
            if (const uint64_t column = columns.get<Index>(i) + shift; column < static_cast<uint64_t>(window.size())) {
                const Index place = own[column]++;
                __builtin_prefetch(t.indices.from(int64_t{place} + ahead).data, 1);
                if constexpr (has_values<Word>) {
                    __builtin_prefetch(static_cast<Word*>(t.values.data) + place + ahead, 1);
                }
                t.indices.set<Index>(place, static_cast<Index>(top + row));
                t.values.set(place, values.get<Word>(i));
            }
        };
        if (const index_array rows = piece.entries.row_indices) {
            for (int64_t i = among.first; i < among.last; ++i) {
                move_entry(rows.get<Index>(i), i);
            }
            return;
        }
        row_starts::of(piece.entries).for_each_piece(among, [=](int64_t row, range entries) {
            for (int64_t i = entries.first; i < entries.last; ++i) {
                move_entry(row, i);
            }
        });
    });
}

void straight_route::move_entries(void* room, const csr_view& t) const
{
    with_index(wide_, [&](auto index) {
        with_word_or_none(t.values.type, [&](auto word) {
            using Index = decltype(index);
            crew_.run(parts_, [this, room, t](int part) {
                move<Index, decltype(word)>(part, static_cast<Index*>(room) + starts_[part], t);
            });
        });
    });
}

} // namespace sprocket::detail::cpu
