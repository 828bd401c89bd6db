// Reductions and dot products.
#include "backends/cpu/elements.hpp"
#include "backends/cpu/steps.hpp"
#include "backends/cpu/sum.hpp"
#include "model/semiring.hpp"

#include <cstring>

namespace sprocket::detail::cpu {

namespace {

/// add(piece, sum) adds the terms of a piece, and returns how many there were.
template <class Number, class Add>
void add_up(team crew, int64_t count, sprocket_monoid monoid, destination to, const Add& add)
{
    struct partial {
        Number value;
        int64_t terms;
    };
    const auto sum_piece = [=](range piece) {
        accumulator<Number> sum(monoid);
        const int64_t terms = add(piece, sum);
        return partial{sum.value(), terms};
    };
    const partial whole = sum_in_pieces(crew, {0, count}, sum_piece, [=](partial a, partial b) {
        accumulator<Number> sum(monoid);
        sum.add(a.value);
        sum.add(b.value);
        return partial{sum.value(), a.terms + b.terms};
    });
    std::memcpy(to.value, &whole.value, sizeof whole.value);
    if (to.terms != nullptr) {
        *to.terms = whole.terms;
    }
}

template <class Visitor>
void with_summable(value_type type, const Visitor& visit)
{
    is_complex(type) ? with_number(type, visit) : with_ordered_number(type, visit);
}

} // namespace

void reduce(team crew, sprocket_monoid monoid, const dense_view& a, index_array count, destination to)
{
    const elements values(view_of(a.column_stride == 1 ? a : a.transposed()));
    with_summable(a.values.type, [&](auto number) {
        using Number = decltype(number);
        add_up<Number>(crew, extent(a.elements(), count).get(), monoid, to, [=](range piece, accumulator<Number>& sum) {
            values.for_each_block<Number>(piece, [&](int64_t /*first*/, int size, const Number* block) {
                for (int k = 0; k < size; ++k) {
                    sum.add(block[k]);
                }
            });
            return piece.size();
        });
    });
}

/// The entries of the sparser vector lead, and each looks for its partner in the other.
void dot(team crew, sprocket_semiring semiring, const vector_view& x, bool conjugate_x, const vector_view& y,
         destination to)
{
    const bool y_leads = y.is_sparse && (!x.is_sparse || y.entries.bound < x.entries.bound);
    const vector_view lead = y_leads ? y : x;
    const vector_view other = y_leads ? x : y;
    with_summable(x.values.type, [&](auto number) {
        using Number = decltype(number);
        add_up<Number>(crew, lead.entries.get(), monoid_of(semiring), to, [=](range piece, accumulator<Number>& sum) {
            range candidates{0, other.entries.get()};
            int64_t terms = 0;
            for (int64_t i = piece.first; i < piece.last; ++i) {
                const int64_t index = lead.is_sparse ? lead.indices.get(i) : i;
                if (other.is_sparse && !advance_to(candidates, other.indices, index)) {
                    continue;
                }
                const int64_t in_other = other.is_sparse ? candidates.first : index;
                sum.add(term_of<Number>(
                    semiring,
                    [&] {
                        return conjugate_if(conjugate_x, x.values.get<Number>((y_leads ? in_other : i) * x.stride));
                    },
                    [&] { return y.values.get<Number>((y_leads ? i : in_other) * y.stride); }));
                ++terms;
            }
            return terms;
        });
    });
}

void dot_widened(team crew, const vector_view& x, value_array y, value_type type, destination to)
{
    with_small_factor(y.type, type, [&](auto number, auto factor) {
        // An accumulator wraps signed integers itself.
        using Number = std::conditional_t<std::is_integral_v<decltype(number)>, int32_t, float>;
        using Factor = decltype(factor);
        add_up<Number>(crew, x.entries.get(), SPROCKET_PLUS, to, [=](range piece, accumulator<Number>& sum) {
            for (int64_t i = piece.first; i < piece.last; ++i) {
                sum.add(to_number<Number>(x.values.get<Factor>(i), y.type) *
                        to_number<Number>(y.get<Factor>(x.indices.get(i)), y.type));
            }
            return piece.size();
        });
    });
}

} // namespace sprocket::detail::cpu
