// The collectives that MPI supplies.
#include "tests/distributed/world.hpp"

#include <numeric>

namespace clients::tests {
namespace {

using std::int64_t;

TEST(Mpi, RefusesWhatIsNoGroup)
{
    sprocket_group group{};
    EXPECT_TRUE(fails(sprocket_group_from_mpi(MPI_COMM_NULL, &group), SPROCKET_INVALID_ARGUMENT, "MPI_COMM_NULL"));
    EXPECT_TRUE(fails(sprocket_group_from_mpi(MPI_COMM_SELF, nullptr), SPROCKET_INVALID_ARGUMENT, "group is null"));
    EXPECT_EQ(sprocket_group_from_mpi(MPI_COMM_SELF, &group), SPROCKET_SUCCESS);
    EXPECT_EQ(group.size, 1);
}

/// It takes over 4 GB, so it runs only when asked for.
TEST(Mpi, DISABLED_SendsMoreThan2To31Bytes)
{
    constexpr int64_t words = (int64_t{1} << 28) + 1000;
    const sprocket_group& group = world();
    const int last = group.size - 1;
    std::vector<int64_t> sent(group.rank == 0 ? words : 0);
    std::vector<int64_t> received(group.rank == last ? words : 0);
    std::iota(sent.begin(), sent.end(), 0);
    index_list send_starts(group.size + 1, 0);
    index_list receive_starts(group.size + 1, static_cast<int64_t>(received.size() * sizeof(int64_t)));
    send_starts.back() = static_cast<int64_t>(sent.size() * sizeof(int64_t));
    receive_starts.front() = 0;
    EXPECT_EQ(group.all_to_all(group.user, sent.data(), send_starts.data(), received.data(), receive_starts.data(), 0),
              0);
    int64_t expected = 0;
    EXPECT_TRUE(std::all_of(received.begin(), received.end(), [&](int64_t word) { return word == expected++; }));
}

} // namespace
} // namespace clients::tests
