/**
 * @file
 * The native API for C++17: typed views, objects that free themselves, and exceptions. sprocket.h holds the contracts.
 */
#ifndef SPROCKET_SPROCKET_HPP
#define SPROCKET_SPROCKET_HPP

#include <sprocket/sprocket.h>

#include <complex>
#include <cstdint>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <vector>

namespace sprocket {

/** A failed call. what() is the text of sprocket_last_error(). */
class error : public std::runtime_error {
public:
    explicit error(sprocket_status status) : std::runtime_error(sprocket_last_error()), status_(status) {}
    sprocket_status status() const { return status_; }

private:
    sprocket_status status_;
};

/** Turns the status of a C call into an exception. */
inline void check(sprocket_status status)
{
    if (status != SPROCKET_SUCCESS) {
        throw error(status);
    }
}

/** The bits of an IEEE half. */
enum class float16 : std::uint16_t {};
/** The upper half of the bits of a float. */
enum class bfloat16 : std::uint16_t {};
/** The bits of an 8-bit float with four exponent bits: PyTorch's float8_e4m3fn. */
enum class float8_e4m3 : std::uint8_t {};
/** The bits of an 8-bit float with five exponent bits. */
enum class float8_e5m2 : std::uint8_t {};

/** The value type of `T`; `void` is a pattern. Specialise it for types of your own, such as `__half`. */
template <class T>
struct value_type_of;

/** @cond */
#define SPROCKET_VALUE_TYPE(T, type)                                                                                   \
    template <>                                                                                                        \
    struct value_type_of<T> : std::integral_constant<sprocket_value_type, type> {}
SPROCKET_VALUE_TYPE(void, SPROCKET_PATTERN);
SPROCKET_VALUE_TYPE(float16, SPROCKET_FLOAT16);
SPROCKET_VALUE_TYPE(bfloat16, SPROCKET_BFLOAT16);
SPROCKET_VALUE_TYPE(float, SPROCKET_FLOAT32);
SPROCKET_VALUE_TYPE(double, SPROCKET_FLOAT64);
SPROCKET_VALUE_TYPE(std::complex<float>, SPROCKET_COMPLEX64);
SPROCKET_VALUE_TYPE(std::complex<double>, SPROCKET_COMPLEX128);
SPROCKET_VALUE_TYPE(std::int8_t, SPROCKET_INT8);
SPROCKET_VALUE_TYPE(std::int32_t, SPROCKET_INT32);
SPROCKET_VALUE_TYPE(std::int64_t, SPROCKET_INT64);
SPROCKET_VALUE_TYPE(bool, SPROCKET_BOOL);
SPROCKET_VALUE_TYPE(std::int16_t, SPROCKET_INT16);
SPROCKET_VALUE_TYPE(std::uint8_t, SPROCKET_UINT8);
SPROCKET_VALUE_TYPE(float8_e4m3, SPROCKET_FLOAT8_E4M3);
SPROCKET_VALUE_TYPE(float8_e5m2, SPROCKET_FLOAT8_E5M2);
SPROCKET_VALUE_TYPE(std::uint16_t, SPROCKET_UINT16);
SPROCKET_VALUE_TYPE(std::uint32_t, SPROCKET_UINT32);
SPROCKET_VALUE_TYPE(std::uint64_t, SPROCKET_UINT64);
#undef SPROCKET_VALUE_TYPE
/** @endcond */

/** The index type of `Index`. */
template <class Index>
constexpr sprocket_index_type index_type_of()
{
    static_assert(std::is_integral_v<Index> && std::is_signed_v<Index> && sizeof(Index) >= 4,
                  "indices are signed integers of 32 or 64 bits");
    return sizeof(Index) == 8 ? SPROCKET_INDEX64 : SPROCKET_INDEX32;
}

/** A view of device arrays that hold values of type `T`. A target may have null arrays until it is filled. */
template <class T>
struct matrix : sprocket_matrix {
    matrix(sprocket_format kind, std::int64_t height, std::int64_t width, std::int64_t count, const T* elements)
        : sprocket_matrix{}
    {
        struct_size = sizeof(sprocket_matrix);
        format = kind;
        value_type = value_type_of<T>::value;
        rows = height;
        columns = width;
        entries = count;
        values = const_cast<T*>(elements);
    }

    /** The same view, with what the caller knows of its indices. */
    matrix known_to_be(sprocket_known form) const
    {
        matrix view = *this;
        view.known = form;
        return view;
    }

    /** The same view with these offsets and indices. Pass null for those that the format does not use. */
    template <class Offset, class Index>
    matrix indexed_by(const Offset* starts, const Index* row_array, const Index* column_array) const
    {
        matrix view = *this;
        view.offset_type = index_type_of<Offset>();
        view.index_type = index_type_of<Index>();
        view.offsets = const_cast<Offset*>(starts);
        view.row_indices = const_cast<Index*>(row_array);
        view.column_indices = const_cast<Index*>(column_array);
        return view;
    }

    /** The same view, as a target with `origins` and `destinations`. The rule must allow_traces(). */
    matrix traced_into(std::int64_t* origin_array, std::int64_t* destination_array = nullptr) const
    {
        matrix view = *this;
        view.origins = origin_array;
        view.destinations = destination_array;
        return view;
    }
};

/** A dense view. */
template <class T>
matrix<T> dense(std::int64_t rows, std::int64_t columns, const T* values, sprocket_order order = SPROCKET_ROW_MAJOR,
                std::int64_t leading_dimension = 0)
{
    matrix<T> view(SPROCKET_DENSE, rows, columns, 0, values);
    view.order = order;
    view.leading_dimension = leading_dimension;
    return view;
}

/** A CSR view; with no arrays, the target of a plan. */
template <class T, class Offset = std::int32_t, class Index = Offset>
matrix<T> csr(std::int64_t rows, std::int64_t columns, std::int64_t entries = 0, const Offset* offsets = nullptr,
              const Index* column_indices = nullptr, const T* values = nullptr)
{
    return matrix<T>(SPROCKET_CSR, rows, columns, entries, values)
        .template indexed_by<Offset, Index>(offsets, nullptr, column_indices);
}

/** A CSC view. */
template <class T, class Offset = std::int32_t, class Index = Offset>
matrix<T> csc(std::int64_t rows, std::int64_t columns, std::int64_t entries = 0, const Offset* offsets = nullptr,
              const Index* row_indices = nullptr, const T* values = nullptr)
{
    return matrix<T>(SPROCKET_CSC, rows, columns, entries, values)
        .template indexed_by<Offset, Index>(offsets, row_indices, nullptr);
}

/** A COO view. */
template <class T, class Index = std::int32_t>
matrix<T> coo(std::int64_t rows, std::int64_t columns, std::int64_t entries = 0, const Index* row_indices = nullptr,
              const Index* column_indices = nullptr, const T* values = nullptr)
{
    return matrix<T>(SPROCKET_COO, rows, columns, entries, values)
        .template indexed_by<Index, Index>(nullptr, row_indices, column_indices);
}

/** Reads the arrays of a CSR view as those of BSR. Its `entries` count blocks, but its shape is still in elements. */
template <class T>
matrix<T> bsr(matrix<T> arrays, int block_height, int block_width, sprocket_order order = SPROCKET_ROW_MAJOR)
{
    arrays.format = SPROCKET_BSR;
    arrays.block_height = block_height;
    arrays.block_width = block_width;
    arrays.order = order;
    return arrays;
}

/** Reads the arrays of a CSR view as those of Sliced-ELL: its `entries` count the padding too. */
template <class T>
matrix<T> sliced_ell(matrix<T> arrays, std::int64_t slice_height)
{
    arrays.format = SPROCKET_SLICED_ELL;
    arrays.slice_height = slice_height;
    return arrays;
}

/** A packed 2:4 view. */
template <class T>
matrix<T> packed_2_4(std::int64_t rows, std::int64_t columns, const T* values = nullptr,
                     const void* positions = nullptr)
{
    matrix<T> view(SPROCKET_PACKED_2_4, rows, columns, rows * columns / 2, values);
    view.column_indices = const_cast<void*>(positions);
    return view;
}

/** A Blocked-ELL view with square blocks; with no arrays, the target of a plan. */
template <class T, class Index = std::int32_t>
matrix<T> blocked_ell(std::int64_t rows, std::int64_t columns, int block_size, std::int64_t slots = 0,
                      const Index* column_indices = nullptr, const T* values = nullptr)
{
    matrix<T> view(SPROCKET_BLOCKED_ELL, rows, columns, slots, values);
    view.block_height = view.block_width = block_size;
    return view.template indexed_by<Index, Index>(nullptr, nullptr, column_indices);
}

/** A rule, built by chaining: `rule().assemble(SPROCKET_ASSEMBLE_SUM).keep_above(1e-9).transpose()`. */
struct rule : sprocket_rule {
    rule() : sprocket_rule{} { struct_size = sizeof(sprocket_rule); }

    rule& assemble(sprocket_assembly how) { return set(assembly, how); }
    rule& keep_nonzero() { return set(keep, SPROCKET_KEEP_NONZERO); }
    rule& keep_above(double magnitude) { return set(keep, SPROCKET_KEEP_ABOVE).set(threshold, magnitude); }
    rule& keep_relative(double share) { return set(keep, SPROCKET_KEEP_RELATIVE).set(threshold, share); }
    rule& keep_largest(std::int64_t k) { return set(keep, SPROCKET_KEEP_LARGEST).set(count, k); }
    rule& keep_largest_per_row(std::int64_t k) { return set(keep, SPROCKET_KEEP_LARGEST_PER_ROW).set(count, k); }
    rule& keep_masked(const void* bytes) { return set(keep, SPROCKET_KEEP_MASK).set(mask, bytes); }
    rule& transpose() { return set(operation, SPROCKET_TRANSPOSE); }
    rule& conjugate_transpose() { return set(operation, SPROCKET_CONJUGATE_TRANSPOSE); }
    rule& allow_refresh() { return set(refreshable, 1); }

    rule& keep_n_of_m(std::int64_t n, std::int64_t m)
    {
        return set(keep, SPROCKET_KEEP_N_OF_M).set(count, n).set(group, m);
    }

    rule& keep_band(std::int64_t lowest, std::int64_t highest)
    {
        return set(keep, SPROCKET_KEEP_BAND).set(lowest_diagonal, lowest).set(highest_diagonal, highest);
    }

    rule& keep_largest_per_column(std::int64_t k) { return set(keep, SPROCKET_KEEP_LARGEST_PER_COLUMN).set(count, k); }
    rule& keep_relative_per_column(double share)
    {
        return set(keep, SPROCKET_KEEP_RELATIVE_PER_COLUMN).set(threshold, share);
    }
    rule& drop_share(double share) { return set(keep, SPROCKET_KEEP_SPARSITY).set(sparsity, share); }
    rule& drop_share_per_row(double share) { return set(keep, SPROCKET_KEEP_SPARSITY_PER_ROW).set(sparsity, share); }
    rule& drop_share_per_column(double share)
    {
        return set(keep, SPROCKET_KEEP_SPARSITY_PER_COLUMN).set(sparsity, share);
    }

    rule& keep_ranked(const sprocket_ranking* finished, std::int64_t place)
    {
        return set(keep, SPROCKET_KEEP_RANKED).set(ranking, finished).set(member, place);
    }

    rule& favour(sprocket_score which) { return set(by, which); }
    rule& in_blocks(int height, int width) { return set(block_height, height).set(block_width, width); }
    rule& in_batch(std::int64_t matrices) { return set(batch, matrices); }
    rule& on_diagonal(sprocket_diagonal what) { return set(diagonal, what); }
    rule& see_mask(const void* bytes, sprocket_side side = SPROCKET_INSIDE)
    {
        return set(mask, bytes).set(mask_side, side);
    }

    rule& see_band(std::int64_t lowest, std::int64_t highest, sprocket_side side = SPROCKET_INSIDE)
    {
        return set(band_side, side).set(lowest_diagonal, lowest).set(highest_diagonal, highest);
    }

    rule& symmetrise() { return set(symmetric, 1); }
    rule& give_ones() { return set(ones, 1); }
    rule& allow_traces() { return set(traces, 1); }
    rule& report_cuts(double* thresholds) { return set(cuts, thresholds); }

    template <class T>
    rule& score_by(const T* array)
    {
        scores = array;
        return set(score_type, value_type_of<T>::value);
    }

    /** Multiplies the scores by a factor for each row and one for each column. Either array may be null. */
    template <class T>
    rule& scale_by(const T* of_rows, const T* of_columns)
    {
        row_scale = of_rows;
        column_scale = of_columns;
        return set(scale_type, value_type_of<T>::value);
    }

    /** Takes just these rows and columns of the source, in this order. Null means all of them. */
    template <class Index>
    rule& select(const Index* rows, const Index* columns)
    {
        selected_rows = rows;
        selected_columns = columns;
        return set(selection_type, index_type_of<Index>());
    }

private:
    template <class Field>
    rule& set(Field& field, Field value)
    {
        field = value;
        return *this;
    }
};

/** Owns a sprocket_context. Copies share it, and its plans keep it alive. */
class context {
public:
    /** On the current device. */
    explicit context(void* stream = nullptr)
        : context({sizeof(sprocket_context_options), SPROCKET_CURRENT_GPU, 0, 0}, stream)
    {
    }

    context(const sprocket_context_options& options, void* stream)
    {
        sprocket_context* created = nullptr;
        check(sprocket_context_create_with(&options, &created));
        handle_.reset(created, sprocket_context_destroy);
        set_stream(stream);
    }

    /** On the GPU of this number, whichever is current. */
    static context on_gpu(int device, void* stream = nullptr)
    {
        return {{sizeof(sprocket_context_options), SPROCKET_GPU, device, 0}, stream};
    }

    /** On the CPU, for arrays in host memory. */
    static context on_cpu(int threads = 0)
    {
        return {{sizeof(sprocket_context_options), SPROCKET_CPU, 0, threads}, nullptr};
    }

    sprocket_context* get() const { return handle_.get(); }
    void set_stream(void* stream) const { check(sprocket_context_set_stream(get(), stream)); }
    void set_allocator(const sprocket_allocator* from) const { check(sprocket_context_set_allocator(get(), from)); }

    /** Returns the matrix's first defect, if it has one. Only a bad argument or a failure throws. */
    sprocket_finding validate(const sprocket_matrix& a, sprocket_form form = SPROCKET_CANONICAL) const
    {
        sprocket_finding finding{};
        const sprocket_status status = sprocket_validate(get(), &a, form, &finding);
        check(status == SPROCKET_INVALID_MATRIX ? SPROCKET_SUCCESS : status);
        return finding;
    }

private:
    std::shared_ptr<sprocket_context> handle_;
};

/** Owns a sprocket_plan. */
class plan {
public:
    plan(const context& owner, const sprocket_matrix& source, const sprocket_rule& how, const sprocket_matrix& target)
        : handle_(nullptr, release{owner}), source_type_(source.value_type), target_type_(target.value_type)
    {
        sprocket_plan* created = nullptr;
        check(sprocket_plan_create(owner.get(), &source, &how, &target, &created));
        handle_.reset(created);
    }

    sprocket_plan* get() const { return handle_.get(); }

    void set_source(const sprocket_matrix& source, const void* mask = nullptr)
    {
        check(sprocket_plan_set_source(get(), &source, mask));
    }

    const char* explain() const
    {
        const char* text = nullptr;
        check(sprocket_plan_explain(get(), &text));
        return text;
    }

    std::size_t workspace_size() const
    {
        std::size_t bytes = 0;
        check(sprocket_plan_workspace_size(get(), &bytes));
        return bytes;
    }

    void set_workspace(void* memory, std::size_t bytes) { check(sprocket_plan_set_workspace(get(), memory, bytes)); }

    std::int64_t count()
    {
        std::int64_t entries = 0;
        check(sprocket_count(get(), &entries));
        return entries;
    }

    void fill(const sprocket_matrix& target) { check(sprocket_fill(get(), &target)); }

    void convert(const sprocket_matrix& target, sprocket_outcome* outcome = nullptr)
    {
        check(sprocket_convert(get(), &target, outcome));
    }

    template <class T, class Cast = T>
    void refresh(const T* source_values, Cast* target_values)
    {
        if (value_type_of<T>::value != source_type_ || value_type_of<Cast>::value != target_type_) {
            throw std::invalid_argument("the values to refresh are not of the source's type and the target's");
        }
        check(sprocket_refresh(get(), source_values, target_values));
    }

private:
    struct release {
        context owner;
        void operator()(sprocket_plan* owned) const { sprocket_plan_destroy(owned); }
    };

    std::unique_ptr<sprocket_plan, release> handle_;
    sprocket_value_type source_type_;
    sprocket_value_type target_type_;
};

/** Owns a sprocket_ranking. */
class ranking {
public:
    ranking(const context& owner, const sprocket_rule& how, sprocket_value_type score_type)
        : handle_(nullptr, release{owner})
    {
        sprocket_ranking* created = nullptr;
        check(sprocket_ranking_create(owner.get(), &how, score_type, &created));
        handle_.reset(created);
    }

    sprocket_ranking* get() const { return handle_.get(); }

    void add(const sprocket_matrix& a, const sprocket_rule& how = rule())
    {
        check(sprocket_ranking_add(get(), &a, &how));
    }

    sprocket_ranking_state end_pass()
    {
        sprocket_ranking_state state{};
        check(sprocket_ranking_end_pass(get(), &state));
        return state;
    }

    /** Runs all the passes over a container of matrices, and so finishes the ranking. */
    template <class Matrices>
    sprocket_ranking_state rank(const Matrices& all)
    {
        const std::vector<sprocket_matrix> matrices(std::begin(all), std::end(all));
        const std::vector<sprocket_member> members = members_of(matrices);
        sprocket_ranking_state state{};
        while (state.is_finished == 0) {
            check(sprocket_ranking_add_all(get(), members.data(), static_cast<std::int64_t>(members.size())));
            state = end_pass();
        }
        return state;
    }

    /** Prunes in place the dense matrices that rank() ranked. */
    template <class Matrices>
    void prune(const Matrices& all) const
    {
        const std::vector<sprocket_matrix> matrices(std::begin(all), std::end(all));
        const std::vector<sprocket_member> members = members_of(matrices);
        check(sprocket_ranking_prune(get(), members.data(), static_cast<std::int64_t>(members.size())));
    }

private:
    static std::vector<sprocket_member> members_of(const std::vector<sprocket_matrix>& all)
    {
        std::vector<sprocket_member> members;
        members.reserve(all.size());
        for (const sprocket_matrix& a : all) {
            members.push_back({&a, nullptr});
        }
        return members;
    }

    struct release {
        context owner;
        void operator()(sprocket_ranking* owned) const { sprocket_ranking_destroy(owned); }
    };

    std::unique_ptr<sprocket_ranking, release> handle_;
};

} // namespace sprocket

#endif
