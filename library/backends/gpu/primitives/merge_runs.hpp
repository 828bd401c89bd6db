// Merges each run of duplicates into one value, by the fixed tree of model/merge.hpp: *leaves* of 256 values, and
// *branches* of 256 leaves.
// One thread merges a short run. It puts a long run on a list, for which a second kernel has a block for each branch
// and a thread for each leaf, and a third joins each run's branches. Where runs cannot be very long, a block may keep
// its own in place of listing it.
#pragma once

#include "backends/gpu/primitives/block.hpp"
#include "backends/step.hpp"
#include "backends/workspace.hpp"
#include "model/merge.hpp"

namespace sprocket::detail {

/// Merges part(first), part(first + step) and so on, up to before `end`, in that order.
template <class Word, class Part>
SPROCKET_DEVICE auto join_in_order(merge_rule<Word> rule, int64_t first, int64_t end, int step, Part part)
{
    auto whole = part(first);
    SPROCKET_KEEP_ROLLED
    for (int64_t i = first + step; i < end; i += step) {
        whole = rule.join(whole, part(i));
    }
    return whole;
}

/// The values that runs are made of.
struct run_values {
    value_array from;
    index_array order; ///< may be null
    sprocket_assembly how;

    template <class Word>
    SPROCKET_DEVICE Word at(int64_t i) const
    {
        return from.get<Word>(order ? order.get(i) : i);
    }

    /// Merges the leaf that starts at `first`, in a run that stops at `end`.
    template <class Word>
    SPROCKET_DEVICE auto merge_leaf(int64_t first, int64_t end) const
    {
        const merge_rule<Word> rule(how, from.type);
        auto leaf = rule.begin(at<Word>(first));
        batched(
            1, count_before(end, first, rule.leaf_size), 1, [&](int k) { return at<Word>(first + k); },
            [&](int /*k*/, Word value) { leaf = rule.join(leaf, rule.begin(value)); });
        return leaf;
    }

    /// The same for a branch, by a whole block with a thread for each leaf. The first thread gets the result.
    template <class Word>
    SPROCKET_DEVICE auto merge_branch(int64_t first, int64_t end) const
    {
        using rule_type = merge_rule<Word>;
        struct storage {
            typename rule_type::partial leaves[rule_type::leaf_size];
        };
        auto& shared = block_shared<storage>();
        const rule_type rule(how, from.type);
        const int leaves = count_before(divide_up(end - first, rule.leaf_size), 0, rule.leaf_size);
        if (thread_index() < leaves) {
            shared.leaves[thread_index()] = merge_leaf<Word>(first + thread_index() * rule.leaf_size, end);
        }
        __syncthreads();
        const auto branch = join_in_order(rule, 0, thread_index() == 0 ? leaves : 1, 1,
                                          [&](int64_t leaf) { return shared.leaves[leaf]; });
        __syncthreads();
        return branch;
    }
};

/// Not a lambda, which AMD's compiler may leave as a call, at the price of scratch memory.
template <class Word>
struct leaf_of_run {
    run_values values;
    int64_t end;

    SPROCKET_DEVICE auto operator()(int64_t first) const { return values.merge_leaf<Word>(first, end); }
};

struct run_branch {
    int64_t first;
    int64_t run_first;
    int64_t run_end;
    int64_t target;
};

struct run_merger {
    run_values values;
    value_array to;
    bool conjugates;
    int64_t capacity = 0; ///< of the list
    int64_t* listed = nullptr;
    run_branch* branches = nullptr;
    void* partials = nullptr; ///< one for each branch

    static run_merger without_list(const value_route& route, value_array from, value_array to)
    {
        return {{from, route.order, route.merge}, to, route.conjugate};
    }

    /// Writes to[target], now or when the long runs are finished. The run is not empty. A long one goes to `kept` in
    /// place of the list, unless that is null.
    template <class Word>
    SPROCKET_DEVICE void merge(int64_t first, int64_t end, int64_t target, run_branch* kept = nullptr) const
    {
        first = values.how == SPROCKET_ASSEMBLE_LAST ? end - 1 : first;
        end = values.how == SPROCKET_ASSEMBLE_FIRST ? first + 1 : end;
        if (end - first == 1) {
            write(target, values.at<Word>(first));
        } else if (end - first <= tuning::longest_serial_run) {
            const merge_rule<Word> rule(values.how, values.from.type);
            const leaf_of_run<Word> leaf{values, end};
            write(target, rule.end(join_in_order(rule, first, end, rule.leaf_size, leaf), end - first));
        } else if (kept != nullptr) {
            *kept = {first, first, end, target};
        } else {
            list<Word>(first, end, target);
        }
    }

    /// A run that was kept, by the whole block.
    template <class Word>
    SPROCKET_DEVICE void merge_kept(run_branch run) const
    {
        const merge_rule<Word> rule(values.how, values.from.type);
        typename merge_rule<Word>::partial whole{};
        SPROCKET_KEEP_ROLLED
        for (int64_t first = run.first; first < run.run_end; first += rule.branch_size) {
            const auto branch = values.merge_branch<Word>(first, run.run_end);
            whole = first == run.first ? branch : rule.join(whole, branch);
        }
        if (thread_index() == 0) {
            write(run.target, rule.end(whole, run.run_end - run.first));
        }
    }

    template <class Word>
    SPROCKET_DEVICE void write(int64_t target, Word value) const
    {
        if (conjugates) {
            value = conjugated(value);
        }
        to.set(target, value);
    }

private:
    template <class Word>
    SPROCKET_DEVICE void list(int64_t first, int64_t end, int64_t target) const
    {
        constexpr int size = merge_rule<Word>::branch_size;
        int64_t i = atomic_add(listed, divide_up(end - first, size));
        for (int64_t start = first; start < end && i < capacity; start += size) {
            branches[i++] = {start, first, end, target};
        }
    }
};

/// The list of long runs among so many `values`, in a workspace. It has room for each run to be merged twice.
class long_runs {
public:
    long_runs(workspace& memory, int64_t values);

    /// Empties the list, and returns the argument for the kernel that merges.
    run_merger start(context& ctx, const value_route& route, value_array from, value_array to) const;
    /// Merges the runs that this kernel has listed.
    static void finish(context& ctx, const run_merger& merger);

private:
    int64_t capacity_;
    int64_t* listed_;
    run_branch* branches_;
    word128* partials_;
};

} // namespace sprocket::detail
