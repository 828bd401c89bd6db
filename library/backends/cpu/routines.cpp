// The rest of the interface on the CPU: each routine of this folder, put in the context's order of work.
#include "backends/routines.hpp"

#include "backends/cpu/deal.hpp"
#include "backends/cpu/queue.hpp"
#include "backends/cpu/steps.hpp"
#include "backends/workspace.hpp"
#include "model/overlap.hpp"

namespace sprocket::detail::cpu {

namespace {

/// Run(team, arguments...), with the arguments that the table's row has.
template <auto Run, class... Arguments>
void queued(context& ctx, Arguments... arguments)
{
    enqueue(ctx, [=](team crew) { Run(crew, arguments...); });
}

void sum_counts(team crew, index_array counts, int64_t rows, index_array offsets)
{
    counts_to_offsets(crew, counts, rows, offsets);
}

void gather_groups(team crew, value_array from, index_array positions, extent count, int64_t size, value_array to)
{
    gather(crew, from, positions, count.get(), size, to);
}

void gather_values(team crew, value_array from, index_array positions, extent count, value_array to)
{
    gather_groups(crew, from, positions, count, 1, to);
}

void gather_and_clear(team crew, value_array from, index_array positions, extent count, value_array to)
{
    gather_values(crew, from, positions, count, to);
    scatter({}, positions, count.get(), from);
}

void scatter_values(team /*crew*/, value_array from, index_array positions, extent count, value_array to)
{
    scatter(from, positions, count.get(), to);
}

int64_t find_longest_row(context& ctx, const csr_view& a)
{
    return wait_for<int64_t>(ctx, [=](team crew, int64_t* longest) { *longest = longest_row(crew, a); });
}

void unpack_hyb(context& ctx, const hyb_view& h, const csr_view& c)
{
    const device_memory offsets = ctx.allocate((c.rows + 1) * c.offsets.element_bytes());
    queued<from_hyb>(ctx, h, index_array(offsets.get(), c.offsets.wide, 0), c);
}

/// Never zero, since callers allocate that much and then pass the pointer.
template <class... Shape>
std::size_t no_bytes(Shape... /*shape*/)
{
    return workspace().buffer_bytes();
}

preparation prepare_nothing(context& /*ctx*/, const sparse_operator& /*a*/, value_type /*type*/, void* /*buffer*/)
{
    return preparation::none;
}

void multiply_sparse(context& ctx, const sparse_operator& a, const product& p, void* /*buffer*/)
{
    require_apart({{"y", "", p.y.data, a.entries.rows * p.y.element_bytes()}},
                  {{"x", "", p.x.data, a.entries.columns * p.x.element_bytes()}});
    queued<multiply>(ctx, a, p);
}

void multiply_hyb(context& ctx, const hyb_view& a, bool transposed, const product& p)
{
    multiply_sparse(ctx, sparse_operator::of(a.rest).transposed_if(transposed), p, nullptr);
    enqueue(ctx, [=](team /*crew*/) { add_ell_product(a, transposed, p); });
}

/// Run(team, arguments..., destination), for a sum of `type`.
template <auto Run, class... Arguments>
void deliver(context& ctx, destination to, value_type type, Arguments... arguments)
{
    if (to.on_device) {
        return queued<Run>(ctx, arguments..., to);
    }
    require(!ctx.is_capturing(), "a result in host memory needs a wait, so a graph cannot capture it",
            SPROCKET_NOT_SUPPORTED);
    struct sum {
        int64_t value[2];
        int64_t terms;
    };
    const sum whole =
        wait_for<sum>(ctx, [=](team crew, sum* mail) { Run(crew, arguments..., {mail->value, &mail->terms, true}); });
    std::memcpy(to.value, whole.value, bytes_of(type));
    if (to.terms != nullptr) {
        std::memcpy(to.terms, &whole.terms, sizeof whole.terms);
    }
}

void deliver_reduction(context& ctx, sprocket_monoid monoid, const dense_view& a, index_array count, destination to,
                       void* /*buffer*/)
{
    deliver<reduce>(ctx, to, a.values.type, monoid, a, count);
}

void deliver_dot(context& ctx, sprocket_semiring semiring, const vector_view& x, bool conjugate_x, const vector_view& y,
                 destination to, void* /*buffer*/)
{
    deliver<dot>(ctx, to, x.values.type, semiring, x, conjugate_x, y);
}

void deliver_widened_dot(context& ctx, const vector_view& x, value_array y, value_type type, destination to,
                         void* /*buffer*/)
{
    deliver<dot_widened>(ctx, to, type, x, y, type);
}

void multiply_masked(context& ctx, const masked_job& job, index_array total, void* buffer)
{
    const device_memory pooled = take_unless_given(ctx, buffer, masked_product_bytes(job));
    queued<masked_product>(ctx, job, total, buffer);
}

constexpr routines all = {
    queued<fill_sequence>,
    queued<sum_counts>,
    queued<gather_values>,
    queued<gather_and_clear>,
    queued<gather_groups>,
    queued<scatter_values>,
    deal,
    find_longest_row,
    queued<count_beyond_width>,
    queued<to_hyb>,
    unpack_hyb,
    no_bytes,
    prepare_nothing,
    multiply_sparse,
    multiply_hyb,
    no_bytes,
    deliver_reduction,
    deliver_dot,
    deliver_widened_dot,
    masked_product_bytes,
    multiply_masked,
};

} // namespace

} // namespace sprocket::detail::cpu

const sprocket::detail::routines& sprocket::detail::cpu_routines()
{
    return cpu::all;
}
