#include "primitives/scan.hpp"

#include "core/dispatch.hpp"
#include "primitives/block.hpp"

namespace sprocket::detail {

namespace {

using tile = tuning::short_scan;

struct read_count {
    index_array counts;
    SPROCKET_DEVICE int64_t operator()(int64_t i) const { return counts.get(i); }
};

struct read_bit_count {
    const platform::bit_group* groups;
    SPROCKET_DEVICE int64_t operator()(int64_t i) const { return platform::count_bits{}(groups[i]); }
};

template <class Read>
__global__ void SPROCKET_LAUNCH_BOUNDS(tile::threads, 0) short_scan_kernel(Read read, index_array out, int count)
{
    const int rounds = static_cast<int>(divide_up(count, tile::threads));
    const int first = thread_index() * rounds;
    int64_t items[tile::items];
    int64_t own_sum = 0;
    SPROCKET_UNROLL
    for (int k = 0; k < tile::items; ++k) {
        items[k] = k < rounds && first + k + 1 < count ? read(first + k) : 0;
        own_sum += items[k];
    }
    int64_t sum = block_exclusive_sum<tile::threads>(own_sum).before;
    SPROCKET_UNROLL
    for (int k = 0; k < tile::items; ++k) {
        if (k < rounds && first + k < count) {
            out.set(first + k, sum);
        }
        sum += items[k];
    }
}

void vendor_sum(void* storage, std::size_t& bytes, index_array items, int64_t count, hipStream_t stream)
{
    with_index(items.wide, [&](auto index) {
        using Sum = decltype(index);
        auto* const sums = static_cast<Sum*>(items.data);
        check(platform::exclusive_sum<Sum>(storage, bytes, sums, sums, items.base, count, stream), "run a scan");
    });
}

} // namespace

prefix_sum::prefix_sum(workspace& memory, int64_t most_items, bool wide)
{
    if (most_items > tile::size) {
        vendor_sum(nullptr, bytes_, {nullptr, wide, 0}, most_items, nullptr);
    }
    storage_ = memory.take_bytes(static_cast<int64_t>(bytes_));
}

void prefix_sum::operator()(context& ctx, index_array items, int64_t count) const
{
    if (count <= tile::size) {
        launch(ctx, short_scan_kernel<read_count>, {1, tile::threads}, {items.without_base()}, items,
               static_cast<int>(count));
        return;
    }
    std::size_t bytes = bytes_;
    vendor_sum(storage_, bytes, items, count, stream_of(ctx));
}

prefix_bit_count::prefix_bit_count(workspace& memory, int64_t most_groups)
{
    if (most_groups > tile::size) {
        check(platform::exclusive_bit_count(nullptr, bytes_, nullptr, nullptr, most_groups, nullptr), "size a scan");
    }
    storage_ = memory.take_bytes(static_cast<int64_t>(bytes_));
}

void prefix_bit_count::operator()(context& ctx, const platform::bit_group* groups, int64_t* before, int64_t count) const
{
    if (count <= tile::size) {
        launch(ctx, short_scan_kernel<read_bit_count>, {1, tile::threads}, {groups}, index_array(before),
               static_cast<int>(count));
        return;
    }
    std::size_t bytes = bytes_;
    check(platform::exclusive_bit_count(storage_, bytes, groups, before, count, stream_of(ctx)), "run a scan");
}

} // namespace sprocket::detail
