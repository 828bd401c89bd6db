#include "plan/in_form.hpp"

#include "plan/program.hpp"

namespace sprocket::detail {

namespace {

program program_for(const context& ctx, matrix_view a, form known, form wanted)
{
    a.known = known;
    return compile(lower(a, wanted), backend_of(ctx), true);
}

bindings bindings_for(const conversion& job, void* buffer)
{
    bindings arrays;
    arrays.set_source(job.source);
    arrays.set_target(job.target);
    arrays.set_arena(home::workspace, buffer);
    return arrays;
}

void run_on_canonical(context& ctx, step work, const index_names& names)
{
    const matrix_in_form canonical(ctx, work.in, form::canonical, names, {});
    // A copy may be of another structure, which the caller's scratch was not sized for.
    work.scratch = work.in.known == form::canonical ? work.scratch : nullptr;
    work.in = *canonical;
    run(ctx, work);
}

} // namespace

std::size_t matrix_in_form::bytes(const context& ctx, const matrix_view& a, form wanted)
{
    std::size_t most = 0;
    for (const form known : forms_to_expect(a)) {
        most = known >= wanted ? most : greater(most, program_for(ctx, a, known, wanted).workspace_bytes);
    }
    return most;
}

matrix_in_form::matrix_in_form(context& ctx, const matrix_view& a, form wanted, const index_names& names,
                               allowance allowed)
    : view_(a)
{
    if (allowed.may_wait) {
        view_.known = inspected_form(ctx, a, names);
    }
    if (view_.known >= wanted) {
        return;
    }
    const program work = program_for(ctx, a, view_.known, wanted);
    if (allowed.buffer == nullptr) {
        pooled_ = ctx.allocate(work.workspace_bytes);
    }
    bindings arrays;
    arrays.set_source(a);
    arrays.set_arena(home::workspace, pooled_ != nullptr ? pooled_.get() : allowed.buffer);
    arrays[home::defect] = allowed.defect;
    arrays.run(ctx, work, 0, work.steps.size());
    view_ = arrays.bind(work, work.result);
}

dense_to_blocked_ell::dense_to_blocked_ell(context& ctx, const matrix_view& dense, const matrix_view& ell)
    : ctx_(ctx), job_{dense, ell}
{
    job_.keep = selection::of({});
    job_.rows = dense.rows;
    job_.columns = dense.columns;
}

std::size_t dense_to_blocked_ell::bytes() const
{
    return compile(lower(job_), backend_of(ctx_), false).workspace_bytes;
}

int64_t dense_to_blocked_ell::count(void* buffer) const
{
    const program work = compile(lower(job_), backend_of(ctx_), false);
    bindings arrays = bindings_for(job_, buffer);
    return ctx_.receive([&](index_array total) {
        arrays.count = total;
        arrays.run(ctx_, work, 0, work.count_point);
    });
}

void dense_to_blocked_ell::fill(void* buffer) const
{
    const program work = compile(lower(job_), backend_of(ctx_), false);
    bindings arrays = bindings_for(job_, buffer);
    arrays.entries = job_.target.entries;
    arrays.run(ctx_, work, work.count_point, work.steps.size());
}

int64_t run_and_wait_in_any_order(context& ctx, step work, const index_names& names)
{
    std::array<int64_t, 2> found{}; // the count, and the doubt
    const bool counts = work.op == operation::count_blocks;
    // The indices of blocks are few, so they are simply inspected first.
    const bool hopes = work.in.kind != structure::blocks;
    if (hopes) {
        ctx.receive(found.data(), 2, [&](int64_t* words) {
            words[0] = words[1] = 0;
            step hopeful = work;
            hopeful.out.count = counts ? index_array(words) : work.out.count;
            hopeful.doubt = words + 1;
            run(ctx, hopeful);
        });
    }
    if (hopes && found[1] == 0) {
        return found[0];
    }
    work.in.known = inspected_form(ctx, work.in, names);
    if (hopes && work.in.known == form::canonical && work.op != operation::pack_blocks) {
        return found[0];
    }
    if (work.in.known != form::canonical && work.in.entries == extent::unbounded) {
        work.in.entries = last_offset(ctx, work.in.offsets, work.in.segments());
        work.in.count = {};
    }
    if (!counts) {
        run_on_canonical(ctx, work, names);
        return 0;
    }
    return ctx.receive([&](index_array total) {
        work.out.count = total;
        run_on_canonical(ctx, work, names);
    });
}

void run_in_any_order(context& ctx, step work, const index_names& names)
{
    // CSR may come without a number of entries, which leaves nothing to size a sort by.
    if (work.in.kind == structure::compressed || work.in.entries == 0) {
        run(ctx, work);
    } else {
        run_on_canonical(ctx, work, names);
    }
}

} // namespace sprocket::detail
