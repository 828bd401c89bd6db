// Every buffer has just the reported size, between guards, at the worst alignment and with any content.
#include "tests/robustness/trial.hpp"

namespace clients::tests {
namespace {

using Workspace = EachFamily;

TEST_P(Workspace, NeedsNoMoreThanItsSizeAndNoAlignmentOrContent)
{
    const session with;
    int turn = 0;
    for (const unsigned char content : {garbage, std::uint8_t{0xff}, std::uint8_t{0}}) {
        const bool takes_complex = (GetParam().demands & real_values) == 0;
        ++turn;
        settings given = settings::varied(value_types[turn % (takes_complex ? 4 : 2)], turn);
        given.lends_workspace = true;
        given.misaligns_buffers = content != 0;
        given.buffer_content = content;
        given.perform = [](const call& each) {
            const snapshot before(each);
            each.succeed();
            before.expect_unchanged(false);
        };
        GetParam().run(with, sample_matrix(), given);
    }
}

/// Under compute-sanitizer's initcheck, this shows any read of scratch memory that nothing wrote.
TEST_P(Workspace, MayBeFreshMemory)
{
    settings given;
    given.lends_workspace = true;
    given.fresh_buffers = true;
    GetParam().run(session(), sample_matrix(), given);
}

INSTANTIATE_FOR_EACH_FAMILY(Workspace);

} // namespace
} // namespace clients::tests
