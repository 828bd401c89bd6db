// What runs steps. Nothing above this interface knows on what.
#pragma once

#include "backends/context.hpp"
#include "backends/step.hpp"

namespace sprocket::detail {

constexpr int most_steps_together = 16;

class backend {
public:
    virtual ~backend() = default;

    /// Only a fast path may be missing.
    virtual bool has(operation op) const = 0;

    /// At any alignment, and also enough for fewer entries. It looks at which arrays there are, and reads none.
    virtual std::size_t scratch_bytes(const step& work) const = 0;

    /// In the order of the context's stream, and with no wait.
    virtual void run(context& ctx, const step& work) const = 0;

    /// From 1 to `most_steps_together` independent steps that differ only in their thresholds, and in the shapes and
    /// arrays of their matrices. A GPU can serve some with one launch.
    virtual void run_together(context& ctx, const step* steps, int count) const
    {
        for (int i = 0; i < count; ++i) {
            run(ctx, steps[i]);
        }
    }

    // These two wait, and read nothing outside the arrays, whatever those hold. Null column indices are passed over.

    /// The most that is true of a sparse matrix, at the speed of memory.
    virtual form find_form(context& ctx, const matrix_view& a) const = 0;

    /// The first defect that keeps it from having a form. The indices of COO lie `stride` apart.
    virtual sprocket_finding find_defect(context& ctx, const matrix_view& a, sprocket_form wanted,
                                         int stride) const = 0;
};

SPROCKET_PRIVATE const backend& backend_of(const context& ctx);

const backend& cpu_backend();
const backend& gpu_backend();

/// "amd", "cuda" or "host": what the library was built for.
const char* build_name();

inline void run(context& ctx, const step& work)
{
    backend_of(ctx).run(ctx, work);
}

inline std::size_t scratch_bytes(const context& ctx, const step& work)
{
    return backend_of(ctx).scratch_bytes(work);
}

} // namespace sprocket::detail
