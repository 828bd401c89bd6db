/* A user of hipSPARSE, as a library that is linked or loaded. interposition.py knows what the overlay must log for it.
 */
#include "expect.h"

#include <hipsparse/hipsparse.h>

#include <string.h>

/* 1 0 2
 * 0 3 0 */
static const struct example {
    int offsets[3];
    int columns[3];
    float values[3];
    int rows[3];
    float dense[6];
    int total;
} given = {{0, 2, 3}, {0, 2, 1}, {1, 2, 3}, {9, 9, 9}, {9, 9, 9, 9, 9, 9}, 9};

static hipsparseHandle_t handle;
static hipStream_t stream;
static struct example* device;

static struct example finish(void)
{
    struct example result;
    OK(hipStreamSynchronize(stream));
    OK(hipMemcpy(&result, device, sizeof result, hipMemcpyDeviceToHost));
    OK(hipMemcpy(device, &given, sizeof given, hipMemcpyHostToDevice));
    return result;
}

static void meet_the_handle_in_a_capture(void)
{
    const int rows[3] = {0, 0, 1};
    hipGraph_t graph = NULL;
    hipGraphExec_t executable = NULL;
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    OK(hipsparseXcsr2coo(handle, device->offsets, 3, 2, device->rows, HIPSPARSE_INDEX_BASE_ZERO));
    OK(hipStreamEndCapture(stream, &graph));
    EXPECT(finish().rows[0] == given.rows[0]);

    OK(hipGraphInstantiate(&executable, graph, NULL, NULL, 0));
    OK(hipGraphLaunch(executable, stream));
    const struct example result = finish();
    EXPECT(memcmp(result.rows, rows, sizeof rows) == 0);
    OK(hipGraphExecDestroy(executable));
    OK(hipGraphDestroy(graph));
}

/* As CSC, the same arrays are the transpose, which has the same elements in the other order. */
static void expand(int as_csc)
{
    const float elements[6] = {1, 0, 2, 0, 3, 0};
    const int m = as_csc ? 3 : 2;
    hipsparseSpMatDescr_t a = NULL;
    hipsparseDnMatDescr_t b = NULL;
    size_t bytes = 0;
    void* buffer = NULL;
    OK((as_csc ? hipsparseCreateCsc : hipsparseCreateCsr)(&a, m, 5 - m, 3, device->offsets, device->columns,
                                                          device->values, HIPSPARSE_INDEX_32I, HIPSPARSE_INDEX_32I,
                                                          HIPSPARSE_INDEX_BASE_ZERO, HIP_R_32F));
    OK(hipsparseCreateDnMat(&b, m, 5 - m, 3, device->dense, HIP_R_32F,
                            as_csc ? HIPSPARSE_ORDER_COL : HIPSPARSE_ORDER_ROW));
    OK(hipsparseSparseToDense_bufferSize(handle, a, b, HIPSPARSE_SPARSETODENSE_ALG_DEFAULT, &bytes));
    OK(hipMalloc(&buffer, bytes));
    OK(hipsparseSparseToDense(handle, a, b, HIPSPARSE_SPARSETODENSE_ALG_DEFAULT, buffer));
    const struct example result = finish();
    for (int i = 0; i < 6; ++i) {
        EXPECT(result.dense[i] == elements[i]);
    }
    OK(hipsparseDenseToSparse_bufferSize(handle, b, a, HIPSPARSE_DENSETOSPARSE_ALG_DEFAULT, &bytes));
    OK(hipFree(buffer));
    OK(hipsparseDestroySpMat(a));
    OK(hipsparseDestroyDnMat(b));
}

static void use_a_matrix_descriptor(void)
{
    hipsparseMatDescr_t descriptor = NULL;
    hipsparseHybMat_t hyb = NULL;
    OK(hipsparseCreateMatDescr(&descriptor));
    OK(hipsparseSetPointerMode(handle, HIPSPARSE_POINTER_MODE_DEVICE));
    OK(hipsparseSnnz_compress(handle, 2, descriptor, device->values, device->offsets, device->rows, &device->total, 1));
    EXPECT(finish().total == 2);

    OK(hipsparseCreateHybMat(&hyb));
    OK(hipsparseScsr2hyb(handle, 2, 3, descriptor, device->values, device->offsets, device->columns, hyb, 0,
                         HIPSPARSE_HYB_PARTITION_AUTO));
    OK(hipsparseDestroyHybMat(hyb));

    EXPECT(hipsparseXcsrsort(handle, -1, 3, 3, descriptor, device->offsets, device->columns, NULL, device->dense) ==
           HIPSPARSE_STATUS_INVALID_VALUE);
    OK(hipsparseDestroyMatDescr(descriptor));
}

/* The vendors number these two formats in opposite ways, so the overlay must read neither. */
static void pass_on_blocks_and_slices(void)
{
    const hipsparseIndexType_t narrow = HIPSPARSE_INDEX_32I;
    hipsparseSpMatDescr_t matrices[2];
    hipsparseDnMatDescr_t dense;
    OK(hipsparseCreateBsr(&matrices[0], 2, 3, 3, 1, 1, device->offsets, device->columns, device->values, narrow, narrow,
                          HIPSPARSE_INDEX_BASE_ZERO, HIP_R_32F, HIPSPARSE_ORDER_ROW));
    OK(hipsparseCreateSlicedEll(&matrices[1], 2, 3, 3, 3, 1, device->offsets, device->columns, device->values, narrow,
                                narrow, HIPSPARSE_INDEX_BASE_ZERO, HIP_R_32F));
    OK(hipsparseCreateDnMat(&dense, 2, 3, 3, device->dense, HIP_R_32F, HIPSPARSE_ORDER_ROW));
    for (int i = 0; i < 2; ++i) {
        EXPECT(hipsparseSparseToDense(handle, matrices[i], dense, HIPSPARSE_SPARSETODENSE_ALG_DEFAULT, device->rows) ==
               HIPSPARSE_STATUS_NOT_SUPPORTED);
        OK(hipsparseDestroySpMat(matrices[i]));
    }
    OK(hipsparseDestroyDnMat(dense));
}

static void make_odd_calls(void)
{
    size_t bytes = 0;
    OK(hipsparseXcsrsort_bufferSizeExt(handle, 2, 3, 3, device->offsets, device->columns, &bytes));
    EXPECT(bytes > 0);
    EXPECT(hipsparseCsr2cscEx2_bufferSize(handle, 2, 3, 3, device->values, device->offsets, device->columns, NULL, NULL,
                                          NULL, HIP_R_16F, HIPSPARSE_ACTION_NUMERIC, HIPSPARSE_INDEX_BASE_ZERO,
                                          HIPSPARSE_CSR2CSC_ALG1, &bytes) == HIPSPARSE_STATUS_NOT_SUPPORTED);
    pass_on_blocks_and_slices();
    EXPECT(hipsparseCreateIdentityPermutation(handle, -1, device->rows) == HIPSPARSE_STATUS_INVALID_VALUE);
    EXPECT(hipsparseCreateIdentityPermutation(NULL, 3, device->rows) == HIPSPARSE_STATUS_INVALID_VALUE);

    /* Not a conversion, so the overlay never hears of it. */
    OK(hipsparseSgthr(handle, 3, device->values, device->dense, device->columns, HIPSPARSE_INDEX_BASE_ZERO));
    EXPECT(finish().dense[1] == 3);
}

void make_calls(void)
{
    OK(hipMalloc((void**)&device, sizeof given));
    OK(hipMemcpy(device, &given, sizeof given, hipMemcpyHostToDevice));
    OK(hipStreamCreate(&stream));
    OK(hipsparseCreate(&handle));
    OK(hipsparseSetStream(handle, stream));

    meet_the_handle_in_a_capture();
    expand(0);
    expand(1);
    use_a_matrix_descriptor();
    make_odd_calls();

    OK(hipsparseDestroy(handle));
    OK(hipStreamDestroy(stream));
    OK(hipFree(device));
}
