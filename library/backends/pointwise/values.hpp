// Casting values, and saying where they came from.
#pragma once

#include "backends/pointwise/cells.hpp"
#include "model/merge.hpp"

namespace sprocket::detail::pointwise {

struct fill_one {
    index_array sources; ///< may be null
    value_span span;
    value_array to;
    uint64_t one;

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const int64_t source = !span.has(i) ? value_route::gap : sources ? sources.get(i) : i;
        if (source != value_route::gap) {
            store_value(to, i, {source >= 0 ? one : 0, 0});
        }
    }
};

template <class Word>
struct cast_value {
    value_route route;
    value_array from;
    value_array to;
    value_span span;
    caster cast;

    explicit cast_value(const step& work)
        : route(work.route), from(values_of(work.in)), to(values_of(work.out)), span(work.out), cast(to.type)
    {
    }

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const int64_t source = !span.has(i) ? value_route::gap : route.sources ? route.sources.get(i) : i;
        if (source == value_route::padding) {
            store_value(to, i, {});
        }
        if (source < 0) {
            return;
        }
        Word value{};
        if (route.starts) {
            duplicate_merge<Word> merged(route.merge, from.type);
            for (int64_t j = route.starts.get(source), end = route.starts.get(source + 1); j < end; ++j) {
                merged.take(from.get<Word>(route.order.get(j)));
            }
            value = merged.result();
        } else {
            value = from.get<Word>(source);
        }
        if (route.conjugate) {
            value = conjugated(value);
        }
        if constexpr (sizeof(Word) == 16) {
            store_value(to, i, cast(value, from.type));
        } else {
            store_value(to, i, cast({value, 0}, from.type));
        }
    }
};

template <class Machine>
struct trace_value {
    value_route route;
    value_span span;
    int64_t* origins;
    uint64_t* destinations;

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const int64_t source = span.has(i) ? route.sources.get(i) : value_route::gap;
        if (source == value_route::padding && origins != nullptr) {
            origins[i] = -1;
        }
        if (source < 0) {
            return;
        }
        const int64_t first = route.starts ? route.starts.get(source) : source;
        const int64_t end = route.starts ? route.starts.get(source + 1) : source + 1;
        if (origins != nullptr) {
            origins[i] = position(route.merge == SPROCKET_ASSEMBLE_LAST ? end - 1 : first);
        }
        for (int64_t j = first; j < end && destinations != nullptr; ++j) {
            Machine::lower(destinations + position(j), static_cast<uint64_t>(i));
        }
    }

    SPROCKET_DEVICE int64_t position(int64_t j) const { return route.order ? route.order.get(j) : j; }
};

template <class Machine>
void trace(const Machine& machine, const step& work)
{
    const value_span span(work.out);
    fill_with_greatest(machine, work.other.values, work.other.value_count());
    machine.for_each(span.to_visit(), trace_value<Machine>{work.route, span, static_cast<int64_t*>(work.out.values),
                                                           static_cast<uint64_t*>(work.other.values)});
}

} // namespace sprocket::detail::pointwise
