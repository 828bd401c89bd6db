// A conversion as steps over numbered buffers, and the three passes that make one. All of it is pure host code: arrays
// are bound only when a program runs.
#pragma once

#include "backends/backend.hpp"
#include "model/conversion.hpp"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace sprocket::detail {

/// The pieces of memory that a run is given.
enum class home {
    workspace,
    record, ///< what a refresh needs besides the positions, which has to outlive the workspace
    source_offsets,
    source_rows,
    source_columns,
    source_values,
    mask,
    scores,
    row_scale,
    column_scale,
    row_list,
    column_list,
    defect,
    outcome,
    cuts,
    destinations,
    // The rest have room for the target's capacity.
    target_offsets,
    target_rows,
    target_columns,
    target_values,
    origins,
    positions, ///< for each of the target's values, where it comes from
};

struct buffer {
    home lives_in = home::workspace;
    std::size_t bytes = 0;
    bool wide = false;
    int32_t base = 0;
    std::size_t offset = 0;
    bool points_into_target = false; ///< for offsets, which must then stop at its capacity wherever they live

    bool is_of_target() const { return lives_in >= home::target_offsets; }
};

struct buffer_id {
    int number = -1;

    explicit operator bool() const { return number >= 0; }
    bool operator==(buffer_id other) const { return number == other.number; }
};

using planned_matrix = basic_matrix<buffer_id, buffer_id>;
using planned_step = basic_step<buffer_id, buffer_id>;

struct program {
    std::vector<planned_step> steps;
    std::vector<buffer> buffers;
    planned_matrix result;
    buffer_id demand; ///< if lists select from a sparse source, the room that their entries need
    /// After this many steps `result.count` is written, and none of the target is, unless the program runs at once.
    std::size_t count_point = 0;
    std::size_t workspace_bytes = 0; ///< never zero, since a caller who lends one allocates exactly this
    std::size_t record_bytes = 0;

    buffer& operator[](buffer_id id) { return buffers[id.number]; }
    const buffer& operator[](buffer_id id) const { return buffers[id.number]; }

    bool is_of_target(const planned_matrix& a) const;
    /// Asking a framework's allocator takes about as long as a launch, so a run that needs nothing does not ask.
    bool needs_workspace() const;
    bool writes_outcome() const { return !steps.empty() && steps.back().outcome; }
};

/// visit(id) for each buffer that is not null.
template <class Visit>
void for_each_buffer(const planned_matrix& a, Visit visit)
{
    for (const buffer_id id : {a.offsets, a.row_indices, a.column_indices, a.values, a.count}) {
        if (id) {
            visit(id);
        }
    }
}

template <class Visit>
void for_each_buffer(const planned_step& s, Visit visit)
{
    for_each_buffer(s.in, visit);
    for_each_buffer(s.out, visit);
    for_each_buffer(s.other, visit);
    for (const buffer_id id :
         {s.scratch, s.route.sources, s.route.starts, s.route.order, s.verdict, s.row_scale, s.column_scale}) {
        if (id) {
            visit(id);
        }
    }
}

/// Lists the steps, with a sort or a transposition only where a property is missing. If the source's form is unknown,
/// the steps find it out and serve any. The last step of a refreshable conversion is its refresh.
program lower(const conversion& job);

/// The same for a matrix that only has to reach a form. The result stays in the workspace, or is the source itself.
/// It is COO if the source is, and otherwise CSR.
program lower(const matrix_view& source, form wanted);

/// The same for one pass of a ranking over several matrices. The counts are added to those in home::outcome.
program lower(const conversion& job, key_digits digits);

/// Replaces steps by the fast paths that `runner` has. A program that runs `at_once` never stops for its count.
void fuse(program& work, const backend& runner, bool at_once);

/// Gives buffers their offsets. Those whose lifetimes do not meet share memory.
void place(program& work, const backend& runner);

inline program compile(program lowered, const backend& runner, bool at_once)
{
    fuse(lowered, runner, at_once);
    place(lowered, runner);
    return lowered;
}

/// What a program may have to be made for: the stated form or, without one, all that an inspection can find, and last
/// no inspection by the host at all.
inline std::vector<form> forms_to_expect(const matrix_type& a)
{
    if (a.known != form::unknown) {
        return {a.known};
    }
    if (a.has_offsets()) {
        return {form::canonical, form::sorted, form::grouped, form::unknown};
    }
    return {form::canonical, form::sorted, form::grouped, form::in_range, form::unknown};
}

/// A line for each step.
std::string explain(const program& work);

/// The arrays of one run.
class bindings {
public:
    /// The most entries that the target takes.
    int64_t capacity = extent::unbounded;
    /// The result's count, once the host has it.
    std::optional<int64_t> entries;
    /// If not null, where the result's count and the program's demand go in place of their buffers.
    index_array count;
    index_array demand;

    void*& operator[](home where) { return addresses_[static_cast<int>(where)]; }
    /// Takes the memory of a workspace or a record, at any alignment.
    void set_arena(home where, void* memory);
    void set_source(const matrix_view& source);
    void set_rule(const sprocket_rule& rule);
    void set_target(const matrix_view& target);

    matrix_view bind(const program& work, const planned_matrix& a) const;
    step bind(const program& work, const planned_step& planned) const;

    /// Runs the steps from `first` to before `end`.
    void run(context& ctx, const program& work, std::size_t first, std::size_t end) const;

    /// An address for everything, so that a back end can size a step's scratch.
    static bindings stand_ins();

    index_array array(const program& work, buffer_id id) const;

private:
    std::array<void*, static_cast<int>(home::positions) + 1> addresses_ = {};
};

} // namespace sprocket::detail
