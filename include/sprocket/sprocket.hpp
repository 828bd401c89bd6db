/**
 * @file
 * The native API for C++17: typed views, objects that free themselves, and exceptions. sprocket.h holds the contracts.
 */
#ifndef SPROCKET_SPROCKET_HPP
#define SPROCKET_SPROCKET_HPP

#include <sprocket/sprocket.h>

#include <complex>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <type_traits>

namespace sprocket {

/** A failed call, with its sentence. */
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
#undef SPROCKET_VALUE_TYPE
/** @endcond */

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

    /** The same view with these index arrays, of which the format may leave some null. */
    template <class Offset, class Index>
    matrix indexed_by(const Offset* starts, const Index* row_array, const Index* column_array) const
    {
        matrix view = *this;
        view.offset_type = type_of<Offset>();
        view.index_type = type_of<Index>();
        view.offsets = const_cast<Offset*>(starts);
        view.row_indices = const_cast<Index*>(row_array);
        view.column_indices = const_cast<Index*>(column_array);
        return view;
    }

private:
    template <class Index>
    static constexpr sprocket_index_type type_of()
    {
        static_assert(std::is_integral_v<Index> && std::is_signed_v<Index> && sizeof(Index) >= 4,
                      "indices are signed integers of 32 or 64 bits");
        return sizeof(Index) == 8 ? SPROCKET_INDEX64 : SPROCKET_INDEX32;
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

/** Reads the arrays of a CSR view as those of BSR: its `entries` count blocks, and its shape elements. */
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

    /** Throws for a bad argument, but returns a defect. */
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
        : handle_(nullptr, release{owner}), value_type_(source.value_type)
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

    template <class T>
    void refresh(const T* source_values, T* target_values)
    {
        if (value_type_of<T>::value != value_type_) {
            throw std::invalid_argument("the values to refresh are not of the source's type");
        }
        check(sprocket_refresh(get(), source_values, target_values));
    }

private:
    struct release {
        context owner;
        void operator()(sprocket_plan* owned) const { sprocket_plan_destroy(owned); }
    };

    std::unique_ptr<sprocket_plan, release> handle_;
    sprocket_value_type value_type_;
};

} // namespace sprocket

#endif
