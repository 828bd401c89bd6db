#pragma once

#include <mpi.h>

#include <algorithm>

namespace bench::ranks {

/// The least of five runs, each as long as its slowest rank takes. prepare() is outside the time.
template <class Prepare, class Work>
double seconds_of(Prepare prepare, Work work)
{
    double least = 1e300;
    for (int run = 0; run < 5; ++run) {
        prepare();
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        work();
        double taken = MPI_Wtime() - start;
        MPI_Allreduce(MPI_IN_PLACE, &taken, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        least = std::min(least, taken);
    }
    return least;
}

} // namespace bench::ranks
