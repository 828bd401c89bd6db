// Blocks add up their share of the terms, and then one block adds up theirs. One kernel does both, from a *source*:
// source.add(slice, sum) adds the terms at a slice's positions, and returns how many there were.
#include "backends/gpu/algebra/reduce.hpp"

#include "backends/gpu/algebra/team_sum.hpp"
#include "backends/gpu/primitives/elements.hpp"
#include "backends/gpu/primitives/search.hpp"
#include "backends/gpu/primitives/tuning.hpp"
#include "backends/workspace.hpp"

namespace sprocket::detail {

namespace {

/// A sum for each block.
struct sums {
    void* values;
    int64_t* terms;
};

struct reduce_layout {
    sums partial;
    sums whole; ///< for the host to read

    explicit reduce_layout(workspace& memory)
        : partial{memory.take<word128>(tuning::reduce_blocks), memory.take<int64_t>(tuning::reduce_blocks)},
          whole{memory.take<word128>(1), memory.take<int64_t>(1)}
    {
    }
};

template <int Items, class Number>
SPROCKET_DEVICE int add_held(wave_slice<Items> slice, const Number (&terms)[Items], accumulator<Number>& sum)
{
    slice.for_each([&](int round) { sum.add(terms[round]); });
    return popcount(slice.rounds_held());
}

struct stored_values {
    element_sequence elements;

    template <int Items, class Number>
    SPROCKET_DEVICE int64_t add(wave_slice<Items> slice, accumulator<Number>& sum) const
    {
        Number values[Items];
        elements.load(slice, values);
        return add_held(slice, values, sum);
    }
};

struct partial_sums {
    sums partial;

    template <int Items, class Number>
    SPROCKET_DEVICE int64_t add(wave_slice<Items> slice, accumulator<Number>& sum) const
    {
        Number values[Items];
        int64_t counts[Items];
        slice.load(values, [&](int64_t i) { return static_cast<const Number*>(partial.values)[i]; });
        slice.load(counts, [&](int64_t i) { return partial.terms[i]; });
        add_held(slice, values, sum);
        int64_t terms = 0;
        slice.for_each([&](int round) { terms += counts[round]; });
        return terms;
    }
};

/// The entries of `lead` are the positions, and each looks for its partner in `other`.
struct vector_pair {
    sprocket_semiring semiring;
    vector_view lead;
    vector_view other;
    bool conjugate_lead;
    bool conjugate_other;

    template <class Number>
    SPROCKET_DEVICE Number term(int64_t i, int64_t partner) const
    {
        return term_of<Number>(
            semiring, [&] { return conjugate_if(conjugate_lead, lead.values.get<Number>(i * lead.stride)); },
            [&] { return conjugate_if(conjugate_other, other.values.get<Number>(partner * other.stride)); });
    }
};

struct pairs_with_dense {
    vector_pair pair;

    template <int Items, class Number>
    SPROCKET_DEVICE int64_t add(wave_slice<Items> slice, accumulator<Number>& sum) const
    {
        Number terms[Items];
        slice.load(terms,
                   [&](int64_t i) { return pair.term<Number>(i, pair.lead.is_sparse ? pair.lead.indices.get(i) : i); });
        return add_held(slice, terms, sum);
    }
};

/// A sparse and a dense vector of a small type, multiplied in a wider one.
template <class Factor>
struct small_pairs {
    vector_view sparse;
    value_array dense;

    template <int Items, class Number>
    SPROCKET_DEVICE int64_t add(wave_slice<Items> slice, accumulator<Number>& sum) const
    {
        Number terms[Items];
        slice.load(terms, [&](int64_t i) {
            return to_number<Number>(sparse.values.get<Factor>(i), dense.type) *
                   to_number<Number>(dense.get<Factor>(sparse.indices.get(i)), dense.type);
        });
        return add_held(slice, terms, sum);
    }
};

struct pairs_with_sparse {
    vector_pair pair;

    template <int Items, class Number>
    SPROCKET_DEVICE int64_t add(wave_slice<Items> slice, accumulator<Number>& sum) const
    {
        const vector_view& other = pair.other;
        const int64_t last = other.entries.get() - 1;
        int64_t terms = 0;
        for (int round = 0; round < Items && slice.has(round) && last >= 0; ++round) {
            const int64_t index = pair.lead.indices.get(slice.position(round));
            const int64_t partner =
                first_where(int64_t{0}, last, [&](int64_t j) { return other.indices.get(j) >= index; });
            if (other.indices.get(partner) == index) {
                sum.add(pair.term<Number>(slice.position(round), partner));
                ++terms;
            }
        }
        return terms;
    }
};

template <class Number, class Source>
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::reduce<Number>::threads, 0)
    reduce_kernel(Source source, extent count, sprocket_monoid monoid, sums out)
{
    using tile = tuning::reduce<Number>;
    constexpr int waves = tile::threads / wave_size;
    await_previous_kernel();
    accumulator<Number> sum(monoid);
    int64_t terms = 0;
    const int64_t end = count.get();
    for (int64_t first = block_index() * tile::size; first < end; first += block_count() * tile::size) {
        terms += source.add(wave_slice<tile::items>(first, end), sum);
    }
    add_team(sum, wave_size);
    terms = wave_reduce(terms);

    struct storage {
        Number values[waves];
        int64_t terms[waves];
    };
    auto& shared = block_shared<storage>();
    if (lane_index() == 0) {
        shared.values[wave_index()] = sum.value();
        shared.terms[wave_index()] = terms;
    }
    __syncthreads();
    if (thread_index() != 0) {
        return;
    }
    for (int wave = 1; wave < waves; ++wave) {
        sum.add(shared.values[wave]);
        terms += shared.terms[wave];
    }
    static_cast<Number*>(out.values)[block_index()] = sum.value();
    if (out.terms != nullptr) {
        out.terms[block_index()] = terms;
    }
}

template <class Number, class Source>
void launch_reduction(context& ctx, const Source& source, extent count, sprocket_monoid monoid, sums partial, sums out)
{
    using tile = tuning::reduce<Number>;
    const int64_t tiles = greater<int64_t>(divide_up(count.bound, tile::size), 1);
    // Equally many tiles for each block.
    const int64_t blocks = divide_up(tiles, divide_up(tiles, tuning::reduce_blocks));
    launch(ctx, reduce_kernel<Number, Source>, {blocks, tile::threads}, source, count, monoid,
           blocks == 1 ? out : partial);
    if (blocks > 1) {
        launch(ctx, reduce_kernel<Number, partial_sums>, grid{1, tile::threads}.early(blocks > tile::threads),
               {partial}, blocks, monoid, out);
    }
}

template <class Number, class Source>
void add_up_as(context& ctx, const Source& source, extent count, sprocket_monoid monoid, destination to, void* buffer)
{
    require(to.on_device || !ctx.is_capturing(), "a result in host memory needs a wait, so a graph cannot capture it",
            SPROCKET_NOT_SUPPORTED);
    const scratch<reduce_layout> work(ctx, buffer);
    const sums out = to.on_device ? sums{to.value, to.terms} : work->whole;
    launch_reduction<Number>(ctx, source, count, monoid, work->partial, out);
    if (to.on_device) {
        return;
    }
    ctx.read(to.value, out.values, sizeof(Number));
    if (to.terms != nullptr) {
        ctx.read(to.terms, out.terms, sizeof(int64_t));
    }
}

template <class Source>
void add_up(context& ctx, const Source& source, extent count, value_type type, sprocket_monoid monoid, destination to,
            void* buffer)
{
    const auto run = [&](auto number) { add_up_as<decltype(number)>(ctx, source, count, monoid, to, buffer); };
    if (is_complex(type)) {
        with_number(type, run);
    } else {
        with_ordered_number(type, run);
    }
}

} // namespace

std::size_t reduce_bytes()
{
    return bytes_for<reduce_layout>();
}

void reduce(context& ctx, sprocket_monoid monoid, const dense_view& a, index_array count, destination to, void* buffer)
{
    const element_sequence elements(a.column_stride == 1 ? a : a.transposed());
    add_up(ctx, stored_values{elements}, {a.elements(), count}, a.values.type, monoid, to, buffer);
}

void dot(context& ctx, sprocket_semiring semiring, const vector_view& x, bool conjugate_x, const vector_view& y,
         destination to, void* buffer)
{
    const bool y_leads = y.is_sparse && (!x.is_sparse || y.entries.bound < x.entries.bound);
    const vector_pair pair =
        y_leads ? vector_pair{semiring, y, x, false, conjugate_x} : vector_pair{semiring, x, y, conjugate_x, false};
    if (pair.other.is_sparse) {
        add_up(ctx, pairs_with_sparse{pair}, pair.lead.entries, x.values.type, monoid_of(semiring), to, buffer);
    } else {
        add_up(ctx, pairs_with_dense{pair}, pair.lead.entries, x.values.type, monoid_of(semiring), to, buffer);
    }
}

void dot_widened(context& ctx, const vector_view& x, value_array y, value_type type, destination to, void* buffer)
{
    with_small_factor(y.type, type, [&](auto number, auto factor) {
        // An accumulator wraps signed integers itself.
        using Number = std::conditional_t<std::is_integral_v<decltype(number)>, int32_t, float>;
        add_up_as<Number>(ctx, small_pairs<decltype(factor)>{x, y}, x.entries, SPROCKET_PLUS, to, buffer);
    });
}

} // namespace sprocket::detail
