// CSR to CSC.
#include "api/hipsparse/entry.hpp"

using namespace sprocket::front;

namespace {

/// Checks the scalars on construction, and the arrays when it uses them.
class transposition {
public:
    transposition(int m, int n, int nnz, const compressed_arrays& csr, const compressed_arrays& csc,
                  hipsparseAction_t action, hipsparseIndexBase_t base)
        : source_(csr.view(m, n, nnz, base)), target_(csc.view(n, m, nnz, base))
    {
        require_shape(m, n);
        require_non_negative(nnz, "nnz");
        require_valid(action, "copyValues");
        require_valid(base, "idxBase");
        if (action == HIPSPARSE_ACTION_SYMBOLIC) {
            source_.values = target_.values = {};
        }
    }

    bool has_work() const { return has_shape() && source_.entries.bound > 0; }

    std::size_t buffer_bytes(const context& ctx) const
    {
        if (has_shape()) {
            require_non_null(source_.offsets.data, csr_names.offsets);
            require_array(source_.indices.data, source_.entries.bound, csr_names.indices);
        }
        return has_work() ? scratch_bytes(ctx, as_step(nullptr)) : empty_input_bytes;
    }

    void run(context& ctx, void* buffer) const
    {
        if (has_shape()) {
            require_arrays(source_, csr_names);
            require_arrays(target_, csc_names);
        }
        if (has_work()) {
            check_input(ctx, source_, csr_names);
            require_apart(view_of(target_), view_of(source_));
            sprocket::detail::run(ctx, as_step(buffer));
        } else if (source_.entries.bound == 0) {
            write_empty_offsets(ctx, target_.offsets, target_.rows);
        }
    }

private:
    step as_step(void* buffer) const { return {operation::transpose, view_of(source_), view_of(target_), buffer}; }
    bool has_shape() const { return source_.rows > 0 && source_.columns > 0; }

    csr_view source_;
    csr_view target_;
};

void transpose_typed(call c, int m, int n, int nnz, const compressed_arrays& csr, const compressed_arrays& csc,
                     hipsparseAction_t action, hipsparseIndexBase_t base)
{
    transposition(m, n, nnz, csr, csc, action, base).run(c.ctx, nullptr);
    if (dialect.typed_csr2csc_waits && !c.ctx.is_capturing()) {
        c.ctx.wait();
    }
}

/// An invalid size comes before a type that is not supported.
value_type checked_ex2_type(int m, int n, int nnz, hipDataType type, hipsparseCsr2CscAlg_t alg)
{
    require_shape(m, n);
    require_non_negative(nnz, "nnz");
    require_enum(alg, HIPSPARSE_CSR2CSC_ALG_DEFAULT, HIPSPARSE_CSR2CSC_ALG2, "alg");
    return value_type_of(type, "valType", {SPROCKET_INT8});
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SPROCKET_CSR2CSC(X, T)                                                                                         \
    hipsparseStatus_t hipsparse##X##csr2csc(                                                                           \
        hipsparseHandle_t handle, int m, int n, int nnz, const T* csrVal, const int* csrRowPtr, const int* csrColInd,  \
        T* cscVal, int* cscRowInd, int* cscColPtr, hipsparseAction_t copyValues, hipsparseIndexBase_t idxBase)         \
    {                                                                                                                  \
        return api_call(handle, transpose_typed, m, n, nnz, compressed_arrays{csrRowPtr, csrColInd, typed(csrVal)},    \
                        compressed_arrays{cscColPtr, cscRowInd, typed(cscVal)}, copyValues, idxBase);                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

SPROCKET_FOR_ALL_TYPES(SPROCKET_CSR2CSC)

hipsparseStatus_t hipsparseCsr2cscEx2_bufferSize(hipsparseHandle_t handle, int m, int n, int nnz, const void* csrVal,
                                                 const int* csrRowPtr, const int* csrColInd, void* cscVal,
                                                 int* cscColPtr, int* cscRowInd, hipDataType valType,
                                                 hipsparseAction_t copyValues, hipsparseIndexBase_t idxBase,
                                                 hipsparseCsr2CscAlg_t alg, size_t* bufferSize)
{
    return api_call(handle, [&](call c) {
        const value_type type = checked_ex2_type(m, n, nnz, valType, alg);
        const transposition job(m, n, nnz, {csrRowPtr, csrColInd, {csrVal, type}},
                                {cscColPtr, cscRowInd, {cscVal, type}}, copyValues, idxBase);
        require_non_null(bufferSize, "bufferSize");
        *bufferSize = job.buffer_bytes(c.ctx);
    });
}

hipsparseStatus_t hipsparseCsr2cscEx2(hipsparseHandle_t handle, int m, int n, int nnz, const void* csrVal,
                                      const int* csrRowPtr, const int* csrColInd, void* cscVal, int* cscColPtr,
                                      int* cscRowInd, hipDataType valType, hipsparseAction_t copyValues,
                                      hipsparseIndexBase_t idxBase, hipsparseCsr2CscAlg_t alg, void* buffer)
{
    return api_call(handle, [&](call c) {
        const value_type type = checked_ex2_type(m, n, nnz, valType, alg);
        const transposition job(m, n, nnz, {csrRowPtr, csrColInd, {csrVal, type}},
                                {cscColPtr, cscRowInd, {cscVal, type}}, copyValues, idxBase);
        if (job.has_work()) {
            require_non_null(buffer, "buffer");
        }
        job.run(c.ctx, buffer);
    });
}
