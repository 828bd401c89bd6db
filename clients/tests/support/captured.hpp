#pragma once

#include "tests/support/guarded.hpp"

#include <functional>

namespace clients::tests {

/// Work on the test stream, captured into a graph.
class captured {
public:
    explicit captured(const std::function<void()>& work)
    {
        check_hip(hipStreamBeginCapture(test_stream(), hipStreamCaptureModeGlobal));
        EXPECT_NO_THROW(work());
        check_hip(hipStreamEndCapture(test_stream(), &graph_));
        check_hip(hipGraphInstantiateWithFlags(&executable_, graph_, 0));
    }
    captured(const captured&) = delete;
    ~captured()
    {
        EXPECT_EQ(hipGraphExecDestroy(executable_), hipSuccess);
        EXPECT_EQ(hipGraphDestroy(graph_), hipSuccess);
    }

    void replay() const { check_hip(hipGraphLaunch(executable_, test_stream())); }

private:
    hipGraph_t graph_ = nullptr;
    hipGraphExec_t executable_ = nullptr;
};

} // namespace clients::tests
