// Comes first in every file of the overlay for hipSPARSE. That exports the very names that the routines have, so here
// the routines are hidden and get other symbols.
#pragma once

#include <hipsparse/hipsparse-export.h>

#undef HIPSPARSE_EXPORT
#define HIPSPARSE_EXPORT

#include "api/overlay/routines.hpp"

#include <hipsparse/hipsparse.h>

#define SPROCKET_RENAME(name) extern "C" decltype(hipsparse##name) hipsparse##name asm("routine_" #name);

// NOLINTBEGIN(readability-redundant-declaration): it adds the symbol
SPROCKET_SERVED_OVER_HIPSPARSE(SPROCKET_RENAME)
SPROCKET_STATEFUL_ROUTINES(SPROCKET_RENAME)
// NOLINTEND(readability-redundant-declaration)
