// With its strips laid end to end, the matrix is one band, as high as a strip and as long as it takes. A *line* is a
// column of that band. Each thread takes one row of a *piece* of equally many lines, so no strip sets the time.
// It writes the rows of y whose strips end in its piece, and leaves what it has of the next as a carry.
#include "backends/gpu/algebra/multiply_strips.hpp"

#include "backends/gpu/algebra/multiply_terms.hpp"
#include "backends/gpu/primitives/divisor.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/gpu/primitives/search.hpp"
#include "backends/workspace.hpp"

namespace sprocket::detail {

namespace {

/// Beyond this many threads the pieces grow instead, which bounds the carries.
constexpr int64_t most_threads = 1 << 20;

class band {
public:
    /// A place in one row, which moves along it without dividing.
    struct cursor {
        int64_t value_at;
        int64_t index_at;
        uint32_t in_block;
    };

    explicit band(const strip_view& a)
        : offsets_(a.stored.offsets), indices_(a.stored.indices), shape_(a.shape),
          strips_(divide_up(a.stored.rows, a.shape.height)), by_height_(a.shape.height), by_width_(a.shape.block_width),
          width_(static_cast<uint32_t>(a.shape.block_width)), to_next_cell_(a.shape.column_major ? a.shape.height : 1),
          to_next_block_(a.shape.height * width_ - (width_ - 1) * to_next_cell_),
          to_next_index_(a.shape.index_per_cell ? a.shape.height : 1)
    {
    }

    SPROCKET_DEVICE int64_t height() const { return shape_.height; }
    SPROCKET_DEVICE divisor::result divide_by_height(int64_t i) const { return by_height_.divide(i); }
    SPROCKET_DEVICE int64_t lines() const { return first_line(strips_); }

    SPROCKET_DEVICE int64_t first_line(int64_t strip) const
    {
        const int64_t offset = offsets_.get(strip);
        return shape_.index_per_cell ? by_height_.divide(offset).quotient : offset * width_;
    }

    SPROCKET_DEVICE cursor at(int64_t row, int64_t line) const
    {
        const auto [block, in_block] = by_width_.divide(line);
        const int64_t value_at =
            shape_.column_major ? line * height() + row : (block * height() + row) * width_ + in_block;
        return {value_at, shape_.index_per_cell ? value_at : block, static_cast<uint32_t>(in_block)};
    }

    SPROCKET_DEVICE void advance(cursor& place) const
    {
        const bool leaves_block = ++place.in_block == width_;
        place.value_at += leaves_block ? to_next_block_ : to_next_cell_;
        place.index_at += leaves_block ? to_next_index_ : 0;
        place.in_block = leaves_block ? 0 : place.in_block;
    }

    /// Negative for padding.
    SPROCKET_DEVICE int64_t column_at(cursor place) const
    {
        return indices_.get(place.index_at) * width_ + place.in_block;
    }

    /// The strip that holds `place`, which is `likely` or a later one.
    SPROCKET_DEVICE int64_t strip_of(cursor place, int64_t likely) const
    {
        const auto ends_later = [&](int64_t strip) { return offsets_.get(strip + 1) > place.index_at; };
        return ends_later(likely) ? likely : first_where(likely + 1, strips_ - 1, ends_later);
    }

private:
    index_array offsets_;
    index_array indices_;
    strip_shape shape_;
    int64_t strips_;
    divisor by_height_;
    divisor by_width_;
    uint32_t width_; ///< of a block, whose cells an int64_t can count
    int64_t to_next_cell_;
    int64_t to_next_block_; ///< from a block's last cell
    int64_t to_next_index_;
};

struct piece_schedule {
    int64_t length; ///< in lines
    int64_t count;
    int64_t threads;

    explicit piece_schedule(const strip_view& a)
    {
        const int64_t cells = a.stored.entries.bound * a.shape.cells_per_index();
        length = round_up(divide_up(cells, most_threads), tuning::ell_piece);
        count = divide_up(cells / a.shape.height, length);
        threads = count * a.shape.height;
    }
};

/// Neighbouring threads take neighbouring rows of one piece.
template <class Number, class Factor>
struct add_piece {
    typed_product<Number, Factor> product;
    band a;
    int64_t rows;
    piece_schedule pieces;
    carry<Number>* carries; ///< null for the transpose, whose terms each go to their own row of y

    SPROCKET_DEVICE void operator()(int64_t thread) const
    {
        const auto [piece, row_in_strip] = a.divide_by_height(thread);
        const int64_t end = lesser((piece + 1) * pieces.length, a.lines());
        carry<Number> open{-1, {}};
        for (int64_t line = piece * pieces.length, strip = 0; line < end; ++strip) {
            const band::cursor place = a.at(row_in_strip, line);
            strip = a.strip_of(place, strip);
            const int64_t strip_end = a.first_line(strip + 1);
            const auto cells = static_cast<int>(lesser(strip_end, end) - line);
            const int64_t row = strip * a.height() + row_in_strip;
            if (row < rows && carries == nullptr) {
                scatter(place, cells, product.x(row));
            } else if (row < rows) {
                const Number sum = dot(place, cells);
                if (strip_end > end) {
                    open = {row, sum};
                } else {
                    const value_array& y = product.p.y;
                    y.set(row, multiply_add(value_of<Number>(product.p.alpha), sum, y.get<Number>(row)));
                }
            }
            line += cells;
        }
        if (carries != nullptr) {
            carries[row_in_strip * pieces.count + piece] = open;
        }
    }

    SPROCKET_DEVICE Number dot(band::cursor place, int cells) const
    {
        Number sum{};
        SPROCKET_KEEP_ROLLED
        for (; cells > 0; cells -= tuning::batch) {
            // The cursor stops at the last cell, and padding reads x[0]: a branch would keep loads from overlapping.
            int64_t columns[tuning::batch];
            Number values[tuning::batch];
            SPROCKET_UNROLL
            for (int k = 0; k < tuning::batch; ++k) {
                columns[k] = a.column_at(place);
                values[k] = product.value(place.value_at);
                if (k + 1 < cells) {
                    a.advance(place);
                }
            }
            SPROCKET_UNROLL
            for (int k = 0; k < tuning::batch; ++k) {
                const Number more = multiply_add(values[k], product.x(greater<int64_t>(columns[k], 0)), sum);
                if (k < cells && columns[k] >= 0) {
                    sum = more;
                }
            }
        }
        return sum;
    }

    SPROCKET_DEVICE void scatter(band::cursor place, int cells, Number x) const
    {
        SPROCKET_KEEP_ROLLED
        for (; cells > 0; --cells, a.advance(place)) {
            const Number term = product.value(place.value_at) * x;
            if (const int64_t column = a.column_at(place); column >= 0) {
                product.add(column, term);
            }
        }
    }
};

struct strips_layout {
    void* carries = nullptr;

    strips_layout(workspace& memory, const strip_view& a, value_type type)
    {
        with_factor(a.stored.values.type, type, [&](auto number, auto /*factor*/) {
            carries = memory.take<carry<decltype(number)>>(piece_schedule(a).threads);
        });
    }
};

void add_pieces(context& ctx, const strip_view& a, const product& p, void* carries)
{
    const piece_schedule pieces(a);
    with_factor(p.x.type, p.y.type, [&](auto number, auto factor) {
        using Number = decltype(number);
        for_each<1>(ctx, pieces.threads,
                    add_piece<Number, decltype(factor)>{
                        {p, a.stored.values}, band(a), a.stored.rows, pieces, static_cast<carry<Number>*>(carries)});
    });
}

} // namespace

std::size_t multiply_strips_bytes(const strip_view& a, value_type product_type)
{
    return bytes_for<strips_layout>(a, product_type);
}

void add_strips(context& ctx, const strip_view& a, bool transposed, const product& p, void* buffer)
{
    if (transposed) {
        return add_pieces(ctx, a, p, nullptr);
    }
    const scratch<strips_layout> work(ctx, buffer, a, p.y.type);
    add_pieces(ctx, a, p, work->carries);
    add_carries(ctx, work->carries, piece_schedule(a).threads, p);
}

} // namespace sprocket::detail
