// Between CSR and block rows. The blocks of a block row are numbered on the stack or, if they are many, come
// from merging its rows. Neither takes scratch.
#include "backends/cpu/any_order.hpp"
#include "backends/cpu/block_numbers.hpp"
#include "backends/cpu/steps.hpp"
#include "model/dispatch.hpp"

#include <algorithm>

namespace sprocket::detail::cpu {

namespace {

constexpr int64_t no_column = INT64_MAX;

// The two things that blocks are made from, both seen as rows of entries. Rows past the last one are empty.

struct csr_rows {
    csr_view a;

    int64_t start(int64_t row) const { return a.offsets.get(lesser(row, a.rows)); }
    int64_t column(int64_t /*row*/, int64_t i) const { return a.indices.get(i); }
    int64_t value_position(int64_t /*row*/, int64_t i) const { return i; }
};

/// Entries are numbered as in the CSR matrix of all cells.
struct cell_rows {
    bsr_view a;

    int64_t start(int64_t row) const
    {
        const int64_t block_row = lesser(row / a.shape.rows, a.blocks.rows);
        const int64_t first = a.blocks.offsets.get(block_row);
        const int64_t blocks = block_row < a.blocks.rows ? a.blocks.offsets.get(block_row + 1) - first : 0;
        return first * a.shape.cells() + row % a.shape.rows * blocks * a.shape.columns;
    }

    int64_t block(int64_t row, int64_t i) const
    {
        return a.blocks.offsets.get(row / a.shape.rows) + (i - start(row)) / a.shape.columns;
    }

    int64_t column(int64_t row, int64_t i) const
    {
        return a.blocks.indices.get(block(row, i)) * a.shape.columns + i % a.shape.columns;
    }

    int64_t value_position(int64_t row, int64_t i) const
    {
        return block(row, i) * a.shape.cells() + row % a.shape.rows * a.shape.row_stride() +
               i % a.shape.columns * a.shape.column_stride();
    }
};

/// Goes through the blocks of one block row that lie in a range of block columns.
/// Calls on_block(block column), and then on_entry(cell, value position) for its entries. Returns how many there are.
template <class Rows, class OnBlock, class OnEntry>
int64_t merge_rows(Rows a, block_shape shape, int64_t block_row, range wanted, OnBlock on_block, OnEntry on_entry)
{
    // The rows of a taller block are searched again for each block.
    constexpr int most_cursors = 1024;
    range cursors[most_cursors];
    const int64_t top = block_row * shape.rows;
    const auto rest_of = [&](int r, int64_t block_column) {
        const range all{a.start(top + r), a.start(top + r + 1)};
        const auto is_reached = [&](int64_t i) { return a.column(top + r, i) / shape.columns >= block_column; };
        return range{block_column == 0 ? all.first : first_where(all, is_reached), all.last};
    };
    const auto head = [&](int r, range rest) { return rest.size() > 0 ? a.column(top + r, rest.first) : no_column; };

    int64_t next = no_column;
    for (int r = 0; r < shape.rows; ++r) {
        const range rest = cursors[lesser(r, most_cursors - 1)] = rest_of(r, wanted.first);
        next = lesser(next, head(r, rest));
    }
    int64_t blocks = 0;
    for (; next != no_column && next / shape.columns < wanted.last; ++blocks) {
        const int64_t block_column = next / shape.columns;
        const int64_t left = block_column * shape.columns;
        on_block(block_column);
        next = no_column;
        for (int r = 0; r < shape.rows; ++r) {
            range rest = r < most_cursors - 1 ? cursors[r] : rest_of(r, block_column);
            int64_t column = head(r, rest);
            for (; column != no_column && column - left < shape.columns; column = head(r, rest)) {
                on_entry(int64_t{r} * shape.row_stride() + (column - left) * shape.column_stride(),
                         a.value_position(top + r, rest.first++));
            }
            cursors[lesser(r, most_cursors - 1)] = rest;
            next = lesser(next, column);
        }
    }
    return blocks;
}

/// Cuts a block row into ranges of block columns, at equal shares of its longest row, and counts the blocks of each.
template <class Rows>
class block_row_parts {
public:
    const int count;

    block_row_parts(team crew, const Rows& a, block_shape shape, int64_t block_row, int64_t entries)
        : count(crew.parts_for(entries)), a_(a), shape_(shape), block_row_(block_row)
    {
        for (int64_t row = block_row * shape.rows; count > 1 && row < (block_row + 1) * shape.rows; ++row) {
            if (const range own{a.start(row), a.start(row + 1)}; own.size() > longest_.size()) {
                longest_ = own;
                longest_row_ = row;
            }
        }
    }

    range columns_of(int part) const
    {
        return {part == 0 ? 0 : cut(part), part + 1 == count ? no_column : cut(part + 1)};
    }

    /// Leaves how many blocks come before each part, and returns how many there are.
    int64_t count_blocks(team crew, team::for_each_part<int64_t>& starts) const
    {
        crew.run(count, [this, &starts](int part) {
            starts[part] =
                merge_rows(a_, shape_, block_row_, columns_of(part), [](int64_t) {}, [](int64_t, int64_t) {});
        });
        return to_starts(starts.data(), count);
    }

private:
    int64_t cut(int part) const
    {
        return a_.column(longest_row_, lesser(longest_.share(part, count).first, longest_.last - 1)) / shape_.columns;
    }

    const Rows& a_;
    block_shape shape_;
    int64_t block_row_;
    range longest_{0, 0};
    int64_t longest_row_ = 0;
};

/// visit(team, block row, entries)
template <class Rows, class Visit>
void for_each_block_row(team crew, const Rows& a, const bsr_view& c, const Visit& visit)
{
    for_each_row_by(crew, c.blocks.rows, [=](int64_t block_row) { return a.start(block_row * c.shape.rows); }, visit);
}

template <class Rows>
void count_merged(team crew, const Rows& a, const bsr_view& c)
{
    for_each_block_row(crew, a, c, [&](team own, int64_t block_row, range entries) {
        if constexpr (std::is_same_v<Rows, csr_rows>) {
            block_numbers numbers(a.a, c.shape, block_row);
            if (own.parts_for(entries.size()) == 1 && numbers.fit_on_stack()) {
                return c.blocks.offsets.without_base().set(block_row, numbers.count());
            }
        }
        team::for_each_part<int64_t> starts;
        const block_row_parts parts(own, a, c.shape, block_row, entries.size());
        c.blocks.offsets.without_base().set(block_row, entries.size() == 0 ? 0 : parts.count_blocks(own, starts));
    });
}

template <class Word>
void clear_blocks(const bsr_view& c, range blocks)
{
    if constexpr (has_values<Word>) {
        auto* const values = static_cast<Word*>(c.blocks.values.data);
        std::fill(values + blocks.first * c.shape.cells(), values + blocks.last * c.shape.cells(), Word{});
    }
}

/// Returns false if `room` lacks a place for some block.
template <class Word>
__attribute__((noinline, flatten)) bool pack_numbered(const csr_view& a, const bsr_view& c, block_numbers& numbers,
                                                      range room)
{
    if (numbers.count() > room.size()) {
        return false;
    }
    clear_blocks<Word>(c, room);
    // Copies, which the compiler need not read again after each store.
    const index_array columns = c.blocks.indices.from(room.first);
    const value_array from = a.values;
    const value_array to = c.blocks.values;
    const int64_t cells = c.shape.cells();
    const int64_t stride = c.shape.column_stride();
    const range rows = numbers.rows();
    for (int64_t row = rows.first; row < rows.last; ++row) {
        const int64_t corner = room.first * cells + (row - rows.first) * c.shape.row_stride();
        numbers.for_each({a.offsets.get(row), a.offsets.get(row + 1)},
                         [=](int64_t entry, int64_t number, int64_t block_column, int64_t column) {
                             // Each entry of a block writes this, which costs less than a branch to find the first.
                             columns.set(number, block_column);
                             to.set(corner + number * cells + column * stride, from.get<Word>(entry));
                         });
    }
    return true;
}

template <class Word, class Rows>
void pack_merged(team crew, const Rows& a, value_array values, const bsr_view& c)
{
    for_each_block_row(crew, a, c, [&](team own, int64_t block_row, range entries) {
        // The offsets stop at the capacity.
        const range room{c.blocks.offsets.get(block_row), c.blocks.offsets.get(block_row + 1)};
        if (room.size() <= 0) {
            return;
        }
        if constexpr (std::is_same_v<Rows, csr_rows>) {
            block_numbers numbers(a.a, c.shape, block_row);
            if (own.parts_for(entries.size()) == 1 && numbers.fit_on_stack() &&
                pack_numbered<Word>(a.a, c, numbers, room)) {
                return;
            }
        }
        team::for_each_part<int64_t> starts;
        starts[0] = 0;
        const block_row_parts parts(own, a, c.shape, block_row, entries.size());
        if (parts.count > 1) {
            parts.count_blocks(own, starts);
        }
        own.run(parts.count, [=, &parts, &starts](int part) {
            int64_t block = room.first + starts[part] - 1;
            const int64_t end = part + 1 < parts.count ? room.first + starts[part + 1] : room.last;
            clear_blocks<Word>(c, {lesser(block + 1, room.last), lesser(end, room.last)});
            const auto on_block = [&](int64_t column) {
                if (++block < room.last) {
                    c.blocks.indices.set(block, column);
                }
            };
            const auto on_entry = [&](int64_t cell, int64_t position) {
                if (block < room.last) {
                    c.blocks.values.set(block * c.shape.cells() + cell, values.get<Word>(position));
                }
            };
            merge_rows(a, c.shape, block_row, parts.columns_of(part), on_block, on_entry);
        });
    });
}

/// visit(k, block column) for CSR in any order, by reading the block row once for each block. Returns their number.
template <class Visit>
int64_t scan_for_blocks(const csr_view& a, block_shape shape, range entries, Visit visit)
{
    for (int64_t blocks = 0, previous = -1;; ++blocks) {
        int64_t next = no_column;
        for (int64_t i = entries.first; i < entries.last; ++i) {
            const int64_t block_column = a.indices.get(i) / shape.columns;
            next = block_column > previous ? lesser(next, block_column) : next;
        }
        if (next == no_column) {
            return blocks;
        }
        visit(blocks, previous = next);
    }
}

template <class Word>
void pack_in_any_order(const csr_view& a, const bsr_view& c, int64_t block_row, range entries)
{
    const range room{c.blocks.offsets.get(block_row), c.blocks.offsets.get(block_row + 1)};
    scan_for_blocks(a, c.shape, entries, [&](int64_t k, int64_t column) {
        if (k < room.size()) {
            c.blocks.indices.set(room.first + k, column);
        }
    });
    if constexpr (has_values<Word>) {
        clear_blocks<Word>(c, room);
        const int64_t top = block_row * c.shape.rows;
        for (int64_t row = top; row < lesser(top + c.shape.rows, a.rows); ++row) {
            for_each_sum<Word>(a, row, [&](int64_t column, Word sum) {
                const int64_t block =
                    first_where(room, [&](int64_t b) { return c.blocks.indices.get(b) >= column / c.shape.columns; });
                const int64_t cell =
                    (row - top) * c.shape.row_stride() + column % c.shape.columns * c.shape.column_stride();
                if (block < room.last) {
                    c.blocks.values.set(block * c.shape.cells() + cell, sum);
                }
            });
        }
    }
}

} // namespace

void count_blocks(team crew, const step& work)
{
    const csr_view a = csr_of(work.in);
    const bsr_view c = bsr_of(work.out);
    const index_array counts = c.blocks.offsets.without_base();
    if (work.in.entries == 0) {
        fill_sequence(crew, counts, c.blocks.rows, 0, 0);
    } else if (work.in.kind == structure::blocks) {
        count_merged(crew, cell_rows{bsr_of(work.in)}, c);
    } else if (work.in.known == form::canonical) {
        count_merged(crew, csr_rows{a}, c);
    } else {
        for_each_block_row(crew, csr_rows{a}, c, [&](team /*own*/, int64_t block_row, range entries) {
            counts.set(block_row, scan_for_blocks(a, c.shape, entries, [](int64_t, int64_t) {}));
        });
    }
    set_count(work.out.count, counts_to_offsets(crew, counts, c.blocks.rows, c.blocks.offsets, work.out.entries));
}

void pack_blocks(team crew, const step& work)
{
    const csr_view a = csr_of(work.in);
    const bsr_view c = bsr_of(work.out);
    if (work.in.entries == 0) {
        return;
    }
    with_word_or_none(work.out.type, [&](auto word) {
        using Word = decltype(word);
        if (work.in.kind == structure::blocks) {
            pack_merged<Word>(crew, cell_rows{bsr_of(work.in)}, a.values, c);
        } else if (work.in.known == form::canonical) {
            pack_merged<Word>(crew, csr_rows{a}, a.values, c);
        } else {
            for (int64_t block_row = 0; block_row < c.blocks.rows; ++block_row) {
                const int64_t top = block_row * c.shape.rows;
                pack_in_any_order<Word>(a, c, block_row,
                                        {csr_rows{a}.start(top), csr_rows{a}.start(top + c.shape.rows)});
            }
        }
    });
}

void count_cells(team /*crew*/, const step& work)
{
    set_count(work.out.count, cell_rows{bsr_of(work.in)}.start(work.out.rows));
}

void unpack_blocks(team crew, const step& work)
{
    const bsr_view a = bsr_of(work.in);
    const csr_view c = csr_of(work.out);
    if (a.blocks.entries.bound == 0) {
        return fill_sequence(crew, c.offsets, c.rows + 1, 0, 0);
    }
    const int64_t capacity = lesser(c.entries.bound, c.offsets.limit());
    crew.for_each(c.rows + 1, [=](int64_t row) { c.offsets.set(row, lesser(cell_rows{a}.start(row), capacity)); });
    with_word_or_none(c.values.type, [&](auto word) {
        for_each_piece(crew, {c.offsets, c.rows, c.offsets.get(c.rows)}, [=](int64_t row, range piece) {
            const int64_t before = piece.first - c.offsets.get(row);
            const int64_t in_block = row % a.shape.rows * a.shape.row_stride();
            int64_t block = a.blocks.offsets.get(row / a.shape.rows) + before / a.shape.columns;
            for (int64_t i = piece.first, k = before % a.shape.columns; i < piece.last; ++block, k = 0) {
                const int64_t left = a.blocks.indices.get(block) * a.shape.columns;
                for (; k < a.shape.columns && i < piece.last; ++k, ++i) {
                    c.indices.set(i, left + k);
                    c.values.set(i, a.blocks.values.get<decltype(word)>(block * a.shape.cells() + in_block +
                                                                        k * a.shape.column_stride()));
                }
            }
        });
    });
}

} // namespace sprocket::detail::cpu
