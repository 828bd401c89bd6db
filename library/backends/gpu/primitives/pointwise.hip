#include "backends/gpu/primitives/pointwise.hpp"

#include "backends/gpu/primitives/for_each.hpp"
#include "backends/gpu/primitives/sourced_walk.hpp"
#include "backends/pointwise/run.hpp"

namespace sprocket::detail {

namespace {

template <class Copy>
struct copy_slice {
    Copy copy;

    template <class Tile>
    SPROCKET_DEVICE void operator()(const sourced_slice<Tile>& slice) const
    {
        typename Copy::loaded own[Tile::items] = {};
        slice.for_each([&](int round, int64_t from, bool /*starts_row*/) { own[round] = copy.load(from); });
        slice.entries.for_each([&](int round) { copy.store(slice.entries.position(round), own[round]); });
    }
};

template <class Test>
struct check_slice {
    Test test;
    int32_t* doubt;

    template <class Tile>
    SPROCKET_DEVICE void operator()(const sourced_slice<Tile>& slice) const
    {
        bool holds = true;
        slice.for_each([&](int /*round*/, int64_t from, bool starts_row) { holds &= test(from, starts_row); });
        // The flag may be in host memory, so a wave writes it once.
        if (ballot(!holds) != 0 && lane_index() == 0) {
            *doubt = 1;
        }
    }
};

struct machine {
    context& ctx;

    template <class Visit>
    void for_each(extent count, const Visit& visit) const
    {
        detail::for_each<1>(ctx, count, visit);
    }

    template <class Copy>
    void copy_rows(const csr_view& c, pointwise::selected_starts starts, const Copy& copy) const
    {
        for_each_sourced_slice(ctx, {c.offsets, c.rows}, c.entries, starts, copy_slice<Copy>{copy});
    }

    template <class Test>
    void check_rows(const csr_view& c, pointwise::selected_starts starts, const Test& test, int32_t* doubt) const
    {
        for_each_sourced_slice(ctx, {c.offsets, c.rows}, c.entries, starts, check_slice<Test>{test, doubt});
    }

    SPROCKET_DEVICE static void lower(uint64_t* word, uint64_t value) { atomic_min(word, value); }
    SPROCKET_DEVICE static void raise(int32_t* flag, int32_t defect) { *flag = defect; }
};

} // namespace

void run_pointwise(context& ctx, const step& work)
{
    step bound = work;
    bound.defect = work.defect != nullptr ? work.defect : ctx.defect_flag();
    pointwise::run(machine{ctx}, bound);
}

} // namespace sprocket::detail
