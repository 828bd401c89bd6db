// The CPU's routines. backends/step.hpp and routines.hpp have the contracts. All run at once, allocate nothing and
// throw nothing: backend.cpp gives them their scratch and their place in a stream.
#pragma once

#include "backends/cpu/rows.hpp"
#include "backends/step.hpp"
#include "model/algebra.hpp"

namespace sprocket::detail::cpu {

// arrays.cpp
void fill_sequence(team crew, index_array out, int64_t count, int64_t first, int64_t increment);
void copy_bytes(team crew, const void* from, void* to, int64_t bytes);
void copy_indices(team crew, index_array from, index_array to, int64_t count, int64_t most = INT64_MAX);
/// Writes size + 1 offsets that stop growing at `capacity`, and returns the whole sum. The arrays may be the same.
int64_t counts_to_offsets(team crew, index_array counts, int64_t size, index_array offsets,
                          int64_t capacity = INT64_MAX);
void offsets_to_rows(team crew, row_starts a, index_array row_indices);
void rows_to_offsets(team crew, index_array row_indices, int64_t entries, int64_t rows, index_array offsets);
void copy_rows(team crew, const step& work);

// values.cpp
void map_values(team crew, const step& work);
void gather(team crew, value_array from, index_array positions, int64_t count, int64_t group_size, value_array to);
/// A null `from` stands for zeros.
void scatter(value_array from, index_array positions, int64_t count, value_array to);

// pointwise.cpp
void run_pointwise(team crew, const step& work);

// inspect.cpp
struct inspection {
    form found;
    sprocket_defect defect; ///< if the form is unknown
};
inspection inspect(team crew, const matrix_view& a);
sprocket_finding find_defect(team crew, const matrix_view& a, sprocket_form wanted, int stride);
void gate(team crew, const step& work);
void join(team crew, const step& work);

// sort.cpp and transpose.cpp
std::size_t sort_bytes(const step& work);
void sort(team crew, const step& work);
void sort_rows(team crew, const step& work);
std::size_t transpose_bytes(const step& work);
void transpose(team crew, const step& work);

// mark.cpp and compact.cpp
std::size_t mark_bytes(const step& work);
void mark(team crew, const step& work);
void count_per_row(team crew, const step& work);
void compact(team crew, const step& work);
void list_marked(team crew, const step& work);
void keep_marked(team crew, const step& work);
void count_keys(team crew, const step& work);

// The formats. Those that pack take a source that is canonical if it is known to be, and otherwise CSR in range.
void pack_dense(team crew, const step& work);
void count_cells(team crew, const step& work);
void unpack_blocks(team crew, const step& work);
void count_blocks(team crew, const step& work);
void pack_blocks(team crew, const step& work);
void count_slice_entries(team crew, const step& work);
void unpack_slices(team crew, const step& work);
void count_slots(team crew, const step& work);
void pack_slices(team crew, const step& work);

// hyb.cpp
int64_t longest_row(team crew, const csr_view& a);
void count_beyond_width(team crew, const csr_view& a, int64_t width, index_array rest_offsets);
void to_hyb(team crew, const csr_view& a, index_array rest_offsets, const hyb_view& h);
/// `rest_offsets` is scratch, an offset for each row and one more.
void from_hyb(team crew, const hyb_view& h, index_array rest_offsets, const csr_view& c);

// The algebra. Destinations are written directly.
void multiply(team crew, const sparse_operator& a, const product& p);
void add_ell_product(const hyb_view& a, bool transposed, const product& p);
void reduce(team crew, sprocket_monoid monoid, const dense_view& a, index_array count, destination to);
void dot(team crew, sprocket_semiring semiring, const vector_view& x, bool conjugate_x, const vector_view& y,
         destination to);
void dot_widened(team crew, const vector_view& x, value_array y, value_type type, destination to);
std::size_t masked_product_bytes(const masked_job& job);
void masked_product(team crew, const masked_job& job, index_array total, void* buffer);

/// Stores a step's count, if it is asked for.
inline void set_count(index_array count, int64_t entries)
{
    if (count) {
        count.set(0, lesser(entries, count.limit()));
    }
}

/// Tells the context's next wait, or whoever else owns the flag.
inline void raise(void* flag, int32_t defect)
{
    __atomic_store_n(static_cast<int32_t*>(flag), defect, __ATOMIC_RELAXED);
}

} // namespace sprocket::detail::cpu
