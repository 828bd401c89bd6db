#include "distributed/group.hpp"

#include "backends/pinned.hpp"
#include "model/checks.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>

namespace sprocket::detail {

namespace {

std::vector<int64_t> scaled(std::vector<int64_t> starts, int factor)
{
    for (int64_t& start : starts) {
        start *= factor;
    }
    return starts;
}

} // namespace

group::group(const sprocket_group* given) : given_(read_struct(given, "group"))
{
    require(rank() >= 0 && rank() < size(), "group.rank is not from 0 to below group.size");
    require(given_.all_reduce != nullptr && given_.all_to_all != nullptr, "group.all_reduce or all_to_all is null");
}

void group::sum(int64_t* numbers, int64_t count) const
{
    require(given_.all_reduce(given_.user, numbers, count) == 0, "group.all_reduce failed", SPROCKET_DEVICE_ERROR);
}

void group::all_to_all(const void* send, const traffic& bytes, void* receive, bool on_device) const
{
    const int result =
        given_.all_to_all(given_.user, send, bytes.sent.data(), receive, bytes.received.data(), on_device ? 1 : 0);
    require(result == 0, "group.all_to_all failed", SPROCKET_DEVICE_ERROR);
}

/// It allocates nothing before its last collective, since the failure may be a lack of memory.
void group::agree_on(sprocket_status own) const
{
    const auto fails_below = [&](int end) {
        int64_t failures = own != SPROCKET_SUCCESS && rank() < end ? 1 : 0;
        sum(&failures, 1);
        return failures != 0;
    };
    if (!fails_below(size())) {
        return;
    }
    int first = 0;
    for (int end = size(); end - first > 1;) {
        const int middle = first + (end - first) / 2;
        (fails_below(middle) ? end : first) = middle;
    }
    // A sum to which one rank contributes is a broadcast.
    int64_t report[64] = {};
    char* const sentence = reinterpret_cast<char*>(report + 1);
    if (rank() == first) {
        report[0] = own;
        std::snprintf(sentence, sizeof report - sizeof *report, "on rank %d: %.480s", first, last_error());
    }
    sum(report, std::size(report));
    throw error(static_cast<sprocket_status>(report[0]), sentence);
}

std::vector<int64_t> group::starts_of(int64_t own) const
{
    std::vector<int64_t> starts;
    together([&] { starts.resize(size() + 1); });
    starts[rank() + 1] = own;
    sum(starts.data(), size() + 1);
    for (int r = 0; r < size(); ++r) {
        // All ranks see the same numbers, so they all throw or none does.
        require(!__builtin_add_overflow(starts[r], starts[r + 1], &starts[r + 1]),
                "the ranks' sizes add up to more than 64 bits hold", SPROCKET_OVERFLOW);
    }
    return starts;
}

void group::require_same(std::initializer_list<shared_argument> arguments) const
{
    std::vector<int64_t> of_first;
    together([&] {
        for (const shared_argument& each : arguments) {
            of_first.push_back(rank() == 0 ? each.value : 0);
        }
    });
    sum(of_first.data(), static_cast<int64_t>(of_first.size()));
    together([&] {
        auto expected = of_first.begin();
        for (const shared_argument& each : arguments) {
            if (each.value != *expected++) {
                throw error(SPROCKET_INVALID_ARGUMENT, std::string(each.name) + " differs from that of rank 0");
            }
        }
    });
}

void group::announce(traffic& items) const
{
    std::vector<int64_t> counts;
    traffic one_each;
    together([&] {
        counts = items.received = one_each.sent = items.sent;
        std::adjacent_difference(counts.begin(), counts.end(), counts.begin());
        std::iota(one_each.sent.begin(), one_each.sent.end(), 0);
        one_each.sent = one_each.received = scaled(one_each.sent, sizeof(int64_t));
    });
    all_to_all(&counts[1], one_each, &items.received[1], false);
    std::partial_sum(items.received.begin(), items.received.end(), items.received.begin());
}

device_memory group::send(context& ctx, const void* items, int item_bytes, const traffic& counted) const
{
    const bool is_staged = ctx.runs_kernels() && given_.takes_device_memory == 0;
    traffic bytes;
    device_memory received;
    device_memory outgoing;
    device_memory incoming;
    together([&] {
        bytes = {scaled(counted.sent, item_bytes), scaled(counted.received, item_bytes)};
        received = ctx.allocate(greater<int64_t>(bytes.received.back(), 1));
        if (is_staged) {
            outgoing = allocate_pinned(bytes.sent.back());
            incoming = allocate_pinned(bytes.received.back());
        }
        if (is_staged && bytes.sent.back() != 0) {
            ctx.read(outgoing.get(), items, bytes.sent.back());
        }
        ctx.wait();
    });
    if (is_staged) {
        all_to_all(outgoing.get(), bytes, incoming.get(), false);
    } else {
        all_to_all(items, bytes, received.get(), ctx.runs_kernels());
    }
    // Also for a rank that stages nothing, since others may.
    together([&] { upload(ctx, received.get(), incoming.get(), is_staged ? bytes.received.back() : 0); });
    return received;
}

} // namespace sprocket::detail
