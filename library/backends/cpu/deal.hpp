#pragma once

#include "backends/context.hpp"
#include "backends/dealing.hpp"

namespace sprocket::detail::cpu {

void deal(context& ctx, const dealing& job);

} // namespace sprocket::detail::cpu
