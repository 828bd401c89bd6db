// The threads that a routine may use, and how it splits its work among them.
#pragma once

#include "model/arithmetic.hpp"

#include <array>

namespace sprocket::detail::cpu {

/// From `first` to before `last`.
struct range {
    int64_t first;
    int64_t last;

    int64_t size() const { return last - first; }

    /// One of `parts` equal shares.
    range share(int part, int parts) const
    {
        const auto start = [&](int p) { return first + size() / parts * p + lesser<int64_t>(size() % parts, p); };
        return parts == 1 ? *this : range{start(part), start(part + 1)};
    }
};

class team {
public:
    static constexpr int most_parts = 256;

    template <class T>
    using for_each_part = std::array<T, most_parts>;

    /// One thread.
    team() = default;
    /// Zero means as many as OpenMP would take. A forked child gets one in any case.
    explicit team(int threads);

    /// How many parts so many entries are worth. More than one for each thread evens out parts that differ in cost.
    int parts_for(int64_t entries, int per_thread = 1) const
    {
        const int most = lesser(threads_ * per_thread, most_parts);
        return threads_ == 1 ? 1 : static_cast<int>(greater<int64_t>(1, lesser<int64_t>(entries / grain_, most)));
    }

    /// body(part), which must not throw. Each part runs on its own copy of the body, so the compiler can keep what that
    /// captured by value in registers.
    template <class Body>
    void run(int parts, const Body& body) const
    {
        run_parts(parts, &body, run_copy<Body>);
    }

    /// body(share), for shares of items that are each as much work as `weight` entries.
    template <class Body>
    void split(range all, const Body& body, int64_t weight = 1) const
    {
        if (all.size() > 0) {
            const int parts = parts_for(all.size() * weight);
            run(parts, [=](int part) { body(all.share(part, parts)); });
        }
    }

    /// body(i) for i below `count`.
    template <class Body>
    void for_each(int64_t count, const Body& body, int64_t weight = 1) const
    {
        const auto loop = [=](range share) {
            for (int64_t i = share.first; i < share.last; ++i) {
                body(i);
            }
        };
        split({0, count}, loop, weight);
    }

    /// The results of body(share), joined in order.
    template <class Body, class Join>
    auto reduce(range all, const Body& body, Join join) const
    {
        const int parts = parts_for(all.size());
        for_each_part<decltype(body(all))> results;
        run(parts, [=, &results](int part) { results[part] = body(all.share(part, parts)); });
        auto result = results[0];
        for (int part = 1; part < parts; ++part) {
            result = join(result, results[part]);
        }
        return result;
    }

private:
    template <class Body>
    __attribute__((flatten)) static void run_copy(const void* shared, int part)
    {
        const Body own = *static_cast<const Body*>(shared);
        own(part);
    }

    void run_parts(int parts, const void* body, void (*call)(const void*, int)) const;

    int threads_ = 1;
    int64_t grain_ = 1;
};

/// Replaces counts by the sum of those before them, and returns the sum of all.
inline int64_t to_starts(int64_t* counts, int64_t size)
{
    int64_t sum = 0;
    for (int64_t i = 0; i < size; ++i) {
        const int64_t count = counts[i];
        counts[i] = sum;
        sum += count;
    }
    return sum;
}

} // namespace sprocket::detail::cpu
