// Sorting shuffled CSR rows and shuffled COO entries, with a permutation.
#include "benchmarks/checks.hpp"
#include "benchmarks/families.hpp"
#include "benchmarks/native_api.hpp"
#include "benchmarks/sparse_api.hpp"

#include <numeric>

namespace bench {
namespace {

/// An array that is sorted in place, with a copy of how it starts.
class sorted_array {
public:
    /// Element i starts as `element(i)`.
    template <class Element>
    sorted_array(std::int64_t size, const Element& element) : working_(size * sizeof(int))
    {
        const host_array<int> host(size);
        parallel_for(size, [&](std::int64_t index) { host[index] = static_cast<int>(element(index)); });
        unsorted_ = device_buffer(host);
    }

    void restore() const { working_.copy_from(unsorted_); }
    untyped_pointer get() const { return working_.get(); }
    const device_buffer& buffer() const { return working_; }

private:
    device_buffer unsorted_;
    device_buffer working_;
};

// A shuffle is kept as `home`: the entry at position i belongs at home[i].

host_array<int> shuffle_within_rows(const host_pattern& pattern)
{
    host_array<int> home(pattern.entries());
    parallel_rows(pattern.rows, [&](std::int64_t row) {
        int* const first = home.data() + pattern.offsets[row];
        const int length = pattern.offsets[row + 1] - pattern.offsets[row];
        std::iota(first, first + length, pattern.offsets[row]);
        random_sequence random(random_purpose::shuffle, row);
        for (int place = 1; place < length; ++place) {
            std::swap(first[place], first[random.below(place + 1)]);
        }
    });
    return home;
}

host_array<int> shuffle_all(int entries)
{
    host_array<int> home(entries);
    const random_permutation permutation(entries);
    parallel_for(entries, [&](std::int64_t index) { home[index] = permutation(index); });
    return home;
}

host_array<int> inverse(const host_array<int>& home)
{
    host_array<int> origin(home.size());
    parallel_for(home.size(), [&](std::int64_t index) { origin[home[index]] = static_cast<int>(index); });
    return origin;
}

sorted_array shuffled(const host_array<int>& sorted, const host_array<int>& home)
{
    return {home.size(), [&](std::int64_t index) { return sorted[home[index]]; }};
}

sorted_array identity(int size)
{
    return {size, [](std::int64_t index) { return index; }};
}

/// The native API sorts into new arrays, and carries the values where hipSPARSE carries a permutation.
void sort_natively(const input& input, contest& contest, const host_array<int>& home, bool as_coo)
{
    const host_csr& sorted = input.host;
    const host_array<int> sorted_rows = row_indices(sorted);
    const host_array<int> rows(home.size());
    const host_array<int> columns(home.size());
    const host_values values = host_values::uninitialised(input.type, home.size());
    parallel_for(home.size(), [&](std::int64_t i) {
        rows[i] = sorted_rows[home[i]];
        columns[i] = sorted.indices[home[i]];
        values.draw(i, rows[i], columns[i]);
    });
    const device_buffer a[] = {as_coo ? upload_indices(rows, input.width) : device_buffer(),
                               upload_indices(columns, input.width), device_buffer(values.words)};
    const device_buffer c_rows(a[0].bytes());
    device_csr c = input.target(sorted.rows, sorted.columns);
    c.allocate(sorted.entries());
    contest.set_bytes(2 * ((as_coo ? c_rows : c.offsets).bytes() + c.indices.bytes() + c.values.bytes()));

    contest.run_sprocket([&](trial& trial) {
        sprocket_matrix source = as_coo ? view_of(input.device, a[0]) : view_of(input.device);
        source.column_indices = a[1].get();
        source.values = a[2].get();
        time_fill(trial, source, sprocket::rule().assemble(SPROCKET_ASSEMBLE_SORT),
                  as_coo ? view_of(c, c_rows) : view_of(c), [&] {
                      c_rows.poison();
                      c.poison();
                  });
        expect_indices(as_coo ? c_rows : c.offsets, as_coo ? sorted_rows : sorted.offsets, c.width, "rows");
        expect_indices(c.indices, sorted.indices, c.width, "column indices");
        expect_equal(c.values, sorted.values.words, "values");
    });
}

void csr_sort(const input& input, contest& contest)
{
    const device_csr& a = input.device;
    const host_array<int> home = shuffle_within_rows(input.host);
    if (input.native) {
        return sort_natively(input, contest, home, false);
    }
    const host_array<int> expected_permutation = inverse(home);
    const sorted_array columns = shuffled(input.host.indices, home);
    const sorted_array permutation = identity(a.entries);
    contest.set_bytes(a.offsets.bytes() + 4 * a.indices.bytes());

    run_both(contest, [&](auto& library, trial& trial) {
        const auto handle = SPARSE_NEW(Create, Destroy)();
        const auto general = SPARSE_NEW(CreateMatDescr, DestroyMatDescr)();
        std::size_t bytes = 0;
        SPARSE(Xcsrsort_bufferSizeExt)(handle, a.rows, a.columns, a.entries, a.offsets.get(), columns.get(), &bytes);
        const auto buffer = trial.workspace(bytes);
        const auto sort = SPARSE(Xcsrsort);
        trial.time_in_place(
            [&] {
                sort(handle, a.rows, a.columns, a.entries, general, a.offsets.get(), columns.get(), permutation.get(),
                     buffer);
            },
            [&] {
                columns.restore();
                permutation.restore();
            });
        expect_equal(columns.buffer(), input.host.indices, "column indices");
        expect_equal(permutation.buffer(), expected_permutation, "permutations");
    });
}

void coo_sort(const input& input, contest& contest)
{
    const device_csr& a = input.device;
    const host_array<int> home = shuffle_all(a.entries);
    if (input.native) {
        return sort_natively(input, contest, home, true);
    }
    const host_array<int> expected_permutation = inverse(home);
    const host_array<int> expected_rows = row_indices(input.host);
    const sorted_array rows = shuffled(expected_rows, home);
    const sorted_array columns = shuffled(input.host.indices, home);
    const sorted_array permutation = identity(a.entries);
    contest.set_bytes(6 * a.indices.bytes());

    run_both(contest, [&](auto& library, trial& trial) {
        const auto handle = SPARSE_NEW(Create, Destroy)();
        std::size_t bytes = 0;
        SPARSE(Xcoosort_bufferSizeExt)(handle, a.rows, a.columns, a.entries, rows.get(), columns.get(), &bytes);
        const auto buffer = trial.workspace(bytes);
        const auto sort = SPARSE(XcoosortByRow);
        trial.time_in_place(
            [&] { sort(handle, a.rows, a.columns, a.entries, rows.get(), columns.get(), permutation.get(), buffer); },
            [&] {
                rows.restore();
                columns.restore();
                permutation.restore();
            });
        expect_equal(rows.buffer(), expected_rows, "row indices");
        expect_equal(columns.buffer(), input.host.indices, "column indices");
        expect_equal(permutation.buffer(), expected_permutation, "permutations");
    });
}

} // namespace

std::vector<family> sort_families()
{
    return {{"csr-sort", sparse_input, csr_sort, value_types::none, wide_calls::native},
            {"coo-sort", sparse_input, coo_sort, value_types::none, wide_calls::native}};
}

} // namespace bench
