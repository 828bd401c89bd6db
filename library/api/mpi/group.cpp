// The two collectives of a sprocket_group, on MPI.
#include "model/arithmetic.hpp"
#include "model/error.hpp"

#include <sprocket/mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <string_view>
#include <vector>

using namespace sprocket::detail;

namespace {

/// A communicator's Fortran handle is a number, so it fits in `user` and needs no memory.
MPI_Comm communicator_of(void* user)
{
    return MPI_Comm_f2c(static_cast<MPI_Fint>(reinterpret_cast<std::intptr_t>(user)));
}

void check(int result)
{
    require(result == MPI_SUCCESS, "a call of MPI failed", SPROCKET_INTERNAL_ERROR);
}

/// A datatype for each rank's bytes. Counts and displacements are ints, and would stop at 2^31.
class byte_ranges {
public:
    explicit byte_ranges(int ranks) : counts(ranks, 0), types(ranks, MPI_BYTE) {}
    byte_ranges(const byte_ranges&) = delete;
    byte_ranges& operator=(const byte_ranges&) = delete;

    ~byte_ranges()
    {
        for (MPI_Datatype& type : types) {
            if (type != MPI_BYTE) {
                MPI_Type_free(&type);
            }
        }
    }

    void describe(int rank, int64_t first, int64_t last)
    {
        constexpr int longest = 1 << 30;
        std::vector<int> lengths;
        std::vector<MPI_Aint> starts;
        for (; first < last; first += longest) {
            lengths.push_back(count_before(last, first, longest));
            starts.push_back(first);
        }
        if (!starts.empty()) {
            check(MPI_Type_create_hindexed(static_cast<int>(starts.size()), lengths.data(), starts.data(), MPI_BYTE,
                                           &types[rank]));
            check(MPI_Type_commit(&types[rank]));
            counts[rank] = 1;
        }
    }

    std::vector<int> counts;
    std::vector<MPI_Datatype> types;
};

int all_reduce(void* user, int64_t* numbers, int64_t count)
{
    return MPI_Allreduce(MPI_IN_PLACE, numbers, static_cast<int>(count), MPI_INT64_T, MPI_SUM, communicator_of(user));
}

int all_to_all(void* user, const void* send, const int64_t* send_starts, void* receive, const int64_t* receive_starts,
               int /*on_device*/)
{
    return guarded([&] {
        int ranks = 0;
        check(MPI_Comm_size(communicator_of(user), &ranks));
        byte_ranges sent(ranks);
        byte_ranges received(ranks);
        for (int rank = 0; rank < ranks; ++rank) {
            sent.describe(rank, send_starts[rank], send_starts[rank + 1]);
            received.describe(rank, receive_starts[rank], receive_starts[rank + 1]);
        }
        const std::vector<int> zeros(ranks, 0);
        check(MPI_Alltoallw(send, sent.counts.data(), zeros.data(), sent.types.data(), receive, received.counts.data(),
                            zeros.data(), received.types.data(), communicator_of(user)));
    });
}

bool takes_device_memory()
{
    [[maybe_unused]] const std::string_view backend = sprocket_backend();
    bool takes = false;
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
    takes = backend == "cuda" && MPIX_Query_cuda_support() != 0;
#endif
#if defined(MPIX_ROCM_AWARE_SUPPORT) && MPIX_ROCM_AWARE_SUPPORT
    takes = takes || (backend == "amd" && MPIX_Query_rocm_support() != 0);
#endif
    return takes;
}

} // namespace

sprocket_status sprocket_group_from_mpi(MPI_Comm communicator, sprocket_group* group)
{
    return guarded([&] {
        require(group != nullptr, "group is null");
        int is_initialized = 0;
        check(MPI_Initialized(&is_initialized));
        require(is_initialized != 0, "MPI is not initialised");
        require(communicator != MPI_COMM_NULL, "communicator is MPI_COMM_NULL");
        int is_between_groups = 0;
        check(MPI_Comm_test_inter(communicator, &is_between_groups));
        require(is_between_groups == 0, "communicator is an intercommunicator");

        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        void* const user = reinterpret_cast<void*>(std::intptr_t{MPI_Comm_c2f(communicator)});
        *group = {sizeof *group, 0, 0, all_reduce, all_to_all, user, takes_device_memory() ? 1 : 0};
        check(MPI_Comm_rank(communicator, &group->rank));
        check(MPI_Comm_size(communicator, &group->size));
    });
}
