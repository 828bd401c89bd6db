// A conversion's programs, the memory that they work in, and what one call leaves for the next.
#pragma once

#include "backends/call_order.hpp"
#include "plan/program.hpp"
#include "plan/ranking.hpp"
#include "plan/validation.hpp"

#include <map>
#include <tuple>

namespace sprocket::detail {

class plan {
public:
    plan(context& ctx, const sprocket_matrix& source, const sprocket_rule& rule, const sprocket_matrix& target,
         const ranking* ranked = nullptr);
    plan(const plan&) = delete;
    plan& operator=(const plan&) = delete;
    ~plan();

    context& owner() const { return ctx_; }

    std::size_t workspace_bytes() const;
    const std::string& explanation();
    void set_workspace(void* memory, std::size_t bytes);
    void set_source(const sprocket_matrix& source, const void* mask);

    int64_t count();
    void fill(const sprocket_matrix& target);
    void convert(const sprocket_matrix& target, sprocket_outcome* outcome);
    void refresh(const void* source_values, void* target_values);

    /// If one step with no workspace is all that a fill from a dense source does, that step, for the caller to run.
    std::optional<step> only_step(const sprocket_matrix& target);

    /// Refuses what a fill would refuse of it.
    void require_dense_target(const sprocket_matrix& target) const;

    /// The part of a target that so many entries take. Refuses one that is not the plan's, or too small.
    matrix_view target_with_room(const sprocket_matrix& target, int64_t entries) const;

private:
    /// Memory from the context, which grows on demand.
    struct block {
        device_memory memory;
        std::size_t bytes = 0;
        bool is_in_graph = false;
    };

    /// A program, and the arrays that it has run on.
    struct progress {
        const program* work;
        bindings arrays;
        index_array offsets = {}; ///< of a COO source, if the count found them
    };

    /// `at_once` if nothing stops for the count.
    const program& program_for(form known, bool at_once, int64_t room) const;
    const program& program_for(form known, bool at_once) const { return program_for(known, at_once, job_.room); }
    /// A count can take more room for a selection and try again, so it starts with what is likely to be enough.
    int64_t room_to_count() const;
    const program& program_to_count(form known) const { return program_for(known, false, room_to_count()); }
    matrix_view checked_target(const sprocket_matrix& target) const;
    void require_clear_of_inputs(const matrix_view& target, const sprocket_matrix& given,
                                 const sprocket_outcome* outcome = nullptr) const;

    void release(block& held);
    void* reserve(block& held, std::size_t bytes);
    progress start(const program& work, void* workspace);
    /// COO that is grouped by row only needs offsets to become CSR, and the kernel that finds those can check it too.
    std::optional<progress> count_by_regrouping();
    progress run_count();
    std::optional<int64_t> count_selection(progress& run);
    /// Runs the steps from `first` on.
    void finish(progress& run, std::size_t first, const matrix_view& target, const sprocket_matrix& given);
    void require_room_if_count_is_known(int64_t capacity) const;

    context& ctx_;
    sprocket_matrix source_;
    sprocket_rule rule_;
    conversion job_; ///< checks the formats, so it comes before whatever reads one
    sprocket_format target_format_;
    index_names names_;
    int64_t likely_room_;
    mutable std::map<std::tuple<form, bool, int64_t>, program> programs_; ///< also by the room for a selection
    std::string explanation_;
    call_order order_;

    void* lent_ = nullptr;
    std::size_t lent_bytes_ = 0;
    block pooled_;
    block record_;
    block positions_;
    std::vector<device_memory> retired_; ///< outgrown, but a graph may still use them

    bool has_converted_ = false;
    const program* recorded_by_ = nullptr; ///< whose layout the record and the positions have
    std::optional<progress> counted_;
    std::optional<progress> refreshable_; ///< the latest fill or convert
};

} // namespace sprocket::detail
