// y = alpha op(A) x + beta y for every format. Only a product along the rows of CSR has a fixed order of summation.
#pragma once

#include "backends/context.hpp"
#include "backends/gpu/algebra/product.hpp"
#include "backends/gpu/formats/hyb.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

/// The matrix op(A), whose entries the host can count.
struct sparse_operator {
    enum class storage {
        rows,        ///< CSR
        columns,     ///< CSC
        symmetric,   ///< CSR, whose entries off the diagonal also count mirrored
        coordinates, ///< COO
        interleaved  ///< COO whose two index arrays each have a stride of 2
    };

    storage stored_as;
    coo_view entries;    ///< a compressed format lacks one of the index arrays
    index_array offsets; ///< and has these in its place

    static sparse_operator of(const csr_view& a) { return {storage::rows, entries_of(a), a.offsets}; }
    static sparse_operator of(const coo_view& a) { return {storage::coordinates, a, {}}; }

    sparse_operator transposed_if(bool wanted) const
    {
        if (!wanted || stored_as == storage::symmetric) {
            return *this;
        }
        const storage turned = stored_as == storage::rows      ? storage::columns
                               : stored_as == storage::columns ? storage::rows
                                                               : stored_as;
        return {turned, entries.transposed(), offsets};
    }
};

SPROCKET_PRIVATE std::size_t multiply_bytes(const sparse_operator& a, value_type product_type);

/// Leaves hints in `buffer`, and may wait. Does nothing under capture, or with a null buffer.
SPROCKET_PRIVATE preparation prepare_multiply(context& ctx, const sparse_operator& a, value_type product_type,
                                              void* buffer);

/// Reads no array of an empty matrix. A null `buffer` means scratch from the context's pool.
SPROCKET_PRIVATE void multiply(context& ctx, const sparse_operator& a, const product& p, void* buffer);

SPROCKET_PRIVATE void multiply(context& ctx, const hyb_view& a, bool transposed, const product& p);

} // namespace sprocket::detail
