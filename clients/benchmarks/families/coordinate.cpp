// Between CSR, CSC and COO.
#include "benchmarks/checks.hpp"
#include "benchmarks/families.hpp"
#include "benchmarks/native_api.hpp"
#include "benchmarks/sparse_api.hpp"

namespace bench {
namespace {

/// The native API writes a whole matrix, so the columns are copied too; there are no values.
void between_csr_and_coo(const input& input, contest& contest, bool to_coo)
{
    const device_csr& a = input.device;
    const host_array<int> host_rows = row_indices(input.host);
    const device_buffer rows = upload_indices(host_rows, a.width);
    device_csr c = input.target(a.rows, a.columns);
    c.allocate(a.entries, 0);
    contest.set_bytes(a.offsets.bytes() + 3 * rows.bytes());

    contest.run_sprocket([&](trial& trial) {
        const auto pattern = [](const sprocket_matrix& view) { return typed(view, SPROCKET_PATTERN, {}); };
        const device_buffer& written = to_coo ? rows : c.offsets;
        time_fill(trial, pattern(to_coo ? view_of(a) : view_of(a, rows)), {},
                  pattern(to_coo ? view_of(c, rows) : view_of(c)), [&] {
                      written.poison();
                      c.poison();
                  });
        expect_indices(written, to_coo ? host_rows : input.host.offsets, a.width, "rows");
        expect_indices(c.indices, input.host.indices, a.width, "column indices");
    });
}

void csr_to_csc(const input& input, contest& contest)
{
    const device_csr& a = input.device;
    device_csr c = input.target(a.columns, a.rows);
    c.allocate(a.entries);
    const auto expected = summarise<fingerprint>(input.host, [&](fingerprint& set, std::int64_t index, int i, int j) {
        set.add(input.host.values.hash(index, j, i));
    });
    contest.set_bytes(a.bytes() + c.bytes());
    if (input.native) {
        return contest.run_sprocket([&](trial& trial) {
            time_fill(trial, view_of(a), sprocket::rule().transpose(), view_of(c), [&] { c.poison(); });
            expect_entries(c, expected);
        });
    }

    run_both(contest, [&](auto& library, trial& trial) {
        const auto handle = SPARSE_NEW(Create, Destroy)();
        const auto call = [&](auto function, auto last) {
            function(handle, a.rows, a.columns, a.entries, a.values.get(), a.offsets.get(), a.indices.get(),
                     c.values.get(), c.offsets.get(), c.indices.get(), SPARSE_DATA_TYPE(a.type),
                     SPARSE_ENUM(ACTION_NUMERIC), SPARSE_ENUM(INDEX_BASE_ZERO), SPARSE_ENUM(CSR2CSC_ALG1), last);
        };
        std::size_t bytes = 0;
        call(SPARSE(Csr2cscEx2_bufferSize), &bytes);
        const auto buffer = trial.workspace(bytes);
        trial.time([&] { call(SPARSE(Csr2cscEx2), buffer); }, [&] { c.poison(); });
        expect_entries(c, expected);
    });
}

void csr_to_coo(const input& input, contest& contest)
{
    if (input.native) {
        return between_csr_and_coo(input, contest, true);
    }
    const device_csr& a = input.device;
    const host_array<int> expected = row_indices(input.host);
    const device_buffer rows(expected.bytes());
    contest.set_bytes(a.offsets.bytes() + rows.bytes());

    run_both(contest, [&](auto& library, trial& trial) {
        const auto handle = SPARSE_NEW(Create, Destroy)();
        const auto base = SPARSE_ENUM(INDEX_BASE_ZERO);
        trial.time([&] { SPARSE(Xcsr2coo)(handle, a.offsets.get(), a.entries, a.rows, rows.get(), base); },
                   [&] { rows.poison(); });
        expect_equal(rows, expected, "row indices");
    });
}

void coo_to_csr(const input& input, contest& contest)
{
    if (input.native) {
        return between_csr_and_coo(input, contest, false);
    }
    const host_csr& a = input.host;
    const device_buffer rows(row_indices(a));
    const device_buffer offsets(a.offsets.bytes());
    contest.set_bytes(rows.bytes() + offsets.bytes());

    run_both(contest, [&](auto& library, trial& trial) {
        const auto handle = SPARSE_NEW(Create, Destroy)();
        const auto base = SPARSE_ENUM(INDEX_BASE_ZERO);
        trial.time([&] { SPARSE(Xcoo2csr)(handle, rows.get(), a.entries(), a.rows, offsets.get(), base); },
                   [&] { offsets.poison(); });
        expect_equal(offsets, a.offsets, "offsets");
    });
}

} // namespace

std::vector<family> coordinate_families()
{
    return {{"csr-to-csc", sparse_input, csr_to_csc, value_types::all, wide_calls::native},
            {"csr-to-coo", sparse_input, csr_to_coo, value_types::none, wide_calls::native},
            {"coo-to-csr", sparse_input, coo_to_csr, value_types::none, wide_calls::native}};
}

} // namespace bench
