// Looking into device arrays from the host. All of it waits.
#pragma once

#include "core/context.hpp"
#include "primitives/arrays.hpp"

namespace sprocket::detail {

/// The first element, without its base.
inline int64_t read_index(context& ctx, index_array from)
{
    return ctx.receive([&](index_array to) { copy_indices(ctx, from, to, 1); });
}

/// How many entries the offsets show.
inline int64_t last_offset(context& ctx, index_array offsets, int64_t rows)
{
    return read_index(ctx, offsets.from(rows));
}

} // namespace sprocket::detail
