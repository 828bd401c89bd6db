// What libsprocket offers its two fronts, the drop-in and the overlay. Not installed, and free to change.
#pragma once

#include "backends/gpu/algebra/multiply.hpp"
#include "backends/gpu/algebra/reduce.hpp"
#include "backends/gpu/formats/block.hpp"
#include "backends/gpu/formats/coo.hpp"
#include "backends/gpu/formats/hyb.hpp"
#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/gather.hpp"
#include "backends/gpu/sort/sort.hpp"
#include "model/error.hpp"
#include "model/overlap.hpp"
#include "plan/in_form.hpp"
