// y = alpha op(A) x + beta y, with the same bits at any thread count. Threads share the rows of y where A is stored by
// rows. Otherwise terms go all over y, and one thread adds them.
#include "backends/cpu/locality.hpp"
#include "backends/cpu/steps.hpp"
#include "backends/cpu/sum.hpp"
#include "model/product_numbers.hpp"

#include <functional>

namespace sprocket::detail::cpu {

namespace {

using storage = sparse_operator::storage;

template <class Number, class Factor>
class multiplier {
public:
    multiplier(const product& p, value_array values)
        : p_(p), values_(values), alpha_(value_of<Number>(p.alpha)), beta_(value_of<Number>(p.beta))
    {
    }

    void scale(team crew, int64_t rows) const
    {
        crew.for_each(rows, [*this](int64_t row) { p_.y.set(row, scaled(row)); });
    }

    template <class Index>
    void multiply_rows(team crew, row_starts rows, index_array indices, int64_t columns) const
    {
        constexpr int ahead = 256;
        // Reads of x that miss the cache are started early, and so overlap across the ends of rows.
        constexpr int x_ahead = 32;
        constexpr int64_t cached_bytes = 1 << 20;
        const bool x_misses =
            columns > cached_bytes / int64_t{sizeof(Factor)} && !stays_in_cache(indices, rows.entries);
        const int64_t fetches_end = x_misses ? rows.entries - x_ahead - 3 : 0;
        const auto dot = [=, *this, value_bytes = values_.element_bytes()](range entries) {
            bool has_bad_index = false;
            const auto checked_term = [&](int64_t i) {
                const int64_t column = indices.get<Index>(i);
                if (__builtin_expect(static_cast<uint64_t>(column) < static_cast<uint64_t>(columns), 1)) {
                    return term(i, column);
                }
                has_bad_index = true;
                return Number{};
            };
            // Two sums, so that an addition need not wait for the one before.
            Number even{};
            Number odd{};
            int64_t i = entries.first;
            for (; i + 3 < entries.last; i += 4) {
                prefetch(indices.data, i + ahead, sizeof(Index));
                prefetch(values_.data, i + ahead, value_bytes);
                if (i < fetches_end) {
#pragma GCC unroll 4
                    for (int k = 0; k < 4; ++k) {
                        prefetch(p_.x.data, indices.without_base().get<Index>(i + x_ahead + k), sizeof(Factor));
                    }
                }
                even = even + (checked_term(i) + checked_term(i + 2));
                odd = odd + (checked_term(i + 1) + checked_term(i + 3));
            }
            for (; i < entries.last; ++i) {
                even = even + checked_term(i);
            }
            report_if(has_bad_index);
            return even + odd;
        };
        for_each_row(crew, rows, [=, *this, shared_dot = &dot](team own, int64_t row, range entries) {
            const Number sum = __builtin_expect(entries.size() < longest_plain_sum, 1)
                                   ? dot(entries)
                                   : sum_in_pieces(own, entries, *shared_dot, std::plus<>());
            p_.y.set(row, alpha_ * sum + scaled(row));
        });
    }

    void add_columns(const coo_view& a, index_array offsets, bool skips_diagonal) const
    {
        const row_starts columns{offsets, a.columns, a.entries.get()};
        columns.for_each_piece({0, columns.entries}, [=, *this](int64_t column, range piece) {
            for (int64_t i = piece.first; i < piece.last; ++i) {
                const int64_t row = a.row_indices.get(i);
                if (is_inside(row, a.rows) && (!skips_diagonal || row != column)) {
                    add(row, term(i, column));
                }
            }
        });
    }

    void add_entries(coo_view a, int stride) const
    {
        for (int64_t i = 0; i < a.entries.bound; ++i) {
            const int64_t row = a.row_indices.get(i * stride);
            const int64_t column = a.column_indices.get(i * stride);
            if (is_inside(row, a.rows) && is_inside(column, a.columns)) {
                add(row, term(i, column));
            }
        }
    }

    /// `a` is the matrix as it is stored.
    void add_strips(team crew, const coo_view& a, index_array offsets, strip_shape shape, bool transposed) const
    {
        const auto add_row = [=, *this](int64_t row) {
            const int64_t strip = row / shape.height;
            const int64_t r = row % shape.height;
            const int64_t indices_per_block = shape.index_per_cell ? shape.height : 1;
            const range blocks{offsets.get(strip) / indices_per_block, offsets.get(strip + 1) / indices_per_block};
            Number sum{};
            for (int64_t block = blocks.first; block < blocks.last; ++block) {
                const int64_t index = a.column_indices.get(shape.index_per_cell ? block * shape.height + r : block);
                for (int64_t k = 0; k < shape.block_width && index >= 0; ++k) {
                    const int64_t position = shape.column_major ? (block * shape.block_width + k) * shape.height + r
                                                                : (block * shape.height + r) * shape.block_width + k;
                    const int64_t column = index * shape.block_width + k;
                    if (transposed) {
                        add(column, term(position, row));
                    } else {
                        sum = sum + term(position, column);
                    }
                }
            }
            if (!transposed) {
                add(row, sum);
            }
        };
        (transposed ? team() : crew).for_each(a.rows, add_row, a.entries.bound * shape.cells_per_index() / a.rows + 1);
    }

    void add_ell(const hyb_view& a, bool transposed) const
    {
        for (int64_t k = 0, slot = 0; k < a.width; ++k) {
            for (int64_t row = 0; row < a.rest.rows; ++row, ++slot) {
                if (const int64_t column = a.ell_indices.get(slot); column >= 0) {
                    add(transposed ? column : row, term(slot, transposed ? row : column));
                }
            }
        }
    }

private:
    void report_if(bool has_bad_index) const
    {
        if (__builtin_expect(has_bad_index, 0) && p_.defect != nullptr) {
            raise(p_.defect, SPROCKET_BAD_INDEX);
        }
    }

    bool is_inside(int64_t index, int64_t length) const
    {
        const bool inside = static_cast<uint64_t>(index) < static_cast<uint64_t>(length);
        report_if(!inside);
        return inside;
    }

    Number term(int64_t entry, int64_t column) const
    {
        return conjugate_if(p_.conjugate, to_number<Number>(factor_at<Factor>(values_, entry), values_.type)) *
               to_number<Number>(p_.x.get<Factor>(column), p_.x.type);
    }

    Number scaled(int64_t row) const { return beta_ == Number{} ? beta_ : beta_ * p_.y.get<Number>(row); }
    void add(int64_t row, Number sum) const { p_.y.set(row, p_.y.get<Number>(row) + alpha_ * sum); }

    product p_;
    value_array values_;
    Number alpha_;
    Number beta_;
};

template <class Multiplier>
void multiply_by(team crew, const sparse_operator& a, const Multiplier& by, bool is_empty)
{
    const coo_view& e = a.entries;
    if (is_empty || (a.stored_as != storage::rows && a.stored_as != storage::symmetric)) {
        by.scale(crew, e.rows);
    } else if (const row_starts rows{a.offsets, e.rows, e.entries.get()}; e.column_indices.wide) {
        by.template multiply_rows<int64_t>(crew, rows, e.column_indices, e.columns);
    } else {
        by.template multiply_rows<int32_t>(crew, rows, e.column_indices, e.columns);
    }
    if (is_empty) {
        return;
    }
    switch (a.stored_as) {
    case storage::rows: return;
    case storage::columns: return by.add_columns(e, a.offsets, false);
    case storage::symmetric: return by.add_columns(e.transposed(), a.offsets, true);
    case storage::coordinates: return by.add_entries(e, 1);
    case storage::interleaved: return by.add_entries(e, 2);
    case storage::strips: return by.add_strips(crew, e, a.offsets, a.strip, false);
    case storage::transposed_strips: return by.add_strips(crew, e.transposed(), a.offsets, a.strip, true);
    }
}

} // namespace

void multiply(team crew, const sparse_operator& a, const product& p)
{
    const coo_view& e = a.entries;
    const bool is_empty = e.rows == 0 || e.columns == 0 || e.entries.bound == 0 || p.has_bad_offsets();
    with_factor(p.x.type, p.y.type, [&](auto number, auto factor) {
        multiply_by(crew, a, multiplier<decltype(number), decltype(factor)>(p, e.values), is_empty);
    });
}

void add_ell_product(const hyb_view& a, bool transposed, const product& p)
{
    with_number(p.y.type, [&](auto number) {
        multiplier<decltype(number), decltype(number)>(p, a.ell_values).add_ell(a, transposed);
    });
}

} // namespace sprocket::detail::cpu
