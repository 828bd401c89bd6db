#include "benchmarks/native_api.hpp"

#include "benchmarks/families.hpp"

namespace bench {

sprocket_value_type native_type(value_type type)
{
    if (type.is_complex) {
        return type.is_double ? SPROCKET_COMPLEX128 : SPROCKET_COMPLEX64;
    }
    return type.is_double ? SPROCKET_FLOAT64 : SPROCKET_FLOAT32;
}

sprocket_matrix typed(sprocket_matrix view, sprocket_value_type type, const device_buffer& values)
{
    view.value_type = type;
    view.values = values.get();
    return view;
}

sprocket_matrix view_of(const device_csr& a)
{
    sprocket_matrix view = sprocket::csr<void, int>(a.rows, a.columns, a.entries, a.offsets.get());
    view.column_indices = a.indices.get();
    view.offset_type = view.index_type = a.width == index_width::wide ? SPROCKET_INDEX64 : SPROCKET_INDEX32;
    return typed(view, native_type(a.type), a.values);
}

sprocket_matrix view_of(const host_dense& shape, const device_buffer& values)
{
    const auto order = shape.order == dense_order::row_major ? SPROCKET_ROW_MAJOR : SPROCKET_COLUMN_MAJOR;
    return typed(sprocket::dense<void>(shape.rows, shape.columns, nullptr, order), native_type(shape.values.type),
                 values);
}

sprocket_matrix view_of(const device_csr& a, const device_buffer& rows)
{
    sprocket_matrix view = view_of(a);
    view.format = SPROCKET_COO;
    view.offsets = nullptr;
    view.row_indices = rows.get();
    return view;
}

sprocket_matrix stated(const trial& trial, sprocket_matrix source, sprocket_known known)
{
    source.known = trial.states_form() ? known : SPROCKET_KNOWN_NOTHING;
    return source;
}

sprocket::plan planned(trial& trial, const sprocket_matrix& source, const sprocket::rule& how,
                       const sprocket_matrix& target)
{
    const bool is_shuffled = how.assembly != SPROCKET_ASSEMBLE_NONE;
    const sprocket_known known = is_shuffled ? SPROCKET_KNOWN_WELL_FORMED : SPROCKET_KNOWN_CANONICAL;
    sprocket::plan plan(sprocket::context(), stated(trial, source, known), how, target);
    plan.set_workspace(trial.workspace(plan.workspace_size()), plan.workspace_size());
    return plan;
}

void time_conversion(trial& trial, const sprocket_matrix& source, const sprocket::rule& how, device_csr& result)
{
    sprocket::plan plan = planned(trial, source, how, view_of(result));
    count_and_fill(
        trial, result, [&](int* total) { *total = static_cast<int>(plan.count()); },
        [&] { plan.fill(view_of(result)); });
}

void time_fill(trial& trial, const sprocket_matrix& source, const sprocket::rule& how, const sprocket_matrix& target,
               const trial::step& poison)
{
    sprocket::plan plan = planned(trial, source, how, target);
    trial.time([&] { plan.fill(target); }, poison);
}

} // namespace bench
