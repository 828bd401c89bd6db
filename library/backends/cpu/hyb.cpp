// Between CSR and HYB.
#include "backends/cpu/steps.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail::cpu {

namespace {

constexpr int64_t unused_slot = -1;

int64_t length_of(index_array offsets, int64_t row)
{
    return offsets.get(row + 1) - offsets.get(row);
}

} // namespace

int64_t longest_row(team crew, const csr_view& a)
{
    const auto longest_of = [offsets = a.offsets](range rows) {
        int64_t longest = 0;
        for (int64_t row = rows.first; row < rows.last; ++row) {
            longest = greater(longest, length_of(offsets, row));
        }
        return longest;
    };
    return crew.reduce({0, a.rows}, longest_of, greater<int64_t>);
}

void count_beyond_width(team crew, const csr_view& a, int64_t width, index_array rest_offsets)
{
    const index_array counts = rest_offsets.without_base();
    crew.for_each(a.rows,
                  [=](int64_t row) { counts.set(row, greater<int64_t>(length_of(a.offsets, row) - width, 0)); });
    counts_to_offsets(crew, counts, a.rows, rest_offsets);
}

void to_hyb(team crew, const csr_view& a, index_array rest_offsets, const hyb_view& h)
{
    const row_starts rest{rest_offsets, a.rows, h.rest.entries.bound};
    offsets_to_rows(crew, rest, h.rest.row_indices);
    with_typed_word(a.values.type, [&](auto zero) {
        using Word = decltype(zero);
        for_each_piece(crew, {{}, h.width, h.width * a.rows, a.rows}, [=](int64_t k, range slots) {
            for (int64_t slot = slots.first; slot < slots.last; ++slot) {
                const int64_t row = slot - k * a.rows;
                const int64_t entry = a.offsets.get(row) + k;
                const bool is_stored = entry < a.offsets.get(row + 1);
                h.ell_indices.set(slot, is_stored ? a.indices.get(entry) : unused_slot - h.ell_indices.base);
                h.ell_values.set(slot, is_stored ? a.values.get<Word>(entry) : zero);
            }
        });
        for_each_piece(crew, rest, [=](int64_t row, range piece) {
            for (int64_t i = piece.first, shift = a.offsets.get(row) + h.width - rest[row]; i < piece.last; ++i) {
                h.rest.column_indices.set(i, a.indices.get(i + shift));
                h.rest.values.set(i, a.values.get<Word>(i + shift));
            }
        });
    });
}

void from_hyb(team crew, const hyb_view& h, index_array rest_offsets, const csr_view& c)
{
    rows_to_offsets(crew, h.rest.row_indices, h.rest.entries.bound, c.rows, rest_offsets);
    const index_array counts = c.offsets.without_base();
    crew.for_each(c.rows, [=](int64_t row) {
        const auto is_unused = [&](int64_t k) {
            return h.ell_indices.without_base().get(k * c.rows + row) == unused_slot;
        };
        counts.set(row, first_where({0, h.width}, is_unused) + length_of(rest_offsets, row));
    });
    const int64_t entries = counts_to_offsets(crew, counts, c.rows, c.offsets);
    with_typed_word(c.values.type, [&](auto word) {
        for_each_piece(crew, {c.offsets, c.rows, entries}, [=](int64_t row, range piece) {
            for (int64_t i = piece.first; i < piece.last; ++i) {
                const int64_t in_rest = rest_offsets.get(row + 1) - (c.offsets.get(row + 1) - i);
                const bool in_slot = in_rest < rest_offsets.get(row);
                const int64_t from = in_slot ? (i - c.offsets.get(row)) * c.rows + row : in_rest;
                c.indices.set(i, (in_slot ? h.ell_indices : h.rest.column_indices).get(from));
                c.values.set(i, (in_slot ? h.ell_values : h.rest.values).get<decltype(word)>(from));
            }
        });
    });
}

} // namespace sprocket::detail::cpu
