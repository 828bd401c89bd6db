// Moving values by lists of positions, and merging duplicates on the way.
#include "backends/cpu/steps.hpp"
#include "model/dispatch.hpp"
#include "model/merge.hpp"

namespace sprocket::detail::cpu {

namespace {

template <class Word>
Word merged(const value_route& route, value_array from, range run)
{
    const auto value = [&](int64_t j) { return from.get<Word>(route.order ? route.order.get(j) : j); };
    if (run.size() == 1 || route.merge == SPROCKET_ASSEMBLE_FIRST) {
        return value(run.first);
    }
    if (route.merge == SPROCKET_ASSEMBLE_LAST) {
        return value(run.last - 1);
    }
    if constexpr (sizeof(Word) >= 4) {
        // A short sum is one leaf of the tree.
        if (route.merge == SPROCKET_ASSEMBLE_SUM && run.size() <= duplicate_merge<Word>::leaf_size) {
            Word sum = value(run.first);
            for (int64_t j = run.first + 1; j < run.last; ++j) {
                sum = add_values(sum, value(j), from.type);
            }
            return sum;
        }
    }
    duplicate_merge<Word> all(route.merge, from.type);
    for (int64_t j = run.first; j < run.last; ++j) {
        all.take(value(j));
    }
    return all.result();
}

} // namespace

void map_values(team crew, const step& work)
{
    const value_route route = work.route;
    const value_array from = values_of(work.in);
    const value_array to = values_of(work.out);
    const int64_t count =
        work.out.is_dense() ? work.out.value_count() : extent_of(work.out).get() * work.out.values_per_entry();
    if (!route.sources && !route.starts && !route.conjugate) {
        return copy_bytes(crew, from.data, to.data, count * to.element_bytes());
    }
    with_word(to.type, [&](auto word) {
        using Word = decltype(word);
        crew.for_each(count, [=](int64_t i) {
            const int64_t source = route.sources ? route.sources.get(i) : i;
            if (source >= 0) {
                const Word value =
                    route.starts ? merged<Word>(route, from, {route.starts.get(source), route.starts.get(source + 1)})
                                 : from.get<Word>(source);
                to.set(i, route.conjugate ? conjugated(value) : value);
            } else if (source == value_route::padding) {
                to.set(i, Word{});
            }
        });
    });
}

void gather(team crew, value_array from, index_array positions, int64_t count, int64_t group_size, value_array to)
{
    with_word(to.type, [&](auto word) {
        const auto move = [=](int64_t i) {
            const int64_t source = positions.get(i) * group_size;
            for (int64_t k = 0; k < group_size; ++k) {
                to.set(i * group_size + k, from.get<decltype(word)>(source + k));
            }
        };
        crew.for_each(count, move, group_size);
    });
}

/// On one thread, since positions may repeat.
void scatter(value_array from, index_array positions, int64_t count, value_array to)
{
    with_word(to.type, [&](auto zero) {
        for (int64_t i = 0; i < count; ++i) {
            to.set(positions.get(i), from.data != nullptr ? from.get<decltype(zero)>(i) : zero);
        }
    });
}

} // namespace sprocket::detail::cpu
