#include "tests/distributed/world.hpp"

namespace clients::tests {

const sprocket_group& world()
{
    static const sprocket_group group = [] {
        sprocket_group made{};
        sprocket::check(sprocket_group_from_mpi(MPI_COMM_WORLD, &made));
        return made;
    }();
    return group;
}

index_list cuts_of(std::int64_t count, dice& roll)
{
    index_list cuts{0, count};
    for (int rank = 1; rank < world().size; ++rank) {
        cuts.push_back(roll.one_in(4) ? cuts.back() : roll.below(count + 1));
    }
    std::sort(cuts.begin(), cuts.end());
    return cuts;
}

watched_context::watched_context()
    : memory(
          [this](std::size_t bytes) {
              void* taken = nullptr;
              return requests++ != refused_request && hipMalloc(&taken, bytes) == hipSuccess ? taken : nullptr;
          },
          [](void* taken) {
              check_hip(hipStreamSynchronize(test_stream()));
              check_hip(hipFree(taken));
          }),
      context(test_stream())
{
    context.set_allocator(&memory);
}

} // namespace clients::tests

int main(int argc, char** argv)
{
    MPI_Init(&argc, &argv);
    testing::InitGoogleTest(&argc, argv);
    const int result = RUN_ALL_TESTS();
    MPI_Finalize();
    return result;
}
