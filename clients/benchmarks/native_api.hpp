// Lets a family time the native API.
#pragma once

#include "benchmarks/contest.hpp"
#include "benchmarks/matrix.hpp"

#include <sprocket/sprocket.hpp>

namespace bench {

sprocket_value_type native_type(value_type type);
sprocket_matrix typed(sprocket_matrix view, sprocket_value_type type, const device_buffer& values);

sprocket_matrix view_of(const device_csr& a);
sprocket_matrix view_of(const host_dense& shape, const device_buffer& values);

/// `a` as COO, with these rows in place of its offsets.
sprocket_matrix view_of(const device_csr& a, const device_buffer& rows);

/// `source` with what is known of it, if the trial states that.
sprocket_matrix stated(const trial& trial, sprocket_matrix source, sprocket_known known = SPROCKET_KNOWN_CANONICAL);

/// The plan's workspace is the trial's.
sprocket::plan planned(trial& trial, const sprocket_matrix& source, const sprocket::rule& how,
                       const sprocket_matrix& target);

/// Times the count, with its wait, and the fill.
void time_conversion(trial& trial, const sprocket_matrix& source, const sprocket::rule& how, device_csr& result);

/// Times the fill alone, for a target whose size is known.
void time_fill(trial& trial, const sprocket_matrix& source, const sprocket::rule& how, const sprocket_matrix& target,
               const trial::step& poison);

} // namespace bench
