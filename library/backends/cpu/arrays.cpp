// Whole arrays of indices, and the three ways to say where rows are: offsets, counts, and a row for each entry.
#include "backends/cpu/steps.hpp"
#include "model/dispatch.hpp"

#include <cstring>

namespace sprocket::detail::cpu {

void fill_sequence(team crew, index_array out, int64_t count, int64_t first, int64_t increment)
{
    crew.for_each(out ? count : 0, [=](int64_t i) { out.set(i, first + i * increment); });
}

void copy_bytes(team crew, const void* from, void* to, int64_t bytes)
{
    constexpr int64_t line = 64;
    const auto copy = [=](range lines) {
        const int64_t first = lines.first * line;
        const int64_t size = lesser(lines.last * line, bytes) - first;
        if (size > 0) {
            std::memcpy(static_cast<char*>(to) + first, static_cast<const char*>(from) + first, size);
        }
    };
    crew.split({0, divide_up(bytes, line)}, copy, line / sizeof(int64_t));
}

void copy_indices(team crew, index_array from, index_array to, int64_t count, int64_t most)
{
    if (from.wide == to.wide && from.base == to.base && most == INT64_MAX) {
        copy_bytes(crew, from.data, to.data, count * to.element_bytes());
    } else {
        crew.for_each(count, [=](int64_t i) { to.set(i, lesser(from.get(i), most)); });
    }
}

int64_t counts_to_offsets(team crew, index_array counts, int64_t size, index_array offsets, int64_t capacity)
{
    const int parts = crew.parts_for(size);
    const int64_t most = lesser(capacity, offsets.limit());
    team::for_each_part<int64_t> starts;
    crew.run(parts, [=, &starts](int part) {
        const range share = range{0, size}.share(part, parts);
        int64_t sum = 0;
        for (int64_t i = share.first; i < share.last; ++i) {
            sum += counts.get(i);
        }
        starts[part] = sum;
    });
    const int64_t total = to_starts(starts.data(), parts);
    crew.run(parts, [=, &starts](int part) {
        const range share = range{0, size}.share(part, parts);
        for (int64_t i = share.first, sum = starts[part]; i < share.last; ++i) {
            const int64_t count = counts.get(i);
            offsets.set(i, lesser(sum, most));
            sum += count;
        }
    });
    offsets.set(size, lesser(total, most));
    return total;
}

void offsets_to_rows(team crew, row_starts a, index_array row_indices)
{
    // Each row writes a fixed number of entries first, which spares short rows a branch that cannot be predicted.
    constexpr int ahead = 16;
    crew.split({0, a.entries}, [=](range share) {
        a.for_each_piece(share, [&](int64_t row, range piece) {
            if (piece.first + ahead <= share.last) {
                for (int k = 0; k < ahead; ++k) {
                    row_indices.set(piece.first + k, row);
                }
                piece.first += ahead;
            }
            for (int64_t i = piece.first; i < piece.last; ++i) {
                row_indices.set(i, row);
            }
        });
    });
}

void rows_to_offsets(team crew, index_array row_indices, int64_t entries, int64_t rows, index_array offsets)
{
    // A part owns the rows that start in its share of entries plus rows. Each entry notes that its row ends no earlier,
    // with no branch, and empty rows then take over the end before them.
    const auto start_of = [=](int64_t row) {
        return first_where({0, entries}, [&](int64_t i) { return row_indices.get(i) >= row; });
    };
    offsets.set(0, 0);
    crew.split({0, rows == 0 ? 0 : entries + rows}, [=](range share) {
        const auto row_at = [&](int64_t place) {
            return first_where({0, rows}, [&](int64_t row) { return start_of(row) + row >= place; });
        };
        const range own{row_at(share.first), share.last == entries + rows ? rows : row_at(share.last)};
        const range held{start_of(own.first), start_of(own.last)};
        constexpr int64_t long_row = 256;
        if (held.size() > own.size() * long_row) {
            for (int64_t row = own.first; row < own.last; ++row) {
                offsets.set(row + 1, start_of(row + 1));
            }
            return;
        }
        for (int64_t row = own.first; row < own.last; ++row) {
            offsets.set(row + 1, 0);
        }
        with_index(row_indices.wide || offsets.wide, [&](auto index) {
            using Index = decltype(index);
            for (int64_t i = held.first; i < held.last; ++i) {
                // Only rows that are out of order lie outside.
                if (const int64_t row = row_indices.get<Index>(i); row >= own.first && row < own.last) {
                    offsets.set<Index>(row + 1, static_cast<Index>(i + 1));
                }
            }
        });
        for (int64_t row = own.first, end = held.first; row < own.last; ++row) {
            end = greater(end, offsets.get(row + 1));
            offsets.set(row + 1, end);
        }
    });
}

void copy_rows(team crew, const step& work)
{
    const matrix_view& a = work.in;
    const matrix_view& c = work.out;
    if (a.offsets && c.offsets) {
        copy_indices(crew, a.offsets, c.offsets, a.segments() + 1, c.entries);
    } else if (a.offsets) {
        offsets_to_rows(crew, {a.offsets, a.rows, extent_of(c).get()}, c.row_indices);
    } else if (c.offsets) {
        rows_to_offsets(crew, a.row_indices, extent_of(c).get(), a.rows, c.offsets);
    } else {
        copy_indices(crew, a.row_indices, c.row_indices, extent_of(c).get());
    }
}

} // namespace sprocket::detail::cpu
