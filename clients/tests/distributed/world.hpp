// Every rank runs every test, draws the same whole input, and keeps its own share. No test may return early on one
// rank, so these use EXPECT and never ASSERT.
#pragma once

#include "common/counting.hpp"
#include "tests/support/conversions.hpp"
#include "tests/support/random_case.hpp"

#include <sprocket/mpi.h>

namespace clients::tests {

/// MPI_COMM_WORLD.
const sprocket_group& world();

/// Cuts `count` items into a range for each rank, at random. Ranges are often empty.
index_list cuts_of(std::int64_t count, dice& roll);

/// check(is the culprit, words that name it), with each rank as the culprit in turn.
template <class Check>
void with_each_culprit(Check check)
{
    for (int culprit = 0; culprit < world().size; ++culprit) {
        SCOPED_TRACE(culprit);
        check(world().rank == culprit, "on rank " + std::to_string(culprit) + ": ");
    }
}

/// A context on the test stream whose memory is counted, and refused at one chosen request.
struct watched_context {
    watched_context();

    int requests = 0;
    int refused_request = -1;
    counting_allocator memory;
    sprocket::context context;
};

} // namespace clients::tests
