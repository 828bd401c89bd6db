// What libsprocket offers its two fronts, the drop-in and the overlay. Not installed, and free to change.
#pragma once

#include "backends/routines.hpp"
#include "model/error.hpp"
#include "model/overlap.hpp"
#include "plan/in_form.hpp"
