// Giving a routine its threads, its scratch and its place in the context's order of work.
#pragma once

#include "backends/context.hpp"
#include "backends/cpu/team.hpp"

#include <cstring>

namespace sprocket::detail::cpu {

/// work(team). On a stream it runs after this returns, so it captures by value.
template <class Work>
void enqueue(context& ctx, const Work& work)
{
    ctx.enqueue([work, threads = ctx.threads()] { work(team(threads)); });
}

/// What work(team, result) leaves.
template <class Result, class Work>
Result wait_for(context& ctx, const Work& work)
{
    int64_t words[divide_up(sizeof(Result), sizeof(int64_t))];
    ctx.receive(words, std::size(words),
                [&](int64_t* mail) { enqueue(ctx, [=](team crew) { work(crew, reinterpret_cast<Result*>(mail)); }); });
    Result result;
    std::memcpy(&result, words, sizeof result);
    return result;
}

/// Points a null `buffer` at memory from the context's pool, which the result owns.
inline device_memory take_unless_given(context& ctx, void*& buffer, std::size_t bytes)
{
    device_memory pooled = buffer == nullptr && bytes != 0 ? ctx.allocate(bytes) : nullptr;
    buffer = pooled != nullptr ? pooled.get() : buffer;
    return pooled;
}

} // namespace sprocket::detail::cpu
