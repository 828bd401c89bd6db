// Every call makes progress beside a kernel that holds nearly all of the GPU and waits for its result.
#include "tests/support/neighbour.hpp"

#include "tests/robustness/trial.hpp"

namespace clients::tests {
namespace {

using Neighbour = EachFamily;

TEST_P(Neighbour, NeedsOnlyAFewMultiprocessors)
{
    const session with;
    settings given;
    GetParam().run(with, sample_matrix(), given);
    given.perform = [](const call& each) {
        EXPECT_TRUE(finishes_beside_a_neighbour([&] {
            each.succeed();
            check_hip(hipStreamSynchronize(test_stream()));
        })) << each.name;
    };
    GetParam().run(with, sample_matrix(), given);
}

INSTANTIATE_FOR_EACH_FAMILY(Neighbour);

} // namespace
} // namespace clients::tests
