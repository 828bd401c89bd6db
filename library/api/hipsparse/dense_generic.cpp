// SparseToDense and DenseToSparse.
#include "api/hipsparse/descriptors.hpp"

using namespace sprocket::front;

namespace {

/// The two matrices of a call, both transposed if the sparse one is CSC.
struct operands {
    dense_view dense;
    coo_view entries;    ///< with row indices only for COO
    index_array offsets; ///< null for COO
    bool is_coo;
    index_names names;
    int ell_block_size = 0; ///< if not 0, it is Blocked-ELL, and its entries are slots

    matrix_view sparse() const
    {
        matrix_view view = view_of(entries);
        if (ell_block_size != 0) {
            view.kind = structure::blocked_ell;
            view.block_height = view.block_width = ell_block_size;
            return view;
        }
        view.kind = is_coo ? structure::coordinates : structure::compressed;
        view.offsets = offsets;
        return view;
    }

    dense_to_blocked_ell to_ell(context& ctx) const { return {ctx, view_of(dense), sparse()}; }

    /// Creating a descriptor checks this too, but an analysis may have given it entries since.
    void require_arrays(const char* name) const
    {
        const bool has_outer = ell_block_size != 0 || (is_coo ? entries.row_indices : offsets);
        if (entries.entries.bound > 0 && (!has_outer || !entries.column_indices || entries.values.data == nullptr)) {
            refuse(name, "has entries, but one of its arrays is null");
        }
    }
};

operands read_operands(hipsparseConstSpMatDescr_t sparse, const char* sparse_name, hipsparseConstDnMatDescr_t dense,
                       const char* dense_name, bool takes_ell = false)
{
    const sparse_matrix s = read_sparse_matrix(sparse, sparse_name);
    const dense_matrix d = read_dense_matrix(dense, dense_name);
    const bool is_coo = s.format == HIPSPARSE_FORMAT_COO;
    const bool is_ell = takes_ell && s.format == HIPSPARSE_FORMAT_BLOCKED_ELL;
    if (!is_coo && !is_ell && s.format != HIPSPARSE_FORMAT_CSR && s.format != HIPSPARSE_FORMAT_CSC) {
        refuse(sparse_name, takes_ell ? "must be CSR, CSC, COO or Blocked-ELL" : "must be CSR, CSC or COO",
               SPROCKET_NOT_SUPPORTED);
    }
    require(s.rows == d.rows && s.columns == d.columns, "matA and matB differ in shape");
    require(s.data_type == d.data_type, "matA and matB differ in value type", SPROCKET_NOT_SUPPORTED);
    const value_type type = value_type_of(s.data_type, "matA", {SPROCKET_FLOAT16, SPROCKET_BFLOAT16});
    const index_array outer(s.outer, is_wide(s.outer_type, sparse_name), s.base);
    const index_array inner(s.inner, is_wide(s.inner_type, sparse_name), s.base);
    if (inner.wide && !outer.wide) {
        refuse(sparse_name, "has 64-bit indices with 32-bit offsets", SPROCKET_NOT_SUPPORTED);
    }

    if (saturated_product(d.rows, d.columns) > INT64_MAX / bytes_of(type)) {
        refuse(dense_name, "is too large to address", SPROCKET_OVERFLOW);
    }

    const auto in_order = d.is_column_major() ? dense_view::column_major : dense_view::row_major;
    dense_view view = in_order(d.rows, d.columns, d.leading_dimension, {d.values, type});
    if (s.format == HIPSPARSE_FORMAT_CSC) {
        view = view.transposed();
    }
    if (is_ell) {
        const int64_t size = s.ell_block_size;
        // The values are rows x ellCols, with no room for blocks that overhang the last row.
        require(s.rows % size == 0 && s.ell_columns % size == 0,
                "the rows or ellCols of matB are not a multiple of its ellBlockSize");
        require(size <= 1 << 15, "the ellBlockSize of matB is above 2^15", SPROCKET_NOT_SUPPORTED);
        return {view, {s.rows, s.columns, s.rows / size * (s.ell_columns / size), {}, inner, {s.values, type}},
                {},   false,
                {},   static_cast<int>(size)};
    }
    return {view,
            {view.rows, view.columns, s.entries, is_coo ? outer : index_array(), inner, {s.values, type}},
            is_coo ? index_array() : outer,
            is_coo,
            names_of(s.format, sparse_name)};
}

operands to_dense_operands(hipsparseConstSpMatDescr_t a, hipsparseDnMatDescr_t b, hipsparseSparseToDenseAlg_t algorithm)
{
    require_enum(algorithm, HIPSPARSE_SPARSETODENSE_ALG_DEFAULT, HIPSPARSE_SPARSETODENSE_ALG_DEFAULT, "alg");
    return read_operands(a, "matA", b, "matB");
}

operands to_sparse_operands(hipsparseConstDnMatDescr_t a, hipsparseSpMatDescr_t b,
                            hipsparseDenseToSparseAlg_t algorithm)
{
    require_enum(algorithm, HIPSPARSE_DENSETOSPARSE_ALG_DEFAULT, HIPSPARSE_DENSETOSPARSE_ALG_DEFAULT, "alg");
    const operands both = read_operands(b, "matB", a, "matA", true);
    const int64_t indexed = greater(both.dense.columns, both.is_coo ? both.dense.rows : 0);
    require(both.entries.column_indices.wide || indexed <= INT32_MAX,
            "the indices of matB are too narrow for its shape", SPROCKET_OVERFLOW);
    return both;
}

step nonzeros(operation op, const dense_view& a, const matrix_view& result, void* buffer)
{
    return {op, view_of(a), result, buffer, selection::of({})};
}

} // namespace

hipsparseStatus_t hipsparseSparseToDense_bufferSize(hipsparseHandle_t handle, hipsparseConstSpMatDescr_t matA,
                                                    hipsparseDnMatDescr_t matB, hipsparseSparseToDenseAlg_t alg,
                                                    size_t* bufferSize)
{
    return api_call(handle, [&](call c) {
        require_non_null(bufferSize, "bufferSize");
        const dense_view d = to_dense_operands(matA, matB, alg).dense;
        *bufferSize =
            d.elements() == 0 ? empty_input_bytes : scratch_bytes(c.ctx, {operation::pack_dense, {}, view_of(d)});
    });
}

hipsparseStatus_t hipsparseSparseToDense(hipsparseHandle_t handle, hipsparseConstSpMatDescr_t matA,
                                         hipsparseDnMatDescr_t matB, hipsparseSparseToDenseAlg_t alg,
                                         void* externalBuffer)
{
    return api_call(handle, [&](call c) {
        const operands both = to_dense_operands(matA, matB, alg);
        if (both.dense.elements() == 0) {
            return;
        }
        both.require_arrays("matA");
        require_array(externalBuffer, both.entries.entries.bound, "externalBuffer");
        check_input(c.ctx, both.sparse(), both.names);
        convert_in_any_order(c, {operation::pack_dense, both.sparse(), view_of(both.dense), externalBuffer},
                             both.names);
    });
}

hipsparseStatus_t hipsparseDenseToSparse_bufferSize(hipsparseHandle_t handle, hipsparseConstDnMatDescr_t matA,
                                                    hipsparseSpMatDescr_t matB, hipsparseDenseToSparseAlg_t alg,
                                                    size_t* bufferSize)
{
    return api_call(handle, [&](call c) {
        require_non_null(bufferSize, "bufferSize");
        const operands both = to_sparse_operands(matA, matB, alg);
        *bufferSize = both.dense.elements() == 0 ? empty_input_bytes
                      : both.ell_block_size != 0
                          ? both.to_ell(c.ctx).bytes()
                          : scratch_bytes(c.ctx, nonzeros(operation::mark, both.dense, {}, nullptr));
    });
}

hipsparseStatus_t hipsparseDenseToSparse_analysis(hipsparseHandle_t handle, hipsparseConstDnMatDescr_t matA,
                                                  hipsparseSpMatDescr_t matB, hipsparseDenseToSparseAlg_t alg,
                                                  void* externalBuffer)
{
    return api_call(handle, [&](call c) {
        const operands both = to_sparse_operands(matA, matB, alg);
        if (both.dense.elements() == 0) {
            return store_entries(matB, 0);
        }
        require_non_null(externalBuffer, "externalBuffer");
        if (const int64_t size = both.ell_block_size; size != 0) {
            return store_entries(matB, both.to_ell(c.ctx).count(externalBuffer) * size * size);
        }
        const int64_t entries = c.ctx.receive([&](index_array total) {
            run(c.ctx, nonzeros(operation::mark, both.dense, counted_into({}, total), externalBuffer));
        });
        if (!both.is_coo) {
            require_fit(entries, both.offsets);
        }
        store_entries(matB, entries);
    });
}

hipsparseStatus_t hipsparseDenseToSparse_convert(hipsparseHandle_t handle, hipsparseConstDnMatDescr_t matA,
                                                 hipsparseSpMatDescr_t matB, hipsparseDenseToSparseAlg_t alg,
                                                 void* externalBuffer)
{
    return api_call(handle, [&](call c) {
        const operands both = to_sparse_operands(matA, matB, alg);
        require_array(externalBuffer, both.dense.elements(), "externalBuffer");
        both.require_arrays("matB");
        if (both.entries.entries.bound == 0) {
            return write_empty_offsets(c.ctx, both.offsets, both.dense.rows);
        }
        require_apart(both.sparse(), view_of(both.dense));
        if (both.ell_block_size != 0) {
            return both.to_ell(c.ctx).fill(externalBuffer);
        }
        run(c.ctx, nonzeros(operation::compact, both.dense, both.sparse(), externalBuffer));
    });
}
