// Sorting shuffled CSR rows and shuffled COO entries, with a permutation.
#include "benchmarks/checks.hpp"
#include "benchmarks/families.hpp"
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

void csr_sort(const input& input, contest& contest)
{
    const device_csr& a = input.device;
    const host_array<int> home = shuffle_within_rows(input.host);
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
    return {{"csr-sort", sparse_input, csr_sort}, {"coo-sort", sparse_input, coo_sort}};
}

} // namespace bench
