// For all but CSR, y is scaled first and the entries then add their terms to it, most of them with atomics.
#include "backends/gpu/algebra/multiply.hpp"

#include "backends/gpu/algebra/multiply_rows.hpp"
#include "backends/gpu/algebra/multiply_terms.hpp"
#include "backends/gpu/primitives/divisor.hpp"
#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/workspace.hpp"
#include "model/overlap.hpp"

namespace sprocket::detail {

namespace {

using storage = sparse_operator::storage;

/// And not negative.
SPROCKET_DEVICE bool is_below(int64_t index, int64_t length)
{
    return static_cast<uint64_t>(index) < static_cast<uint64_t>(length);
}

template <class Number>
struct scale_row {
    product p;

    SPROCKET_DEVICE void operator()(int64_t row) const
    {
        const auto beta = value_of<Number>(p.beta);
        p.y.set(row, beta == Number{} ? beta : beta * p.y.get<Number>(row));
    }
};

/// Adds each term to its row of y, unless that is negative. By the whole wave.
///
/// Atomics on one address run one after another. So each wave counts its rows by a hash, and first sums the terms of
/// any row that it meets often.
template <int Threads, class Number, class Factor, int Items>
SPROCKET_DEVICE void add_terms(const typed_product<Number, Factor>& product, int64_t (&rows)[Items],
                               const Number (&terms)[Items])
{
    constexpr uint32_t bins = Items * wave_size;
    struct tallies {
        int32_t counts[Threads / wave_size][bins];
    };
    int32_t* const counts = block_shared<tallies>().counts[wave_index()];
    wave_sync();
    SPROCKET_UNROLL
    for (int round = 0; round < Items; ++round) {
        counts[round * wave_size + lane_index()] = 0;
    }
    wave_sync();
    uint32_t frequent = 0;
    SPROCKET_UNROLL
    for (int round = 0; round < Items; ++round) {
        constexpr uint32_t golden_ratio = 2654435761U;
        const uint32_t bin = multiply_high(static_cast<uint32_t>(rows[round]) * golden_ratio, bins);
        frequent |= rows[round] >= 0 && atomic_add(counts + bin, 1) >= tuning::frequent_row_terms ? 1U << round : 0;
    }
    for (lane_mask waiting = ballot(frequent != 0); waiting != 0; waiting = ballot(frequent != 0)) {
        int64_t chosen = 0;
        SPROCKET_UNROLL
        for (int round = 0; round < Items; ++round) {
            chosen = (frequent >> round & 1) != 0 ? rows[round] : chosen;
        }
        chosen = shuffle(chosen, lowest_bit(waiting));
        Number sum{};
        SPROCKET_UNROLL
        for (int round = 0; round < Items; ++round) {
            if (rows[round] == chosen) {
                sum = sum + terms[round];
                rows[round] = -1;
                frequent &= ~(1U << round);
            }
        }
        sum = wave_reduce(sum);
        if (lane_index() == 0) {
            product.add(chosen, sum);
        }
    }
    SPROCKET_UNROLL
    for (int round = 0; round < Items; ++round) {
        if (rows[round] >= 0) {
            product.add(rows[round], terms[round]);
        }
    }
}

template <class Number, class Factor>
struct add_column_entries {
    typed_product<Number, Factor> product;
    index_array row_indices;
    int64_t row_count;
    bool skips_diagonal;

    template <int Items>
    SPROCKET_DEVICE void operator()(wave_slice<Items> slice, const int64_t (&columns)[Items]) const
    {
        int64_t rows[Items];
        slice.load(rows, [&](int64_t entry) { return row_indices.get(entry); });
        // With no branch around each term, their loads overlap. Past the slice's end, a column is still a valid one.
        Number terms[Items];
        slice.load(terms, [&](int64_t entry) { return product.value(entry); });
        SPROCKET_UNROLL
        for (int round = 0; round < Items; ++round) {
            terms[round] = terms[round] * product.x(columns[round]);
        }
        bool has_bad_index = false;
        SPROCKET_UNROLL
        for (int round = 0; round < Items; ++round) {
            const bool is_inside = is_below(rows[round], row_count);
            has_bad_index |= !is_inside;
            const bool counts = slice.has(round) && is_inside && (!skips_diagonal || rows[round] != columns[round]);
            rows[round] = counts ? rows[round] : -1;
        }
        product.p.report_if(has_bad_index);
        add_terms<tuning::entry_walk<int64_t>::threads>(product, rows, terms);
    }
};

/// Neighbouring threads take the same slots of neighbouring rows.
template <class Number>
struct add_ell_piece {
    typed_product<Number> product;
    hyb_view a;
    divisor rows;
    bool transposed;

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const auto [piece, row] = rows.divide(i);
        const int64_t first = piece * tuning::ell_piece;
        const int count = count_before(a.width, first, tuning::ell_piece);
        Number sum{};
        for (int k = 0; k < count; ++k) {
            const int64_t slot = (first + k) * a.rest.rows + row;
            const int64_t column = a.ell_indices.get(slot);
            if (column >= 0 && transposed) {
                product.add(column, product.term(slot, row));
            } else if (column >= 0) {
                sum = sum + product.term(slot, column);
            }
        }
        if (!transposed) {
            product.add(row, sum);
        }
    }
};

/// Neighbouring entries of one row are summed in the wave, and share an atomic.
template <class Number, class Factor>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::multiply_entries::threads, 0)
    add_entries_kernel(coo_view a, int index_stride, typed_product<Number, Factor> product)
{
    using tile = tuning::multiply_entries;
    const wave_slice<tile::items> slice(block_index() * tile::size, a.entries.bound);
    int64_t rows[tile::items];
    Number terms[tile::items];
    bool has_bad_index = false;
    const auto checked = [&](index_array indices, int64_t i, int64_t length) {
        const int64_t index = indices.get(i * index_stride);
        has_bad_index |= !is_below(index, length);
        return is_below(index, length) ? index : 0;
    };
    slice.load(rows, [&](int64_t i) { return checked(a.row_indices, i, a.rows); }, int64_t{-1});
    slice.load(terms, [&](int64_t i) { return product.term(i, checked(a.column_indices, i, a.columns)); });
    product.p.report_if(has_bad_index);
    SPROCKET_UNROLL
    for (int round = 0; round < tile::items; ++round) {
        const lane_mask heads = ballot(shuffle(rows[round], lane_index() - 1) != rows[round]) | 1;
        const int run_before = lane_index() - highest_bit(heads & lanes_through());
        Number sum = terms[round];
        SPROCKET_UNROLL
        for (int distance = 1; distance < wave_size; distance *= 2) {
            const Number earlier = shuffle(sum, lane_index() - distance);
            sum = distance <= run_before ? earlier + sum : sum;
        }
        const bool ends_run = lane_index() == wave_size - 1 || (heads >> lane_index() & 2) != 0;
        rows[round] = ends_run ? rows[round] : -1;
        terms[round] = sum;
    }
    add_terms<tile::threads>(product, rows, terms);
}

void scale(context& ctx, int64_t rows, const product& p)
{
    with_factor(p.x.type, p.y.type,
                [&](auto number, auto /*factor*/) { for_each(ctx, rows, scale_row<decltype(number)>{p}); });
}

void add_columns(context& ctx, const coo_view& a, index_array offsets, bool skips_diagonal, const product& p)
{
    with_factor(p.x.type, p.y.type, [&](auto number, auto factor) {
        for_each_slice<int64_t>(ctx, {offsets, a.columns}, a.entries,
                                add_column_entries<decltype(number), decltype(factor)>{
                                    {p, a.values}, a.row_indices, a.rows, skips_diagonal});
    });
}

void add_entries(context& ctx, const coo_view& a, int index_stride, const product& p)
{
    using tile = tuning::multiply_entries;
    with_factor(p.x.type, p.y.type, [&](auto number, auto factor) {
        launch(ctx, add_entries_kernel<decltype(number), decltype(factor)>,
               {divide_up(a.entries.bound, tile::size), tile::threads}, a, index_stride, {p, a.values});
    });
}

bool is_empty(const coo_view& a)
{
    return a.rows == 0 || a.columns == 0 || a.entries.bound == 0;
}

bool goes_by_rows(const sparse_operator& a)
{
    return !is_empty(a.entries) && (a.stored_as == storage::rows || a.stored_as == storage::symmetric);
}

csr_view rows_of(const sparse_operator& a)
{
    const coo_view& e = a.entries;
    return {e.rows, e.columns, e.entries, a.offsets, e.column_indices, e.values};
}

strip_view strips_of(const sparse_operator& a)
{
    const coo_view e = a.stored_as == storage::strips ? a.entries : a.entries.transposed();
    return {{e.rows, e.columns, e.entries, a.offsets, e.column_indices, e.values}, a.strip};
}

} // namespace

std::size_t multiply_bytes(const sparse_operator& a, value_type product_type)
{
    if (a.stored_as == storage::strips && !is_empty(a.entries)) {
        return multiply_strips_bytes(strips_of(a), product_type);
    }
    return goes_by_rows(a) ? multiply_rows_bytes(rows_of(a), product_type) : workspace().buffer_bytes();
}

preparation prepare_multiply(context& ctx, const sparse_operator& a, value_type product_type, void* buffer)
{
    return goes_by_rows(a) ? prepare_rows(ctx, rows_of(a), product_type, buffer) : preparation::none;
}

void multiply(context& ctx, const sparse_operator& a, const product& p, void* buffer)
{
    require_apart({{"y", "", p.y.data, a.entries.rows * p.y.element_bytes()}},
                  {{"x", "", p.x.data, a.entries.columns * p.x.element_bytes()}});
    if (goes_by_rows(a)) {
        multiply_rows(ctx, rows_of(a), p, buffer);
    } else {
        scale(ctx, a.entries.rows, p);
    }
    if (is_empty(a.entries)) {
        return;
    }
    switch (a.stored_as) {
    case storage::rows: return;
    case storage::columns: return add_columns(ctx, a.entries, a.offsets, false, p);
    case storage::symmetric: return add_columns(ctx, a.entries.transposed(), a.offsets, true, p);
    case storage::coordinates: return add_entries(ctx, a.entries, 1, p);
    case storage::interleaved: return add_entries(ctx, a.entries, 2, p);
    case storage::strips: return add_strips(ctx, strips_of(a), false, p, buffer);
    case storage::transposed_strips: return add_strips(ctx, strips_of(a), true, p, buffer);
    }
}

void multiply(context& ctx, const hyb_view& a, bool transposed, const product& p)
{
    multiply(ctx, sparse_operator::of(a.rest).transposed_if(transposed), p, nullptr);
    with_number(p.y.type, [&](auto number) {
        for_each<1>(ctx, a.rest.rows * divide_up(a.width, tuning::ell_piece),
                    add_ell_piece<decltype(number)>{{p, a.ell_values}, a, divisor(a.rest.rows), transposed});
    });
}

} // namespace sprocket::detail
