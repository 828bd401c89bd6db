// The masked product: a dot product for each entry of the mask, and then a compaction of those that have a result.
#include "backends/cpu/mask.hpp"
#include "backends/cpu/steps.hpp"
#include "model/dispatch.hpp"
#include "model/semiring.hpp"

namespace sprocket::detail::cpu {

namespace {

struct masked_layout {
    bit_mask found; ///< first, where a compaction looks for it
    value_array results;

    masked_layout(workspace& memory, const masked_job& job)
        : found(memory, job.mask.entries.bound), results(memory.take_values(job.mask.entries.bound, job.c.values.type))
    {
    }
};

/// One row of an operand. The entries of a dense one are its columns.
struct row_vector {
    const masked_operand* of;
    int64_t row;
    range entries;

    row_vector(const masked_operand& a, int64_t row)
        : of(&a), row(row), entries(a.is_sparse ? range{a.sparse.offsets.get(row), a.sparse.offsets.get(row + 1)}
                                                : range{0, a.dense.columns})
    {
    }

    template <class Number>
    Number value(int64_t i) const
    {
        return of->is_sparse ? of->sparse.values.get<Number>(i)
                             : of->dense.values.get<Number>(of->dense.position(row, i));
    }
};

/// Returns whether the vectors share an index. The shorter one leads, and every semiring commutes.
template <class Number>
bool add_terms(sprocket_semiring semiring, row_vector lead, row_vector other, accumulator<Number>& sum)
{
    if (other.of->is_sparse && (!lead.of->is_sparse || other.entries.size() < lead.entries.size())) {
        std::swap(lead, other);
    }
    bool has_terms = false;
    for (int64_t i = lead.entries.first; i < lead.entries.last && other.entries.size() > 0; ++i) {
        const int64_t index = lead.of->is_sparse ? lead.of->sparse.indices.get(i) : i;
        if (!other.of->is_sparse || advance_to(other.entries, other.of->sparse.indices, index)) {
            sum.add(term_of<Number>(
                semiring, [&] { return lead.value<Number>(i); },
                [&] { return other.value<Number>(other.of->is_sparse ? other.entries.first : index); }));
            has_terms = true;
        }
    }
    return has_terms;
}

bool is_wanted(value_array mask, int64_t entry)
{
    bool wanted = true;
    if (mask.type != SPROCKET_PATTERN) {
        with_word(mask.type, [&](auto word) {
            wanted = keep_test<decltype(word)>({}, mask.type)(mask.get<decltype(word)>(entry));
        });
    }
    return wanted;
}

} // namespace

std::size_t masked_product_bytes(const masked_job& job)
{
    return bytes_for<masked_layout>(job);
}

void masked_product(team crew, const masked_job& job, index_array total, void* buffer)
{
    if (job.mask.entries.bound == 0 || job.a.is_empty() || job.b.is_empty()) {
        fill_sequence(crew, job.c.offsets, job.c.rows + 1, 0, 0);
        return set_count(total, 0);
    }
    workspace memory(buffer);
    const masked_layout room(memory, job);
    const matrix_view mask = view_of(job.mask);
    const row_starts rows = row_starts::of(mask);
    room.found.clear(crew, rows.entries);
    with_ordered_number(job.c.values.type, [&](auto number) {
        const auto compute = [&](int64_t row, range piece) {
            room.found.mark(piece, [&](int64_t entry) {
                accumulator<decltype(number)> sum(monoid_of(job.semiring));
                const bool has_result =
                    is_wanted(job.mask.values, entry) &&
                    add_terms(job.semiring, {job.a, row}, {job.b, job.mask.indices.get(entry)}, sum);
                room.results.set(entry, sum.value());
                return has_result;
            });
        };
        // Dot products differ widely in length, so each thread gets several shares.
        constexpr int64_t usual_terms = 16;
        const int parts = crew.parts_for(rows.entries * usual_terms, 16);
        crew.run(parts, [&](int part) { rows.for_each_piece(range{0, rows.entries}.share(part, parts), compute); });
    });
    set_count(total, room.found.rank_all(crew, rows.entries));
    compact(crew, {operation::compact, mask.with_values(room.results.data, room.results.type), view_of(job.c), buffer});
}

} // namespace sprocket::detail::cpu
