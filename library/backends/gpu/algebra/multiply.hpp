// y = alpha op(A) x + beta y for every format. Only products along rows and strips have a fixed order of summation.
#pragma once

#include "backends/context.hpp"
#include "backends/gpu/algebra/multiply_strips.hpp"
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
        interleaved, ///< COO whose two index arrays each have a stride of 2
        strips,      ///< BSR and Sliced-ELL
        transposed_strips
    };

    storage stored_as;
    coo_view entries;    ///< a compressed format lacks one of the index arrays
    index_array offsets; ///< and has these in its place
    strip_shape strip = {};

    static sparse_operator of(const csr_view& a) { return {storage::rows, entries_of(a), a.offsets}; }
    static sparse_operator of(const coo_view& a) { return {storage::coordinates, a, {}}; }
    static sparse_operator of(const strip_view& a)
    {
        return {storage::strips, entries_of(a.stored), a.stored.offsets, a.shape};
    }

    sparse_operator transposed_if(bool wanted) const
    {
        if (!wanted || stored_as == storage::symmetric) {
            return *this;
        }
        return {transposed_storage(), entries.transposed(), offsets, strip};
    }

private:
    storage transposed_storage() const
    {
        switch (stored_as) {
        case storage::rows: return storage::columns;
        case storage::columns: return storage::rows;
        case storage::strips: return storage::transposed_strips;
        case storage::transposed_strips: return storage::strips;
        default: return stored_as;
        }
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
