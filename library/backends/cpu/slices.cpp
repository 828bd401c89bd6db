// CSR to and from Sliced-ELL. Entry k of row r of a slice lies at the slice's offset + k * height + r.
#include "backends/cpu/steps.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail::cpu {

namespace {

void turn_counts_into_offsets(team crew, const matrix_view& c)
{
    set_count(c.count, counts_to_offsets(crew, c.offsets.without_base(), c.segments(), c.offsets));
}

} // namespace

void count_slots(team crew, const step& work)
{
    const auto count = [a = csr_of(work.in), counts = work.out.offsets.without_base(),
                        height = work.out.slice_height](int64_t slice) {
        int64_t longest = 0;
        for (int64_t row = slice * height; row < a.rows && row - slice * height < height; ++row) {
            longest = greater(longest, a.offsets.get(row + 1) - a.offsets.get(row));
        }
        counts.set(slice, longest * height);
    };
    crew.for_each(work.out.segments(), count, work.out.slice_height);
    turn_counts_into_offsets(crew, work.out);
}

void pack_slices(team crew, const step& work)
{
    const csr_view a = csr_of(work.in);
    const csr_view c = csr_of(work.out);
    const int64_t height = work.out.slice_height;
    with_word_or_none(c.values.type, [&](auto zero) {
        for_each_piece(crew, row_starts::of(work.out), [=](int64_t slice, range piece) {
            const int64_t before = piece.first - c.offsets.get(slice);
            for (int64_t slot = piece.first, k = before / height, r = before % height; slot < piece.last; ++k, r = 0) {
                for (; r < height && slot < piece.last; ++r, ++slot) {
                    const int64_t row = slice * height + r;
                    const int64_t entry = a.offsets.get(lesser(row, a.rows)) + k;
                    const bool is_stored = entry < a.offsets.get(lesser(row + 1, a.rows));
                    c.indices.set(slot, is_stored ? a.indices.get(entry) : -1 - c.indices.base);
                    c.values.set(slot, is_stored ? a.values.get<decltype(zero)>(entry) : zero);
                }
            }
        });
    });
}

void count_slice_entries(team crew, const step& work)
{
    crew.for_each(work.in.rows, [a = csr_of(work.in), counts = work.out.offsets.without_base(),
                                 height = work.in.slice_height](int64_t row) {
        const range slots{a.offsets.get(row / height), a.offsets.get(row / height + 1)};
        const auto is_padding = [&](int64_t k) { return a.indices.get(slots.first + row % height + k * height) < 0; };
        counts.set(row, first_where({0, slots.size() / height}, is_padding));
    });
    turn_counts_into_offsets(crew, work.out);
}

void unpack_slices(team crew, const step& work)
{
    const csr_view a = csr_of(work.in);
    const csr_view c = csr_of(work.out);
    const int64_t height = work.in.slice_height;
    with_word_or_none(c.values.type, [&](auto word) {
        for_each_piece(crew, row_starts::of(work.out), [=](int64_t row, range piece) {
            const int64_t first_slot = a.offsets.get(row / height) + row % height;
            for (int64_t i = piece.first, start = c.offsets.get(row); i < piece.last; ++i) {
                const int64_t slot = first_slot + (i - start) * height;
                c.indices.set(i, a.indices.get(slot));
                c.values.set(i, a.values.get<decltype(word)>(slot));
            }
        });
    });
}

} // namespace sprocket::detail::cpu
