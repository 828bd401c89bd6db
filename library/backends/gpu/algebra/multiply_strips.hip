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
    struct cell {
        int64_t position; ///< in the values
        int64_t column;   ///< negative for padding
    };

    explicit band(const strip_view& a)
        : offsets_(a.stored.offsets), indices_(a.stored.indices), shape_(a.shape),
          strips_(divide_up(a.stored.rows, a.shape.height)), by_height_(a.shape.height), by_width_(a.shape.block_width)
    {
    }

    SPROCKET_DEVICE int64_t height() const { return shape_.height; }
    SPROCKET_DEVICE divisor::result divide_by_height(int64_t i) const { return by_height_.divide(i); }
    SPROCKET_DEVICE int64_t first_line(int64_t strip) const { return by_height_.divide(first_cell(strip)).quotient; }
    SPROCKET_DEVICE int64_t lines() const { return first_line(strips_); }

    /// The strip that holds `line`, which is `likely` or a later one.
    SPROCKET_DEVICE int64_t strip_of(int64_t line, int64_t likely) const
    {
        const auto ends_later = [&](int64_t strip) { return first_cell(strip + 1) > line * height(); };
        return ends_later(likely) ? likely : first_where(likely + 1, strips_ - 1, ends_later);
    }

    SPROCKET_DEVICE cell at(int64_t row, int64_t line) const
    {
        const auto [block, in_block] = by_width_.divide(line);
        const int64_t position =
            shape_.column_major ? line * height() + row : (block * height() + row) * shape_.block_width + in_block;
        return {position, indices_.get(shape_.index_per_cell ? position : block) * shape_.block_width + in_block};
    }

private:
    SPROCKET_DEVICE int64_t first_cell(int64_t strip) const { return offsets_.get(strip) * shape_.cells_per_index(); }

    index_array offsets_;
    index_array indices_;
    strip_shape shape_;
    int64_t strips_;
    divisor by_height_;
    divisor by_width_;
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
            strip = a.strip_of(line, strip);
            const int64_t strip_end = a.first_line(strip + 1);
            const interval lines{line, lesser(strip_end, end)};
            const int64_t row = strip * a.height() + row_in_strip;
            if (row < rows && carries == nullptr) {
                scatter(row_in_strip, lines, product.x(row));
            } else if (row < rows) {
                const Number sum = dot(row_in_strip, lines);
                if (strip_end > end) {
                    open = {row, sum};
                } else {
                    const value_array& y = product.p.y;
                    y.set(row, multiply_add(value_of<Number>(product.p.alpha), sum, y.get<Number>(row)));
                }
            }
            line = lines.last;
        }
        if (carries != nullptr) {
            carries[row_in_strip * pieces.count + piece] = open;
        }
    }

    SPROCKET_DEVICE Number dot(int64_t row, interval lines) const
    {
        struct factors {
            bool is_stored;
            Number value;
            Number x;
        };
        Number sum{};
        batched(
            lines.first, lines.last, 1,
            [&](int64_t line) {
                // Padding reads x[0], since a branch would keep the loads of a batch from overlapping.
                const band::cell cell = a.at(row, line);
                return factors{cell.column >= 0, product.value(cell.position),
                               product.x(greater<int64_t>(cell.column, 0))};
            },
            [&](int64_t /*line*/, factors term) {
                sum = term.is_stored ? multiply_add(term.value, term.x, sum) : sum;
            });
        return sum;
    }

    SPROCKET_DEVICE void scatter(int64_t row, interval lines, Number x) const
    {
        SPROCKET_KEEP_ROLLED
        for (int64_t line = lines.first; line < lines.last; ++line) {
            if (const band::cell cell = a.at(row, line); cell.column >= 0) {
                product.add(cell.column, product.value(cell.position) * x);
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
