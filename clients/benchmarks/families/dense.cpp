// Dense to CSR and back, through the generic API. "Along" is row-major, and "across" is column-major.
#include "benchmarks/checks.hpp"
#include "benchmarks/families.hpp"
#include "benchmarks/sparse_api.hpp"

namespace bench {
namespace {

template <class Library>
auto describe(Library& library, const host_dense& shape, const device_buffer& values)
{
    return SPARSE_NEW(CreateDnMat, DestroyDnMat)(
        shape.rows, shape.columns, shape.leading_dimension(), values.get(), SPARSE_DATA_TYPE(shape.values.type),
        shape.order == dense_order::row_major ? SPARSE_ENUM(ORDER_ROW) : SPARSE_ENUM(ORDER_COL));
}

template <class Library>
auto describe(Library& library, const device_csr& csr)
{
    return SPARSE_NEW(CreateCsr, DestroySpMat)(csr.rows, csr.columns, csr.entries, csr.offsets.get(), csr.indices.get(),
                                               csr.values.get(), SPARSE_INDEX_TYPE(csr.width),
                                               SPARSE_INDEX_TYPE(csr.width), SPARSE_ENUM(INDEX_BASE_ZERO),
                                               SPARSE_DATA_TYPE(csr.type));
}

void dense_to_sparse(const input& input, contest& contest, dense_order order)
{
    const host_dense dense = with_zeros(input.host, order);
    const device_buffer a(dense.values.words);
    const fingerprint expected = fingerprint_of(input.host);
    contest.set_bytes(a.bytes() + input.device.bytes());

    run_both(contest, [&](auto& library, trial& trial) {
        const auto handle = SPARSE_NEW(Create, Destroy)();
        const auto algorithm = SPARSE_ENUM(DENSETOSPARSE_ALG_DEFAULT);
        device_csr c = input.target(dense.rows, dense.columns);
        const auto source = describe(library, dense, a);
        const auto target = describe(library, c);
        std::size_t bytes = 0;
        SPARSE(DenseToSparse_bufferSize)(handle, source, target, algorithm, &bytes);
        const auto buffer = trial.workspace(bytes);

        const auto count = [&](int* total) {
            std::int64_t rows = 0, columns = 0, entries = 0;
            SPARSE(DenseToSparse_analysis)(handle, source, target, algorithm, buffer);
            SPARSE(SpMatGetSize)(target, &rows, &columns, &entries);
            *total = static_cast<int>(entries);
        };
        count_and_fill(trial, c, count, [&] {
            SPARSE(CsrSetPointers)(target, c.offsets.get(), c.indices.get(), c.values.get());
            SPARSE(DenseToSparse_convert)(handle, source, target, algorithm, buffer);
        });
        // cuSPARSE does not sort the columns of a row.
        expect_entries(download_well_formed(c, library.is_vendor ? column_order::any : column_order::ascending),
                       expected);
    });
}

void sparse_to_dense(const input& input, contest& contest, dense_order order)
{
    const host_dense expected = with_zeros(input.host, order);
    const device_buffer c(expected.values.words.bytes());
    contest.set_bytes(input.device.bytes() + c.bytes());

    run_both(contest, [&](auto& library, trial& trial) {
        const auto handle = SPARSE_NEW(Create, Destroy)();
        const auto algorithm = SPARSE_ENUM(SPARSETODENSE_ALG_DEFAULT);
        const auto source = describe(library, input.device);
        const auto target = describe(library, expected, c);
        std::size_t bytes = 0;
        SPARSE(SparseToDense_bufferSize)(handle, source, target, algorithm, &bytes);
        const auto buffer = trial.workspace(bytes);
        trial.time([&] { SPARSE(SparseToDense)(handle, source, target, algorithm, buffer); }, [&] { c.poison(); });
        expect_equal(c, expected.values.words, "elements");
    });
}

template <void (*Run)(const input&, contest&, dense_order), dense_order Order>
family in_order(const char* name)
{
    const auto run = [](const input& input, contest& contest) { Run(input, contest, Order); };
    return {name, dense_input, run, value_types::all, wide_calls::usual};
}

} // namespace

std::vector<family> dense_families()
{
    return {in_order<dense_to_sparse, dense_order::row_major>("dense-to-sparse-along"),
            in_order<dense_to_sparse, dense_order::column_major>("dense-to-sparse-across"),
            in_order<sparse_to_dense, dense_order::row_major>("sparse-to-dense-along"),
            in_order<sparse_to_dense, dense_order::column_major>("sparse-to-dense-across")};
}

} // namespace bench
