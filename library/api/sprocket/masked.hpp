// For tests, which must be able to try each kernel of the masked product on any input.
#pragma once

#include "backends/routines.hpp"

namespace sprocket::detail {

/// sprocket_masked_product() with all dot products given to `kernel`. The enums are valid, and failures are thrown.
SPROCKET_PRIVATE void masked_product_by(dot_kernel kernel, sprocket_context* context, sprocket_semiring semiring,
                                        const sprocket_matrix* mask, sprocket_mask_kind mask_kind,
                                        const sprocket_matrix* a, const sprocket_matrix* b, const sprocket_matrix* c,
                                        int64_t* entries, const sprocket_algebra_options* options);

} // namespace sprocket::detail
