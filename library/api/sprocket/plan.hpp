// A pipeline, the memory it works in, and what one call leaves for the next.
#pragma once

#include "backends/call_order.hpp"
#include "backends/gpu/pipeline/pipeline.hpp"

#include <optional>
#include <vector>

namespace sprocket::detail {

class plan {
public:
    plan(context& ctx, const sprocket_matrix* source, const sprocket_rule* rule, const sprocket_matrix* target);
    plan(const plan&) = delete;
    plan& operator=(const plan&) = delete;
    ~plan();

    std::size_t workspace_bytes() const { return workspace_bytes_; }
    void set_workspace(void* buffer, std::size_t bytes);

    int64_t count();
    void fill(const sprocket_matrix* target);
    void convert(const sprocket_matrix* target, sprocket_outcome* outcome);
    void refresh(const void* source_values, void* target_values);

private:
    void lay_out(void* buffer);
    const pipeline& stages();
    void require_no_capture(const char* sentence) const;
    int64_t run_count();
    void route(const void* source_values, void* target_values);
    template <class Write>
    void write(any_view target, Write write_arrays);

    context& ctx_;
    conversion job_;
    sprocket_matrix planned_target_;
    std::size_t workspace_bytes_ = 0;
    call_order order_;
    device_memory pooled_;
    std::optional<pipeline> stages_;
    std::optional<int64_t> counted_;

    /// The last block is in use. The smaller ones before it stay, since captured graphs may point at them.
    std::vector<device_memory> positions_;
    int64_t position_capacity_ = 0;
    std::optional<any_view> traced_; ///< the latest target, with positions for values
};

} // namespace sprocket::detail
