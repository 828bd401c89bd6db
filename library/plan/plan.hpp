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

    /// What sets the programs of a plan apart.
    struct assumptions {
        form known;
        int64_t room; ///< for a selection
        bool inner_list_rises = false;
    };

    /// What the steps of a count tell the host.
    struct findings {
        int64_t entries = 0;
        int64_t demand = 0;
        int64_t defect = 0; ///< of a list
        int64_t doubt = 0;  ///< whether a source that was not inspected is as assumed
    };

    // target_checks.cpp
    static int64_t most_entries(const matrix_view& target);
    [[noreturn]] static void overflow(int64_t entries, const std::string& limit);
    static matrix_view cut_to(matrix_view target, int64_t entries);
    matrix_view checked_target(const sprocket_matrix& target) const;
    void require_clear_of_inputs(const matrix_view& target, const sprocket_matrix& given,
                                 const sprocket_outcome* outcome = nullptr) const;

    // counting.cpp
    bool may_guess() const;
    int64_t likely_room() const;
    assumptions likely_assumptions() const;
    bool inner_list_rises();
    bool checks_in_passing(const assumptions& assumed) const;
    form form_to_assume();
    std::optional<progress> count_by_regrouping();
    findings run_to_count_point(progress& run, bool checks);
    [[noreturn]] void refuse_lists();
    progress run_count();

    // plan.cpp
    /// `at_once` if nothing stops for the count.
    const program& program_for(const assumptions& assumed, bool at_once) const;
    const program& program_for(form known, bool at_once) const { return program_for({known, job_.room}, at_once); }
    void release(block& held);
    void* reserve(block& held, std::size_t bytes);
    progress start(const program& work, void* workspace);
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
    mutable std::map<std::tuple<form, int64_t, bool, bool>, program> programs_;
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
