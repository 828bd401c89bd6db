#include "api/sprocket/algebra.hpp"

#include "api/sprocket/checks.hpp"
#include "api/sprocket/handles.hpp"
#include "api/sprocket/inspect.hpp"
#include "backends/gpu/algebra/multiply.hpp"
#include "backends/gpu/algebra/reduce.hpp"

using namespace sprocket::detail;

namespace {

/// What all calls have in common.
class algebra_call {
public:
    algebra_call(sprocket_context* context, const sprocket_algebra_options* options) : context_(context)
    {
        require(context != nullptr, "context is null");
        if (options != nullptr) {
            require_struct(options, "options");
            options_ = *options;
        }
    }

    context& ctx() const { return *context_; }
    bool on_device() const { return options_.scalars_on_device != 0; }
    void* workspace() const { return options_.workspace; }

    preparation prepared() const
    {
        require(options_.hints >= 0 && options_.hints <= static_cast<int64_t>(preparation::starts_and_table),
                "options.hints is neither zero nor as sprocket_spmv_prepare set it");
        return static_cast<preparation>(options_.hints);
    }

    /// Returns `address`. Kernels need it aligned.
    template <class T>
    T* checked_scalar(T* address, value_type type, const std::string& name) const
    {
        checked_values(address, on_device() ? type : SPROCKET_INT8, 1, name);
        return address;
    }

    int64_t* checked_count(int64_t* address, const std::string& name) const
    {
        return address != nullptr ? checked_scalar(address, SPROCKET_INT64, name) : nullptr;
    }

    /// Answers a query for the workspace, and returns whether there is more to do.
    [[nodiscard]] bool proceeds_with(std::size_t bytes) const
    {
        if (options_.workspace_query != nullptr) {
            *options_.workspace_query = bytes;
            return false;
        }
        require(options_.workspace == nullptr || options_.workspace_bytes >= bytes,
                "options.workspace_bytes is less than options.workspace_query would report");
        return true;
    }

private:
    sprocket_context* context_;
    sprocket_algebra_options options_{};
};

void require_supported(bool holds, const std::string& sentence)
{
    require(holds, sentence.c_str(), SPROCKET_NOT_SUPPORTED);
}

bool is_floating(value_type type)
{
    return type == SPROCKET_FLOAT32 || type == SPROCKET_FLOAT64 || is_complex(type);
}

void require_summable(value_type type, bool takes_complex, const std::string& name)
{
    require_supported(is_floating(type) || type == SPROCKET_INT32 || type == SPROCKET_INT64,
                      name + ".value_type is not a 32 or 64-bit integer or floating-point type");
    require_supported(takes_complex || !is_complex(type),
                      name + ".value_type is complex, which this operation refuses");
}

/// A view for a call that reads the offsets of `matrix`.
any_view checked_source(const sprocket_matrix* matrix, const std::string& name, bool with_values = true)
{
    const any_view view = checked_matrix(matrix, name, with_values);
    require(!view.has_offsets() || view.entries.bound <= view.offsets.limit(),
            (name + ".entries does not fit its offset_type").c_str(), SPROCKET_OVERFLOW);
    require(view.entries.bound == 0 || (view.rows != 0 && view.columns != 0),
            (name + " has entries, and a dimension of 0").c_str());
    return view;
}

/// The values of a matrix that may lack its index arrays, as a dense matrix.
dense_view checked_elements(const sprocket_matrix* matrix, const std::string& name)
{
    const any_view shape = checked_shape(matrix, name);
    if (shape.format == SPROCKET_DENSE) {
        return checked_matrix(matrix, name).dense();
    }
    require_supported(shape.format == SPROCKET_CSR || shape.format == SPROCKET_COO,
                      name + ".format pads its values; it must be dense, CSR, CSC or COO");
    require(matrix->entries >= 0, (name + ".entries is negative").c_str());
    return dense_view::row_major(1, matrix->entries, matrix->entries,
                                 checked_values(matrix->values, matrix->value_type, matrix->entries, name + ".values"));
}

struct sized_vector : vector_view {
    int64_t length;
    const char* index_field = nullptr;

    void check(context& ctx, const char* name, sprocket_form form) const
    {
        check_indices(ctx, indices, is_sparse ? entries : 0, length, {index_field, nullptr, name}, form);
    }
};

sized_vector checked_vector(const sprocket_matrix* vector, const std::string& name)
{
    const dense_view elements = checked_elements(vector, name);
    require(vector->rows == 1 || vector->columns == 1, (name + " has neither one row nor one column").c_str());
    const bool is_row = vector->rows == 1 && (vector->columns != 1 || vector->column_indices != nullptr);
    const int64_t length = is_row ? vector->columns : vector->rows;
    if (vector->format == SPROCKET_DENSE) {
        return {{length, elements.values, false, {}, is_row ? elements.column_stride : elements.row_stride}, length};
    }
    require_supported(vector->format == SPROCKET_COO, name + ".format is neither dense nor COO");
    require(length != 0 || vector->entries == 0, (name + " has entries, and a length of 0").c_str());
    const bool wide = vector->index_type == SPROCKET_INDEX64;
    const char* const field = is_row ? "column_indices" : "row_indices";
    const value_array indices =
        checked_values(is_row ? vector->column_indices : vector->row_indices, wide ? SPROCKET_INT64 : SPROCKET_INT32,
                       vector->entries, name + "." + field);
    return {{vector->entries, elements.values, true, {indices.data, wide, vector->base}}, length, field};
}

value_array checked_spmv_vector(const sprocket_matrix* vector, int64_t length, const std::string& name)
{
    const sized_vector v = checked_vector(vector, name);
    require_supported(!v.is_sparse && (v.stride == 1 || v.length <= 1), name + " is not dense, or has gaps");
    require(
        v.length == length,
        (name + " has " + std::to_string(v.length) + " elements, and op(a) needs " + std::to_string(length)).c_str());
    return v.values;
}

struct spmv_operand {
    any_view stored;
    sparse_operator matrix; ///< after the operation
};

spmv_operand checked_operator(const sprocket_matrix* a, sprocket_operation operation)
{
    require_between(operation, SPROCKET_NO_TRANSPOSE, SPROCKET_CONJUGATE_TRANSPOSE, "operation");
    const any_view view = checked_source(a, "a");
    require_supported(view.format == SPROCKET_CSR || view.format == SPROCKET_COO, "a.format is not CSR, CSC or COO");
    return {view, (view.format == SPROCKET_COO ? sparse_operator::of(view.coo()) : sparse_operator::of(view.csr()))
                      .transposed_if((operation != SPROCKET_NO_TRANSPOSE) != (a->format == SPROCKET_CSC))};
}

/// The operand with its vectors as rows.
masked_operand checked_operand(const sprocket_matrix* matrix, const std::string& name, sprocket_format mask_format,
                               value_type needed_type)
{
    const any_view view = checked_source(matrix, name, needed_type != SPROCKET_PATTERN);
    require_supported(needed_type == SPROCKET_PATTERN || matrix->value_type == needed_type,
                      name + ".value_type is not that of c, and values are never cast");
    if (matrix->format == SPROCKET_DENSE) {
        return {false, {}, mask_format == SPROCKET_CSC ? view.dense().transposed() : view.dense()};
    }
    require_supported(matrix->format == mask_format, name + ".format is neither dense nor that of the mask");
    return {true, view.csr(), {}};
}

masked_job checked_job(sprocket_semiring semiring, const sprocket_matrix* mask, bool is_valued,
                       const sprocket_matrix* a, const sprocket_matrix* b, const sprocket_matrix* c)
{
    masked_job job{semiring, checked_source(mask, "mask", is_valued).csr(), {}, {}, checked_matrix(c, "c").csr()};
    require_supported(mask->format == SPROCKET_CSR || mask->format == SPROCKET_CSC,
                      "mask.format is neither CSR nor CSC");
    require_supported(!is_valued || mask->value_type != SPROCKET_PATTERN,
                      "mask_kind is valued, and mask has no values");
    require_supported(c->format == mask->format, "c.format is not that of the mask");
    require_summable(c->value_type, false, "c");
    require(c->rows == mask->rows && c->columns == mask->columns, "c.rows and c.columns are not those of the mask");
    require(c->offsets != nullptr, "c.offsets is null");
    job.c.entries.bound = lesser(c->entries, job.c.offsets.limit());
    if (!is_valued) {
        job.mask.values = {};
    }

    const value_type needed_type = semiring == SPROCKET_PLUS_PAIR ? SPROCKET_PATTERN : c->value_type;
    job.a = checked_operand(a, "a", mask->format, needed_type);
    job.b = checked_operand(b, "b", mask->format, needed_type);
    if (mask->format == SPROCKET_CSR) {
        require(a->rows == mask->rows && b->rows == mask->columns && a->columns == b->columns,
                "a b^T does not have the shape of the CSR mask");
    } else {
        require(a->columns == mask->rows && b->columns == mask->columns && a->rows == b->rows,
                "a^T b does not have the shape of the CSC mask");
        // The views are of the transposes, and every semiring commutes.
        std::swap(job.a, job.b);
    }
    return job;
}

void check_masked_input(context& ctx, const masked_job& job, sprocket_format format)
{
    check_input(ctx, job.mask, index_names::fields("mask", format));
    const bool swapped = format == SPROCKET_CSC;
    check_input(ctx, (swapped ? job.b : job.a).sparse, index_names::fields("a", format), SPROCKET_CANONICAL);
    check_input(ctx, (swapped ? job.a : job.b).sparse, index_names::fields("b", format), SPROCKET_CANONICAL);
}

} // namespace

sprocket_status sprocket_spmv(sprocket_context* context, sprocket_operation operation, const void* alpha,
                              const sprocket_matrix* a, const sprocket_matrix* x, const void* beta,
                              const sprocket_matrix* y, const sprocket_algebra_options* options)
{
    return guarded([&] {
        const algebra_call call(context, options);
        const auto [view, matrix] = checked_operator(a, operation);
        const value_array in = checked_spmv_vector(x, matrix.entries.columns, "x");
        const value_array out = checked_spmv_vector(y, matrix.entries.rows, "y");
        require_supported(is_floating(out.type), "y.value_type is not float, double or one of their complex types");
        require_supported(in.type == out.type, "x.value_type is not that of y");
        require_supported(widens_to(a->value_type, out.type), "a.value_type does not widen to that of y");
        call.checked_scalar(alpha, out.type, "alpha");
        call.checked_scalar(beta, out.type, "beta");
        if (call.proceeds_with(multiply_bytes(matrix, out.type))) {
            check_input(call.ctx(), view, index_names::fields("a", a->format));
            multiply(call.ctx(), matrix,
                     {scalar::at(alpha, call.on_device(), out.type), scalar::at(beta, call.on_device(), out.type), in,
                      out, operation == SPROCKET_CONJUGATE_TRANSPOSE, call.prepared()},
                     call.workspace());
        }
    });
}

sprocket_status sprocket_spmv_prepare(sprocket_context* context, sprocket_operation operation, const sprocket_matrix* a,
                                      sprocket_value_type type, sprocket_algebra_options* options)
{
    return guarded([&] {
        const algebra_call call(context, options);
        require(options != nullptr, "options is null");
        const auto [view, matrix] = checked_operator(a, operation);
        require_between(type, SPROCKET_PATTERN, SPROCKET_BOOL, "type");
        require_supported(is_floating(type), "type is not float, double or one of their complex types");
        require_supported(widens_to(a->value_type, type), "a.value_type does not widen to type");
        if (call.proceeds_with(multiply_bytes(matrix, type))) {
            require(call.workspace() != nullptr, "options.workspace is null, and the hints need one");
            check_input(call.ctx(), view, index_names::fields("a", a->format));
            options->hints = static_cast<int64_t>(prepare_multiply(call.ctx(), matrix, type, call.workspace()));
        }
    });
}

sprocket_status sprocket_reduce(sprocket_context* context, sprocket_monoid monoid, const sprocket_matrix* a,
                                void* result, const sprocket_algebra_options* options)
{
    return guarded([&] {
        const algebra_call call(context, options);
        require_between(monoid, SPROCKET_PLUS, SPROCKET_MAX, "monoid");
        const dense_view elements = checked_elements(a, "a");
        require_summable(a->value_type, monoid == SPROCKET_PLUS, "a");
        const destination to{call.checked_scalar(result, a->value_type, "result"), nullptr, call.on_device()};
        if (call.proceeds_with(reduce_bytes())) {
            reduce(call.ctx(), monoid, elements, to, call.workspace());
        }
    });
}

sprocket_status sprocket_dot(sprocket_context* context, sprocket_semiring semiring, sprocket_operation operation,
                             const sprocket_matrix* x, const sprocket_matrix* y, void* result, int64_t* terms,
                             const sprocket_algebra_options* options)
{
    return guarded([&] {
        const algebra_call call(context, options);
        require_between(semiring, SPROCKET_PLUS_TIMES, SPROCKET_PLUS_PAIR, "semiring");
        require_between(operation, SPROCKET_NO_TRANSPOSE, SPROCKET_CONJUGATE_TRANSPOSE, "operation");
        const sized_vector first = checked_vector(x, "x");
        const sized_vector second = checked_vector(y, "y");
        require(first.length == second.length, "x and y differ in length");
        require_summable(x->value_type, semiring == SPROCKET_PLUS_TIMES, "x");
        require_supported(y->value_type == x->value_type, "y.value_type is not that of x");
        const destination to{call.checked_scalar(result, x->value_type, "result"), call.checked_count(terms, "terms"),
                             call.on_device()};
        if (call.proceeds_with(reduce_bytes())) {
            const sprocket_form form = first.is_sparse && second.is_sparse ? SPROCKET_CANONICAL : SPROCKET_WELL_FORMED;
            first.check(call.ctx(), "x", form);
            second.check(call.ctx(), "y", form);
            dot(call.ctx(), semiring, first, operation == SPROCKET_CONJUGATE_TRANSPOSE, second, to, call.workspace());
        }
    });
}

sprocket_status sprocket_masked_product(sprocket_context* context, sprocket_semiring semiring,
                                        const sprocket_matrix* mask, sprocket_mask_kind mask_kind,
                                        const sprocket_matrix* a, const sprocket_matrix* b, const sprocket_matrix* c,
                                        int64_t* entries, const sprocket_algebra_options* options)
{
    return guarded([&] {
        require_between(semiring, SPROCKET_PLUS_TIMES, SPROCKET_PLUS_PAIR, "semiring");
        require_between(mask_kind, SPROCKET_STRUCTURAL_MASK, SPROCKET_VALUED_MASK, "mask_kind");
        masked_product_by(dot_kernel::automatic, context, semiring, mask, mask_kind, a, b, c, entries, options);
    });
}

void sprocket::detail::masked_product_by(dot_kernel kernel, sprocket_context* context, sprocket_semiring semiring,
                                         const sprocket_matrix* mask, sprocket_mask_kind mask_kind,
                                         const sprocket_matrix* a, const sprocket_matrix* b, const sprocket_matrix* c,
                                         int64_t* entries, const sprocket_algebra_options* options)
{
    const algebra_call call(context, options);
    masked_job job = checked_job(semiring, mask, mask_kind == SPROCKET_VALUED_MASK, a, b, c);
    job.kernel = kernel;
    call.checked_count(entries, "entries");
    if (!call.proceeds_with(masked_product_bytes(job))) {
        return;
    }
    check_masked_input(call.ctx(), job, mask->format);
    if (call.on_device()) {
        masked_product(call.ctx(), job, index_array(entries), call.workspace());
        return;
    }
    const int64_t total =
        call.ctx().receive([&](index_array count) { masked_product(call.ctx(), job, count, call.workspace()); });
    if (entries != nullptr) {
        *entries = total;
    }
    if (total > job.c.entries.bound) {
        throw error(SPROCKET_OVERFLOW,
                    "c has " + std::to_string(total) + " entries, more than c.entries or c.offset_type allows");
    }
}
