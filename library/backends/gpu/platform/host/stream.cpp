#include "backends/gpu/platform/host/stream.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

using namespace sprocket::detail::host;

struct sprocketHostGraph {
    std::vector<task> tasks;
};

struct sprocketHostStream {
    int device = active_device();
    bool waits_for_null_stream = true;
    std::deque<task> pending;
    std::unique_ptr<sprocketHostGraph> capture;
    bool capture_broken = false;
};

namespace {

/// One recording of an event. Until it has a time, its stream exists and still holds it.
struct milestone {
    hipStream_t stream;
    std::optional<std::chrono::steady_clock::time_point> time;
};

std::vector<hipStream_t>& streams()
{
    static auto* const all = new std::vector<hipStream_t>;
    return *all;
}

hipError_t first_failure(hipError_t earlier, hipError_t later)
{
    return earlier != hipSuccess ? earlier : later;
}

template <class Done>
hipError_t run_until(sprocketHostStream& stream, Done done)
{
    hipError_t result = hipSuccess;
    while (!stream.pending.empty() && !done()) {
        const task work = std::move(stream.pending.front());
        stream.pending.pop_front();
        result = first_failure(result, work());
    }
    return result;
}

hipError_t drain(sprocketHostStream& stream)
{
    return run_until(stream, [] { return false; });
}

/// All of them, or those that the current device's null stream waits for.
hipError_t drain_streams(bool all)
{
    hipError_t result = hipSuccess;
    for (hipStream_t stream : streams()) {
        if (all || (stream->waits_for_null_stream && stream->device == active_device())) {
            result = first_failure(result, drain(*stream));
        }
    }
    return result;
}

hipError_t reach(const std::shared_ptr<milestone>& point)
{
    const auto reached = [&] { return !point || point->time.has_value(); };
    return reached() ? hipSuccess : run_until(*point->stream, reached);
}

} // namespace

struct sprocketHostEvent {
    int device = active_device();
    std::shared_ptr<milestone> latest;
};

namespace sprocket::detail::host {

std::recursive_mutex& device_lock()
{
    static std::recursive_mutex lock;
    return lock;
}

int device_of(hipStream_t stream)
{
    return stream != nullptr ? stream->device : active_device();
}

bool is_capturing(hipStream_t stream)
{
    return stream != nullptr && stream->capture != nullptr;
}

bool is_any_capturing()
{
    return std::any_of(streams().begin(), streams().end(), is_capturing);
}

hipError_t enqueue(hipStream_t stream, task work)
{
    return runtime_call([&] {
        if (stream == nullptr) {
            const hipError_t earlier = finish(nullptr);
            return first_failure(earlier, work());
        }
        if (stream->capture) {
            stream->capture->tasks.push_back(std::move(work));
        } else {
            stream->pending.push_back(std::move(work));
        }
        return hipSuccess;
    });
}

hipError_t submit(hipStream_t stream, task work)
{
    return runtime_call([&] {
        ++active_record().launches;
        return strikes(fault::launch) ? hipErrorLaunchOutOfResources : enqueue(stream, std::move(work));
    });
}

hipError_t finish(hipStream_t stream)
{
    if (is_capturing(stream)) {
        stream->capture_broken = true;
        return hipErrorStreamCaptureUnsupported;
    }
    return stream != nullptr ? drain(*stream) : drain_streams(false);
}

hipError_t finish_all()
{
    return drain_streams(true);
}

const char*& last_kernel_fault()
{
    thread_local const char* fault = "a kernel failed";
    return fault;
}

} // namespace sprocket::detail::host

hipError_t sprocketHostStreamCreateWithFlags(hipStream_t* stream, unsigned flags)
{
    return runtime_call([&] {
        auto created = std::make_unique<sprocketHostStream>();
        created->waits_for_null_stream = (flags & hipStreamNonBlocking) == 0;
        streams().push_back(created.get());
        *stream = created.release();
        return hipSuccess;
    });
}

hipError_t sprocketHostStreamCreate(hipStream_t* stream)
{
    return sprocketHostStreamCreateWithFlags(stream, hipStreamDefault);
}

hipError_t sprocketHostStreamDestroy(hipStream_t stream)
{
    return runtime_call([&] {
        const auto place = std::find(streams().begin(), streams().end(), stream);
        if (place == streams().end()) {
            return hipErrorInvalidResourceHandle;
        }
        streams().erase(place);
        const std::unique_ptr<sprocketHostStream> owned(stream);
        return drain(*owned);
    });
}

hipError_t sprocketHostStreamSynchronize(hipStream_t stream)
{
    return runtime_call([&] { return finish(stream); });
}

// Queries run the work too, or a polling loop would never end.
hipError_t sprocketHostStreamQuery(hipStream_t stream)
{
    return sprocketHostStreamSynchronize(stream);
}

hipError_t sprocketHostStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned /*flags*/)
{
    return runtime_call([&] { return enqueue(stream, [point = event->latest] { return reach(point); }); });
}

hipError_t sprocketHostEventCreateWithFlags(hipEvent_t* event, unsigned /*flags*/)
{
    return runtime_call([&] {
        if (strikes(fault::allocation)) {
            return hipErrorOutOfMemory;
        }
        *event = new sprocketHostEvent;
        return hipSuccess;
    });
}

hipError_t sprocketHostEventCreate(hipEvent_t* event)
{
    return sprocketHostEventCreateWithFlags(event, hipEventDefault);
}

hipError_t sprocketHostEventDestroy(hipEvent_t event)
{
    delete event;
    return hipSuccess;
}

hipError_t sprocketHostEventRecord(hipEvent_t event, hipStream_t stream)
{
    return runtime_call([&] {
        if (is_capturing(stream)) {
            return hipErrorNotSupported; // a capture follows one stream
        }
        if (event->device != device_of(stream)) {
            return hipErrorInvalidResourceHandle;
        }
        event->latest = std::make_shared<milestone>(milestone{stream, std::nullopt});
        return enqueue(stream, [point = event->latest] {
            point->time = std::chrono::steady_clock::now();
            return hipSuccess;
        });
    });
}

hipError_t sprocketHostEventSynchronize(hipEvent_t event)
{
    return runtime_call([&] { return reach(event->latest); });
}

hipError_t sprocketHostEventQuery(hipEvent_t event)
{
    return sprocketHostEventSynchronize(event);
}

hipError_t sprocketHostEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop)
{
    return runtime_call([&] {
        if (!start->latest || !stop->latest) {
            return hipErrorInvalidResourceHandle;
        }
        const auto from = start->latest->time;
        const auto to = stop->latest->time;
        if (!from || !to) {
            return hipErrorNotReady;
        }
        *milliseconds = std::chrono::duration<float, std::milli>(*to - *from).count();
        return hipSuccess;
    });
}

hipError_t sprocketHostStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode /*mode*/)
{
    return runtime_call([&] {
        if (stream == nullptr || stream->capture) {
            return hipErrorStreamCaptureUnsupported;
        }
        stream->capture = std::make_unique<sprocketHostGraph>();
        stream->capture_broken = false;
        return hipSuccess;
    });
}

hipError_t sprocketHostStreamEndCapture(hipStream_t stream, hipGraph_t* graph)
{
    return runtime_call([&] {
        if (!is_capturing(stream)) {
            return hipErrorIllegalState;
        }
        auto captured = std::move(stream->capture);
        *graph = stream->capture_broken ? nullptr : captured.release();
        return stream->capture_broken ? hipErrorStreamCaptureInvalidated : hipSuccess;
    });
}

hipError_t sprocketHostStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status)
{
    return runtime_call([&] {
        *status = hipStreamCaptureStatusNone;
        if (is_capturing(stream)) {
            *status = stream->capture_broken ? hipStreamCaptureStatusInvalidated : hipStreamCaptureStatusActive;
        }
        return hipSuccess;
    });
}

hipError_t sprocketHostGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph,
                                                 unsigned long long /*flags*/)
{
    return runtime_call([&] {
        *executable = new sprocketHostGraph(*graph);
        return hipSuccess;
    });
}

hipError_t sprocketHostGraphLaunch(hipGraphExec_t executable, hipStream_t stream)
{
    hipError_t result = hipSuccess;
    for (const task& work : executable->tasks) {
        result = first_failure(result, submit(stream, work));
    }
    return result;
}

hipError_t sprocketHostGraphDestroy(hipGraph_t graph)
{
    return runtime_call([&] {
        delete graph;
        return hipSuccess;
    });
}

hipError_t sprocketHostGraphExecDestroy(hipGraphExec_t executable)
{
    return sprocketHostGraphDestroy(executable);
}
