// The operands of the algebra, as every back end takes them.
#pragma once

#include "model/product.hpp"
#include "model/views.hpp"

namespace sprocket::detail {

struct hyb_view {
    /// Slot j of row i is at j * rows + i. The slots after a row's last entry hold value 0 and, in any base, index -1.
    int64_t width = 0;
    index_array ell_indices;
    value_array ell_values;
    /// In CSR order. Its shape is that of the whole matrix, and the host knows its number of entries.
    coo_view rest;
};

/// A strip is a run of blocks. Those of Sliced-ELL are one cell wide, and each of their cells has a column index.
struct strip_shape {
    int64_t height = 1;
    int64_t block_width = 1;
    bool column_major = true;
    bool index_per_cell = false; ///< then a negative index marks padding

    static strip_shape of_blocks(int64_t height, int64_t width, bool column_major)
    {
        return {height, width, column_major, false};
    }
    static strip_shape of_slices(int64_t height) { return {height, 1, true, true}; }

    SPROCKET_HOST_DEVICE int64_t cells_per_index() const { return index_per_cell ? 1 : height * block_width; }
};

struct strip_view {
    /// Rows and columns count cells. There is an offset for each strip, and offsets and entries count indices.
    csr_view stored;
    strip_shape shape;
};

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

struct vector_view {
    extent entries;
    value_array values;
    bool is_sparse = false;
    index_array indices = {};
    int64_t stride = 1; ///< of the values
};

/// Where a sum goes. If that is the host, the call waits.
struct destination {
    void* value;
    int64_t* terms; ///< how many there were; may be null
    bool on_device;
};

/// The ways in which a GPU computes one dot product of a masked product. The CPU has one way for all.
enum class dot_kernel {
    automatic,    ///< by the lengths of its two vectors
    dense_dense,  ///< a team of lanes strides over both
    sparse_dense, ///< a team strides over the sparse one
    short_short,  ///< one thread merges them
    short_long,   ///< a team searches the longer for each entry of the shorter
    long_long     ///< a team cuts their merge path into equal pieces
};

/// A matrix whose rows are the vectors: canonical CSR, or dense.
struct masked_operand {
    bool is_sparse = false;
    csr_view sparse = {};
    dense_view dense = {};

    bool is_empty() const { return is_sparse ? sparse.entries.bound == 0 : dense.elements() == 0; }
};

struct masked_job {
    sprocket_semiring semiring;
    csr_view mask; ///< if it has values, its zeros do not count
    masked_operand a;
    masked_operand b;
    csr_view c;
    dot_kernel kernel = dot_kernel::automatic; ///< any other takes all the dot products, or is refused
};

} // namespace sprocket::detail
