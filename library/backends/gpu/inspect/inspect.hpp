// Finding out what form a sparse matrix has, and acting on that without the host. backends/backend.hpp and step.hpp
// have the contracts.
#pragma once

#include "backends/context.hpp"
#include "backends/step.hpp"

namespace sprocket::detail {

form find_form(context& ctx, const matrix_view& a);
sprocket_finding find_defect(context& ctx, const matrix_view& a, sprocket_form wanted, int stride);

std::size_t inspect_bytes(const step& work);
void inspect(context& ctx, const step& work);

void gate(context& ctx, const step& work);
std::size_t join_bytes(const step& work);
void join(context& ctx, const step& work);

} // namespace sprocket::detail
