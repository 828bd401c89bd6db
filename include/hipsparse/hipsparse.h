/**
 * @file
 * hipSPARSE's conversion API as of ROCm 6, 7 and later, implemented by Sprocket.
 *
 * These rules hold throughout.
 * - S, D, C and Z in a name stand for float, double, hipComplex and hipDoubleComplex; X takes no values.
 * - A routine that is given a hipDataType takes those four, and any others that it names. The rest are NOT_SUPPORTED.
 * - Arrays and buffers are device memory, and buffer sizes go to the host. Thresholds and totals are wherever the
 *   handle's pointer mode says.
 * - Work goes to the handle's stream. A call waits to deliver a value to the host, and otherwise only where it says so.
 * - A null pointer, a negative size, a scalar out of range or a value that is not in its enum gives INVALID_VALUE, and
 *   nothing is written. An array of no elements may be null.
 * - With a zero dimension a typed routine succeeds whatever its pointers are. It writes the offsets, counts and total
 *   of an empty result through those that are not null.
 * - A buffer may have any alignment and any content. Only the sorts ever ask for 0 bytes.
 * - A conversion whose output starts inside one of its inputs gives INVALID_VALUE.
 * - A result too large for its index type gives INSUFFICIENT_RESOURCES.
 * - A call that has to wait gives NOT_SUPPORTED under graph capture, and leaves the capture valid.
 * - Index arrays are trusted. A handle that is created with SPROCKET_CHECK=1 in the environment validates them in every
 *   call outside a capture, which waits, and gives INVALID_VALUE for a defect.
 */
#ifndef HIPSPARSE_H
#define HIPSPARSE_H

#include "hipsparse-block.h"
#include "hipsparse-dense.h"
#include "hipsparse-descriptors.h"
#include "hipsparse-export.h"
#include "hipsparse-handle.h"
#include "hipsparse-product.h"
#include "hipsparse-prune.h"
#include "hipsparse-reorder.h"
#include "hipsparse-types.h"
#include "hipsparse-vector.h"
#include "hipsparse-version.h"

#endif
