// Every family of routines as a script that checks its own results, and the means to run it under duress.
#pragma once

#include "tests/support/conversions.hpp"
#include "tests/support/objects.hpp"

#include <deque>

namespace clients::tests {

owned make_stream();

/// A handle and a context of one's own.
struct session {
    explicit session(hipStream_t stream = test_stream());

    void set_stream(hipStream_t stream) const;

    owned handle;
    sprocket::context context;
};

/// An array that a call reads.
struct input {
    const guarded* array;
    std::string name = {}; ///< what errors call it, if the call follows the indices in it
    std::int64_t end = 0;  ///< the least index that is too large, if the call can know
    bool in_place = false;
};

using inputs = std::vector<input>;
inputs operator+(inputs first, const inputs& second);

inputs arrays_of(const guarded_csr& a, const std::string& offsets, const std::string& indices);
inputs arrays_of(const guarded_coo& a, const std::string& rows, const std::string& columns);
/// With no name, the call does not follow the indices.
inputs arrays_of(const device_matrix& a, const std::string& name = {});
inputs in_place(inputs arrays);

/// One call of either API. hipSPARSE's statuses come as their native counterparts.
struct call {
    std::string name;
    inputs reads;
    std::function<sprocket_status()> run;

    /// Ends the test unless it succeeds.
    void succeed() const;
};

/// What a call's inputs hold.
class snapshot {
public:
    explicit snapshot(const call& of);

    void expect_unchanged(bool in_place_too) const;
    void restore() const;

private:
    const call& call_;
    std::vector<image> images_;
};

void upload(const guarded& array, const image& content);

struct settings {
    layout form = {};
    hipsparsePointerMode_t mode = HIPSPARSE_POINTER_MODE_HOST;
    double threshold = 0.25;
    bool lends_workspace = false; ///< to the native calls, which otherwise draw on the pool
    bool misaligns_buffers = false;
    unsigned char buffer_content = garbage;
    bool fresh_buffers = false; ///< never written, and without guards
    /// Makes each call, and leaves its results where a wait for the test stream finds them.
    std::function<void(const call&)> perform = &call::succeed;

    /// Takes the layout and the pointer mode from the bits of `turn`.
    static settings varied(sprocket_value_type type, int turn);
};

/// What a family's script works with.
class trial : public settings {
public:
    trial(const session& with, const csr_matrix& matrix, const settings& given);

    /// The layout, for the native API.
    tests::form native(sprocket_format format) const;

    /// Of a routine that takes the handle first.
    void run(const routine& function, const arguments& given, const inputs& reads) const;
    void run(const std::string& name, const inputs& reads, const std::function<sprocket_status()>& function) const;

    /// Between guards, and of just the size that the query reports.
    void* buffer(const routine& query, const arguments& given);
    void* buffer(std::size_t bytes);

    /// Has rows and columns, and is canonical.
    const csr_matrix& a;
    const sprocket_value_type type;
    /// For the typed routines: 32-bit indices, column-major.
    const layout plain;
    const owned descriptor;
    void* const handle;
    sprocket_context* const context;

private:
    std::deque<guarded> buffers_;
    std::vector<device_array<unsigned char>> fresh_buffers_;
};

/// What a family asks of its matrix.
enum needs : unsigned { anything = 0, real_values = 1, finite_values = 2, few_columns = 4, few_elements = 8 };

struct family {
    std::string name;
    unsigned demands;
    std::function<void(trial&)> script;

    bool takes(const csr_matrix& a, sprocket_value_type type) const;
    /// Does nothing unless it takes the matrix.
    void run(const session& with, const csr_matrix& a, const settings& given) const;
};

std::vector<family> dense_and_prune_families();
std::vector<family> reorder_and_block_families();
std::vector<family> vector_families();
std::vector<family> native_families();
const std::vector<family>& all_families();

/// For suites with a test for each family.
class EachFamily : public testing::TestWithParam<family> {};
std::ostream& operator<<(std::ostream& out, const family& each);
#define INSTANTIATE_FOR_EACH_FAMILY(Suite)                                                                             \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(all_families()), testing::PrintToStringParamName())

/// Every family takes these: one within a tile of any kernel, and one of a few tiles.
const csr_matrix& tiny_matrix();
const csr_matrix& sample_matrix();

} // namespace clients::tests
