// CSR or COO to dense. The gaps of the dense matrix are not touched.
#include "backends/cpu/any_order.hpp"
#include "backends/cpu/locality.hpp"
#include "backends/cpu/steps.hpp"
#include "model/dispatch.hpp"

#include <cstring>

namespace sprocket::detail::cpu {

namespace {

/// visit(row, columns), after clearing those columns of a row-major matrix. Pieces fit in the cache.
template <class Visit>
void clear_rows(team crew, const dense_view& d, const Visit& visit)
{
    constexpr int64_t piece_size = 1 << 13;
    const int bytes = d.values.element_bytes();
    for_each_piece(crew, {{}, d.rows, d.elements(), d.columns}, [=](int64_t row, range piece) {
        const range all{piece.first - row * d.columns, piece.last - row * d.columns};
        for (int64_t first = all.first; first < all.last; first += piece_size) {
            const range columns{first, lesser(first + piece_size, all.last)};
            std::memset(static_cast<char*>(d.values.data) + d.position(row, first) * bytes, 0, columns.size() * bytes);
            visit(row, columns);
        }
    });
}

/// Asks for later entries early, so that they arrive while the next piece is cleared.
template <class Index, class Word>
void place_in_row(const csr_view& a, range entries, Word* row)
{
    constexpr int step = 16;
    constexpr int ahead = 1024;
    const auto place = [&](int64_t i) { row[a.indices.get<Index>(i)] = a.values.get<Word>(i); };
    int64_t i = entries.first;
    for (; i + step <= entries.last; i += step) {
        prefetch<cache_level::second>(a.indices.data, i + ahead, sizeof(Index));
        prefetch<cache_level::second>(a.values.data, i + ahead, sizeof(Word));
#pragma GCC unroll 16
        for (int k = 0; k < step; ++k) {
            place(i + k);
        }
    }
    for (; i < entries.last; ++i) {
        place(i);
    }
}

template <class Word>
void pack(team crew, const matrix_view& source, const dense_view& d)
{
    const csr_view a = csr_of(source);
    const auto place = [=](int64_t row, int64_t i) {
        d.values.set(d.position(row, a.indices.get(i)), a.values.get<Word>(i));
    };
    const bool is_canonical = source.known == form::canonical;
    if (source.entries != 0 && is_canonical && a.offsets && d.column_stride == 1) {
        return clear_rows(crew, d, [=](int64_t row, range columns) {
            range entries{a.offsets.get(row), a.offsets.get(row + 1)};
            if (columns.first != 0) {
                entries.first = first_where(entries, [&](int64_t i) { return a.indices.get(i) >= columns.first; });
            }
            if (columns.last != d.columns) {
                entries.last = first_where(entries, [&](int64_t i) { return a.indices.get(i) >= columns.last; });
            }
            Word* const to = static_cast<Word*>(d.values.data) + d.position(row, 0);
            with_index(a.indices.wide, [&](auto index) { place_in_row<decltype(index)>(a, entries, to); });
        });
    }
    clear_rows(crew, d.column_stride == 1 ? d : d.transposed(), [](int64_t /*row*/, range /*columns*/) {});
    if (source.entries == 0) {
        return;
    }
    if (!a.offsets) {
        crew.for_each(count_of(source), [=, rows = source.row_indices](int64_t i) { place(rows.get(i), i); });
    } else if (is_canonical) {
        for_each_piece(crew, row_starts::of(source), [=](int64_t row, range piece) {
            for (int64_t i = piece.first; i < piece.last; ++i) {
                place(row, i);
            }
        });
    } else {
        crew.for_each(a.rows, [=](int64_t row) {
            for_each_sum<Word>(a, row, [&](int64_t column, Word sum) { d.values.set(d.position(row, column), sum); });
        });
    }
}

} // namespace

void pack_dense(team crew, const step& work)
{
    with_word(work.out.type, [&](auto word) { pack<decltype(word)>(crew, work.in, dense_of(work.out)); });
}

} // namespace sprocket::detail::cpu
