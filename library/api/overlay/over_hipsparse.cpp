// What the overlay exports over the vendor's hipSPARSE.
#include "api/overlay/frame.hpp"
#include "api/overlay/routines.hpp"
#include "api/overlay/vendor.hpp"

#define SPROCKET_VENDOR_PREFIX "hipsparse"

namespace sprocket::overlay {

const char* const vendor_prefix = SPROCKET_VENDOR_PREFIX;

SPROCKET_SERVED_OVER_HIPSPARSE(SPROCKET_SERVE)
SPROCKET_STATEFUL_ROUTINES(SPROCKET_PASS_ON)
SPROCKET_HYB_CONVERSIONS(SPROCKET_PASS_ON)
SPROCKET_ENTRY(Destroy, hipsparseDestroy, destroy(arguments...))

} // namespace sprocket::overlay
