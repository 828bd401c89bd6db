// What a back end does besides steps: the algebra, and the few things that only the drop-in or the ranks ask for.
#pragma once

#include "backends/context.hpp"
#include "backends/dealing.hpp"
#include "model/algebra.hpp"

namespace sprocket::detail {

/// Each runs in the order of the context's stream, and waits only if it says so. A null `buffer` means scratch from the
/// context's pool. A back end fills this in by position, so a row that it leaves out is a warning.
struct routines {
    /// out[i] = first + i * step, plus out's base. Does nothing if `out` is null.
    void (*fill_sequence)(context&, index_array out, int64_t count, int64_t first, int64_t step);
    /// Writes rows + 1 offsets.
    void (*counts_to_offsets)(context&, index_array counts, int64_t rows, index_array offsets);

    // Both value arrays have one type, which is not PATTERN, and do not overlap.

    using mover = void (*)(context&, value_array from, index_array positions, extent count, value_array to);
    /// to[i] = from[positions[i]]
    mover gather;
    /// The same, and then from[positions[i]] = 0. Positions are distinct.
    mover gather_and_clear;
    /// A gather of elements that are each `size` values long.
    void (*gather_groups)(context&, value_array from, index_array positions, extent count, int64_t size,
                          value_array to);
    /// to[positions[i]] = from[i]. Of values with the same position, one wins.
    mover scatter;

    /// With scratch from the pool.
    void (*deal)(context&, const dealing& job);

    /// Waits. `a` has rows.
    int64_t (*longest_row)(context&, const csr_view& a);
    /// Writes the rows + 1 offsets of the entries that an ELL part of `width` leaves over, which to_hyb takes.
    void (*count_beyond_width)(context&, const csr_view& a, int64_t width, index_array rest_offsets);
    void (*to_hyb)(context&, const csr_view& a, index_array rest_offsets, const hyb_view& h);
    void (*from_hyb)(context&, const hyb_view& h, const csr_view& c);

    // y = alpha op(A) x + beta y. No array of an empty matrix is read.

    std::size_t (*multiply_bytes)(const sparse_operator& a, value_type product_type);
    /// May leave hints in `buffer`, and may wait. Does nothing under capture, or with a null buffer.
    preparation (*prepare_multiply)(context&, const sparse_operator& a, value_type product_type, void* buffer);
    void (*multiply)(context&, const sparse_operator& a, const product& p, void* buffer);
    void (*multiply_hyb)(context&, const hyb_view& a, bool transposed, const product& p);

    // Sums of many terms, in an order that depends on nothing but their count.

    std::size_t (*reduce_bytes)();
    /// `count`, unless null, says how many of the elements there really are.
    void (*reduce)(context&, sprocket_monoid, const dense_view& a, index_array count, destination to, void* buffer);
    /// Two sparse vectors are canonical.
    void (*dot)(context&, sprocket_semiring, const vector_view& x, bool conjugate_x, const vector_view& y,
                destination to, void* buffer);
    /// The plain dot product in `type` of a sparse x and a dense y, which share a type that `small_widens_to` it.
    void (*dot_widened)(context&, const vector_view& x, value_array y, value_type type, destination to, void* buffer);

    std::size_t (*masked_product_bytes)(const masked_job& job);
    /// Writes C up to its capacity, and to `total`, unless that is null, how many entries it has in all.
    void (*masked_product)(context&, const masked_job& job, index_array total, void* buffer);
};

SPROCKET_PRIVATE const routines& routines_of(const context& ctx);

const routines& cpu_routines();
const routines& gpu_routines();

} // namespace sprocket::detail
