// The slow, exact check: the first position of each kind of defect.
#include "backends/gpu/inspect/inspect.hpp"

#include "backends/gpu/primitives/divisor.hpp"
#include "backends/gpu/primitives/entry_walk.hpp"
#include "backends/gpu/primitives/for_each.hpp"

#include <array>

namespace sprocket::detail {

namespace {

constexpr int defect_kinds = SPROCKET_DUPLICATE + 1;

/// For each kind of defect, the complement of its first position: the maximum finds it, and zero means none.
struct defect_log {
    uint64_t* firsts;

    SPROCKET_DEVICE void note(sprocket_defect defect, int64_t position) const
    {
        if (defect != SPROCKET_NO_DEFECT) {
            atomic_max(&firsts[defect], ~static_cast<uint64_t>(position));
        }
    }

    sprocket_finding first_up_to(context& ctx, int last_kind) const
    {
        std::array<uint64_t, defect_kinds> found{};
        ctx.read(found.data(), firsts, sizeof found);
        for (int kind = SPROCKET_BAD_OFFSET; kind <= last_kind; ++kind) {
            if (found[kind] != 0) {
                return {static_cast<sprocket_defect>(kind), static_cast<int64_t>(~found[kind])};
            }
        }
        return {SPROCKET_NO_DEFECT, -1};
    }
};

SPROCKET_DEVICE sprocket_defect order_defect(int64_t before, int64_t index)
{
    return before < index ? SPROCKET_NO_DEFECT : before == index ? SPROCKET_DUPLICATE : SPROCKET_UNSORTED;
}

void check_offsets(context& ctx, const matrix_view& a, defect_log log)
{
    for_each(ctx, a.segments() + 1,
             [=, offsets = a.offsets, last = a.segments(), entries = a.entries, height = divisor(a.slice_height)]
             __device__(int64_t i) {
                 const int64_t offset = offsets.get(i);
                 const int64_t least = i == last ? entries : i == 0 ? 0 : greater<int64_t>(offsets.get(i - 1), 0);
                 if (offset < least || offset > (i == 0 ? 0 : entries) || height.divide(offset).remainder != 0) {
                     log.note(SPROCKET_BAD_OFFSET, i);
                 }
             });
}

/// CSR and BSR are slices of one row, without padding.
void check_segments(context& ctx, const matrix_view& a, defect_log log)
{
    const int64_t columns = divide_up(a.columns, a.block_width);
    const bool padded = a.kind == structure::slices;
    for_each_entry(ctx, {a.offsets, a.segments()}, a.entries,
                   [=, offsets = a.offsets, indices = a.column_indices, rows = a.rows, height = a.slice_height,
                    by_height = divisor(a.slice_height)] __device__(int64_t i, int64_t segment) {
                       const int64_t column = indices.get(i);
                       if (padded && column == -1 - indices.base) {
                           return;
                       }
                       const divisor::result place = by_height.divide(i - offsets.get(segment));
                       const bool leads = place.quotient == 0;
                       const int64_t before = leads ? -1 : indices.get(i - height);
                       const bool inside = column >= 0 && column < columns && segment * height + place.remainder < rows;
                       log.note(inside && (leads || before >= 0) ? order_defect(before, column) : SPROCKET_BAD_INDEX,
                                i);
                   });
}

void check_coordinates(context& ctx, const coo_view& a, int stride, defect_log log)
{
    for_each(ctx, a.entries, [=] __device__(int64_t i) {
        const auto column_at = [&](int64_t entry) {
            return a.column_indices ? a.column_indices.get(entry * stride) : 0;
        };
        const int64_t row = a.row_indices.get(i * stride);
        const int64_t column = column_at(i);
        if (row < 0 || row >= a.rows || column < 0 || column >= a.columns) {
            log.note(SPROCKET_BAD_INDEX, i);
        } else if (i > 0) {
            const int64_t row_before = a.row_indices.get((i - 1) * stride);
            log.note(row_before != row ? order_defect(row_before, row) : order_defect(column_at(i - 1), column), i);
        }
    });
}

} // namespace

sprocket_finding find_defect(context& ctx, const matrix_view& a, sprocket_form wanted, int stride)
{
    const device_memory memory = ctx.allocate(defect_kinds * sizeof(uint64_t));
    const defect_log log{static_cast<uint64_t*>(memory.get())};
    ctx.clear(log.firsts, defect_kinds * sizeof(uint64_t));
    if (a.offsets) {
        check_offsets(ctx, a, log);
        if (const sprocket_finding found = log.first_up_to(ctx, SPROCKET_BAD_OFFSET); found.position >= 0) {
            return found;
        }
        if (a.column_indices) {
            check_segments(ctx, a, log);
        }
    } else if (a.kind == structure::coordinates) {
        check_coordinates(ctx, coo_of(a), stride, log);
    }
    return log.first_up_to(ctx, SPROCKET_BAD_INDEX + static_cast<int>(wanted));
}

} // namespace sprocket::detail
