#include "backends/gpu/primitives/pointwise.hpp"

#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/pointwise/run.hpp"

namespace sprocket::detail {

namespace {

struct machine {
    context& ctx;

    template <class Visit>
    void for_each(extent count, const Visit& visit) const
    {
        detail::for_each<1>(ctx, count, visit);
    }

    template <class Visit>
    void for_each_entry(const csr_view& a, const Visit& visit) const
    {
        detail::for_each_entry(ctx, {a.offsets, a.rows}, a.entries, visit);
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
