// What libsprocket offers its two fronts, the drop-in and the overlay. Not installed, and free to change.
#pragma once

#include "api/sprocket/inspect.hpp"
#include "backends/gpu/algebra/multiply.hpp"
#include "backends/gpu/algebra/reduce.hpp"
#include "backends/gpu/formats/block.hpp"
#include "backends/gpu/formats/coo.hpp"
#include "backends/gpu/formats/from_dense.hpp"
#include "backends/gpu/formats/hyb.hpp"
#include "backends/gpu/formats/to_dense.hpp"
#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/gather.hpp"
#include "backends/gpu/select/prune.hpp"
#include "backends/gpu/sort/sort.hpp"
#include "backends/gpu/sort/transpose.hpp"
#include "model/error.hpp"
