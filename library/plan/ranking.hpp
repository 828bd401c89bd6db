// One ranking over several matrices. Each pass counts the keys of all in a histogram, which narrows a window of keys to
// one bin, until that is one key. What each matrix keeps is then an ordinary selection.
#pragma once

#include "backends/call_order.hpp"
#include "backends/step.hpp"

#include <optional>
#include <vector>

namespace sprocket::detail {

class ranking {
public:
    ranking(context& ctx, const sprocket_rule& rule, value_type score_type);
    ranking(const ranking&) = delete;
    ranking& operator=(const ranking&) = delete;
    ~ranking();

    context& owner() const { return ctx_; }

    /// After a failure, those before the one at fault have been added.
    void add(const sprocket_member* members, int64_t count);
    /// Of the pass so far. The caller may add those of other processes to it.
    std::vector<int64_t>& histogram();
    sprocket_ranking_state end_pass();
    void set_earlier_ties(int64_t ties);

    /// Prunes all its matrices in place, once it is finished. A refusal changes none of them.
    void prune(const sprocket_member* members, int64_t count) const;
    /// Gives a conversion by SPROCKET_KEEP_RANKED its selection.
    void complete(conversion& job, int64_t member) const;

private:
    struct member_state {
        int64_t rows;
        int64_t columns;
        int64_t above = 0; ///< of its keys, in the end
        int64_t ties = 0;
        int64_t earlier_ties = 0; ///< in this process
    };

    /// Returns the step that is all that the matrix needs, for the caller to run, or else runs its steps.
    std::optional<step> add(const sprocket_matrix& matrix, sprocket_rule rule);
    void order_scores(conversion& job) const;
    void open_window(uint64_t least, int bits);
    /// The last pass counts each matrix apart, so that each knows its ties. It has few bins.
    bool is_last_pass() const { return window_.shift == 0; }
    int64_t rows_in_slab() const { return is_last_pass() ? 64 : 1; }
    int64_t* counts_for(int64_t member);
    void finish(int bin);
    int64_t kept_ties_of(const member_state& own) const;
    /// Only one matrix in all can keep some of its ties and not others. The rest need no more than a threshold.
    bool splits_ties(const member_state& own) const;

    context& ctx_;
    call_order order_;
    quota quota_;
    sprocket_score by_;
    value_type type_;

    std::vector<member_state> members_;
    sprocket_ranking_state state_ = {};
    int passes_ = 0;
    key_digits window_;
    int64_t wanted_ = 0;        ///< of the keys in the window, over all processes
    int64_t own_in_window_ = 0; ///< as the pass before found

    // Of the current pass.
    int64_t added_ = 0;
    std::vector<device_memory> slabs_; ///< rows of counts: the bins, and the keys above them
    std::vector<int64_t> own_rows_;    ///< those, on the host
    std::vector<int64_t> own_;
    std::vector<int64_t> all_;

    uint64_t cut_ = 0;
    int64_t earlier_ties_ = 0;
};

} // namespace sprocket::detail
