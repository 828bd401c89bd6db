// Choosing between two routes on the device: the one that is not needed gets a count of zero, and its kernels exit.
#include "backends/gpu/inspect/inspect.hpp"

#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/gpu/primitives/map_values.hpp"
#include "backends/workspace.hpp"

namespace sprocket::detail {

namespace {

struct pass_outline {
    const form* verdict;
    form_range passes;
    extent entries;
    index_array from;
    index_array to; ///< may be null
    int64_t capacity;
    index_array count;      ///< gets the entries if they pass, and otherwise zero
    index_array kept_count; ///< if not null, the offsets and this are written only if they pass

    SPROCKET_DEVICE void operator()(int64_t i) const
    {
        const bool is_open = passes.holds(*verdict);
        if (to && (is_open || !kept_count)) {
            to.set(i, is_open ? lesser(from.get(i), capacity) : 0);
        }
        if (i == 0) {
            const int64_t passed = is_open ? entries.get() : 0;
            count.set(0, passed);
            if (is_open && kept_count) {
                kept_count.set(0, passed);
            }
        }
    }
};

void pass(context& ctx, const step& work, index_array count, index_array kept_count)
{
    const matrix_view& to = work.out;
    for_each(ctx, to.offsets ? to.segments() + 1 : 1,
             pass_outline{static_cast<const form*>(work.verdict), work.passes, extent_of(work.in), work.in.offsets,
                          to.offsets, to.entries, count, kept_count});
}

struct join_layout {
    index_array passed;

    explicit join_layout(workspace& memory) : passed(memory.take_indices(1, true)) {}
};

} // namespace

void gate(context& ctx, const step& work)
{
    pass(ctx, work, work.out.count, {});
}

std::size_t join_bytes(const step& /*work*/)
{
    return bytes_for<join_layout>();
}

void join(context& ctx, const step& work)
{
    const scratch<join_layout> layout(ctx, work.scratch);
    const matrix_view& a = work.in;
    const matrix_view& c = work.out;
    const bool has_own_count = c.count && c.count.data != a.count.data;
    pass(ctx, work, layout->passed, has_own_count ? c.count : layout->passed);
    const extent entries(c.entries, layout->passed);
    copy_indices(ctx, a.row_indices, c.row_indices, c.row_indices ? entries : 0);
    copy_indices(ctx, a.column_indices, c.column_indices, entries);
    if (c.type != SPROCKET_PATTERN) {
        copy_values(ctx, values_of(a), entries, values_of(c));
    }
}

} // namespace sprocket::detail
