// Grouping entries by column in one pass: count them, then move each straight to its place. It pays where neighbouring
// entries have the same few columns, as in a mesh. Elsewhere each write would miss the cache.
#pragma once

#include "backends/collecting.hpp"
#include "backends/cpu/team.hpp"

namespace sprocket::detail::cpu {

/// Each thread takes a part of the entries, and has a counter for each column between its first and its last.
class straight_route {
public:
    /// Entries outside the frame's `width` are passed over. The pieces' indices are `wide` if any array is.
    straight_route(team crew, const placed_matrices& pieces, int64_t width, bool wide);

    int64_t counters() const { return counters_; }
    /// Writes the offsets of the frame's transpose. `room` has `counters()` indices, as wide as the pieces'.
    void write_offsets(void* room, index_array offsets) const;
    /// Writes the rest of it, with the room and the offsets that write_offsets() left.
    void move_entries(void* room, const csr_view& t) const;

private:
    template <class Visit>
    void for_each_piece(int part, Visit visit) const;
    template <class Index>
    range window_of(int part) const;
    template <class Index>
    void count(Index* room, index_array totals) const;
    template <class Index, class Word>
    void move(int part, Index* own, csr_view t) const;

    team crew_;
    placed_matrices pieces_;
    int64_t width_;
    bool wide_;
    int64_t entries_;
    int parts_;
    team::for_each_part<range> windows_{};
    team::for_each_part<int64_t> starts_{}; ///< of each part's counters
    int64_t counters_ = 0;
};

} // namespace sprocket::detail::cpu
