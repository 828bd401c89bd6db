// Between CSR, CSC and COO.
#include "benchmarks/checks.hpp"
#include "benchmarks/families.hpp"
#include "benchmarks/sparse_api.hpp"

namespace bench {
namespace {

void csr_to_csc(const input& input, contest& contest)
{
    const device_csr& a = input.device;
    device_csr c(a.columns, a.rows, a.type);
    c.allocate(a.entries);
    const auto expected = summarise<fingerprint>(input.host, [&](fingerprint& set, std::int64_t index, int i, int j) {
        set.add(input.host.values.hash(index, j, i));
    });
    contest.set_bytes(a.bytes() + c.bytes());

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
    return {{"csr-to-csc", sparse_input, csr_to_csc},
            {"csr-to-coo", sparse_input, csr_to_coo},
            {"coo-to-csr", sparse_input, coo_to_csr}};
}

} // namespace bench
