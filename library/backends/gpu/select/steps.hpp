// The steps that drop entries, as backends/step.hpp defines them. Kept entries stay in order.
#pragma once

#include "backends/context.hpp"
#include "backends/step.hpp"

namespace sprocket::detail {

std::size_t mark_bytes(const step& work);
void mark(context& ctx, const step& work);
void compact(context& ctx, const step& work);
void list_marked(context& ctx, const step& work);
void keep_marked(context& ctx, const step& work);

// As backend::run_together.
void count_keys_together(context& ctx, const step* steps, int count);
void zero_dropped_together(context& ctx, const step* steps, int count);

std::size_t filter_bytes(const step& work);
void filter(context& ctx, const step& work);
void filter_counted(context& ctx, const step& work);
void count_per_row(context& ctx, const step& work);

std::size_t merge_bytes(const step& work);
void merge(context& ctx, const step& work);

void two_of_four(context& ctx, const step& work);
void n_of_m(context& ctx, const step& work);
std::size_t keep_largest_bytes(const step& work);
void keep_largest(context& ctx, const step& work);
void zero_dropped(context& ctx, const step& work);

void report(context& ctx, const step& work);

} // namespace sprocket::detail
