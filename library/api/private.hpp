// What libsprocket offers its two fronts, the drop-in and the overlay. Not installed, and free to change.
#pragma once

#include "algebra/multiply.hpp"
#include "algebra/reduce.hpp"
#include "api/sprocket/inspect.hpp"
#include "convert/block.hpp"
#include "convert/coo.hpp"
#include "convert/from_dense.hpp"
#include "convert/gather.hpp"
#include "convert/hyb.hpp"
#include "convert/prune.hpp"
#include "convert/sort.hpp"
#include "convert/to_dense.hpp"
#include "convert/transpose.hpp"
#include "core/error.hpp"
#include "primitives/arrays.hpp"
