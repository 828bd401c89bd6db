// The ranks that work together, and the rule that keeps them from hanging: whatever can fail on one rank runs inside
// together(), and between two of those a rank does nothing but collectives.
#pragma once

#include "backends/context.hpp"
#include "model/error.hpp"

#include <sprocket/distributed.h>

#include <vector>

namespace sprocket::detail {

/// A number that must be the same on all ranks, and what messages call it.
struct shared_argument {
    const char* name;
    int64_t value;
};

/// Where each rank's items start among those that this rank sends, and among those that it receives. Both end with the
/// total.
struct traffic {
    std::vector<int64_t> sent;
    std::vector<int64_t> received;
};

class group {
public:
    explicit group(const sprocket_group* given);

    int rank() const { return given_.rank; }
    int size() const { return given_.size; }

    /// Runs work(). If that throws on any rank, all throw what the first of those did.
    template <class Work>
    void together(Work work) const
    {
        agree_on(guarded(work));
    }

    void sum(int64_t* numbers, int64_t count) const;
    /// The sums of `own` over the ranks before each rank, and last over all.
    std::vector<int64_t> starts_of(int64_t own) const;
    void require_same(std::initializer_list<shared_argument> arguments) const;

    /// Finds what each rank will receive, from what each will send.
    void announce(traffic& items) const;
    /// Sends items from the context's memory, and returns those received.
    device_memory send(context& ctx, const void* items, int item_bytes, const traffic& counted) const;

private:
    void agree_on(sprocket_status own) const;
    void all_to_all(const void* send, const traffic& bytes, void* receive, bool on_device) const;

    sprocket_group given_;
};

} // namespace sprocket::detail
