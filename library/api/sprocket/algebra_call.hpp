// What the calls of the algebra have in common: options, scalars, operands of any form, and vectors.
#pragma once

#include "api/sprocket/handles.hpp"
#include "backends/routines.hpp"
#include "backends/workspace.hpp"
#include "model/checks.hpp"
#include "plan/in_form.hpp"

#include <deque>
#include <optional>

namespace sprocket::detail {

/// An operand as the caller gave it, and the form that the call needs it in.
struct operand {
    matrix_view view;
    index_names names;
    form wanted = form::in_range;
};

/// The layout of the look at the offsets. It follows the call's own scratch, which so stays where SpMV's hints are.
struct offset_check {
    step look{operation::inspect};

    offset_check(workspace& memory, const context& ctx, const matrix_view& a)
    {
        look.in = a;
        look.in.column_indices = {};
        look.verdict = memory.take<form>(1);
        look.scratch = memory.take_bytes(static_cast<int64_t>(scratch_bytes(ctx, look)));
    }

    static bool is_needed(const matrix_view& a) { return a.known == form::unknown && a.offsets; }
    static std::size_t bytes(const context& ctx, const matrix_view& a)
    {
        return is_needed(a) ? bytes_for<offset_check>(ctx, a) : 0;
    }
};

class algebra_call {
public:
    algebra_call(sprocket_context* context, const sprocket_algebra_options* options);

    context& ctx() const { return ctx_; }
    const routines& algebra() const { return routines_of(ctx_); }
    const sprocket_algebra_options& options() const { return options_; }
    bool on_device() const { return options_.scalars_on_device != 0; }

    /// Returns `address`. Kernels need it aligned.
    template <class T>
    T* checked_scalar(T* address, value_type type, const std::string& name) const
    {
        checked_values(address, on_device() ? type : SPROCKET_INT8, 1, name);
        return address;
    }

    int64_t* checked_count(int64_t* address, const std::string& name) const
    {
        return address != nullptr ? checked_scalar(address, SPROCKET_INT64, name) : nullptr;
    }

    /// Answers a query for the workspace, and returns whether there is more to do. The workspace starts with the
    /// `own_bytes` of the routine, and the rest is for its operands.
    [[nodiscard]] bool proceeds_with(std::size_t own_bytes, std::initializer_list<const operand*> operands = {});

    /// One of those operands in its form. If the call's result goes to the host, this waits too.
    const matrix_view& prepared(const operand& given);

    /// Where kernels report a damaged operand.
    int32_t* defect() const { return options_.defect != nullptr ? options_.defect : ctx_.defect_flag(); }

    /// Enqueues a look at the offsets of `a`, and returns where its verdict will be: null if none is needed.
    const form* look_at_offsets(const matrix_view& a, std::size_t own_bytes);
    /// The same for an operand without indices, which needs no verdict. If the call's result goes to the host, this
    /// waits, and throws for a defect.
    void check_offsets(const operand& given);

private:
    context& ctx_;
    device_scope current_;
    sprocket_algebra_options options_{};
    std::size_t taken_bytes_ = 0;
    std::deque<matrix_in_form> prepared_;
    std::optional<scratch<offset_check>> offsets_;
};

void require_supported(bool holds, const std::string& sentence);
bool is_floating(value_type type);
void require_summable(value_type type, bool takes_complex, const std::string& name);

operand checked_operand(const sprocket_matrix& matrix, const char* name, bool with_values = true);

/// The values of a matrix that may lack its index arrays, as a dense matrix.
dense_view checked_elements(const sprocket_matrix& matrix, const std::string& name);

/// A dense vector is one row. A sparse one is the diagonal of a COO matrix, so that whatever sorts those sorts it.
operand checked_vector(const sprocket_matrix& vector, const char* name);

} // namespace sprocket::detail
