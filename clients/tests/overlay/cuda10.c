/* A program written for CUDA 10. It knows nothing of Sprocket: the build adds one -include and one library. */
#include "expect.h"

#include <cuda_runtime.h>
#include <cusparse.h>

#include <string.h>

enum { m = 3, n = 4, nnz = 6 };

/* 1 2 3 4
 * 0 0 0 0
 * 0 5 0 6 */
static const double dense[m * n] = {1, 0, 0, 2, 0, 5, 3, 0, 0, 4, 0, 6};
static const double csr_values[nnz] = {1, 2, 3, 4, 5, 6};
static const int csr_offsets[m + 1] = {0, 4, 4, 6};
static const int csr_columns[nnz] = {0, 1, 2, 3, 1, 3};
static const double csc_values[nnz] = {1, 2, 5, 3, 4, 6};
static const int csc_offsets[n + 1] = {0, 1, 3, 4, 6};
static const int csc_rows[nnz] = {0, 0, 2, 0, 0, 2};
static const double x[n] = {1, 10, 100, 1000};

static cusparseHandle_t handle;
static cusparseMatDescr_t descr;

/* The program is short, and leaves it to its exit to free these. */
static void* upload(const void* host, size_t bytes)
{
    void* device = NULL;
    OK(cudaMalloc(&device, bytes));
    OK(host != NULL ? cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice) : cudaMemset(device, 0x55, bytes));
    return device;
}

static int holds(const void* device, const void* expected, size_t bytes)
{
    char host[sizeof dense];
    OK(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost));
    return memcmp(host, expected, bytes) == 0;
}

#define VALUES(array) (double*)upload(array, sizeof(array))
#define INDICES(array) (int*)upload(array, sizeof(array))
#define EXPECT_HOLDS(device, array) EXPECT(holds(device, array, sizeof(array)))

struct compressed {
    double* values;
    int* offsets;
    int* indices;
};

static struct compressed blank(void)
{
    const struct compressed a = {(double*)upload(NULL, sizeof csr_values), (int*)upload(NULL, sizeof csc_offsets),
                                 (int*)upload(NULL, sizeof csr_columns)};
    return a;
}

static void expect_csr(struct compressed a)
{
    EXPECT_HOLDS(a.values, csr_values);
    EXPECT_HOLDS(a.offsets, csr_offsets);
    EXPECT_HOLDS(a.indices, csr_columns);
}

static void expect_csc(struct compressed a)
{
    EXPECT_HOLDS(a.values, csc_values);
    EXPECT_HOLDS(a.offsets, csc_offsets);
    EXPECT_HOLDS(a.indices, csc_rows);
}

/* The first call on the handle, and inside a graph capture. */
static void gather_and_scatter(void)
{
    const int positions[2] = {4, 2};
    const double gathered[2] = {1000, 10};
    const double cleared[n] = {1, 0, 100, 0};
    const int* const indices = INDICES(positions);
    double* const y = VALUES(x);
    double* const first = (double*)upload(NULL, sizeof gathered);
    double* const second = (double*)upload(NULL, sizeof gathered);
    cudaStream_t stream = NULL;
    cudaGraph_t graph = NULL;
    cudaGraphExec_t executable = NULL;

    OK(cudaStreamCreate(&stream));
    OK(cusparseSetStream(handle, stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cusparseDgthr(handle, 2, y, first, indices, CUSPARSE_INDEX_BASE_ONE));
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    OK(cudaGraphLaunch(executable, stream));
    EXPECT_HOLDS(first, gathered);

    OK(cusparseDgthrz(handle, 2, y, second, indices, CUSPARSE_INDEX_BASE_ONE));
    EXPECT_HOLDS(second, gathered);
    EXPECT_HOLDS(y, cleared);
    OK(cusparseDsctr(handle, 2, second, indices, y, CUSPARSE_INDEX_BASE_ONE));
    EXPECT_HOLDS(y, x);
}

static struct compressed convert(void)
{
    const double* const a = VALUES(dense);
    int* const counts = (int*)upload(NULL, n * sizeof(int));
    double* const from_csr = (double*)upload(NULL, sizeof dense);
    double* const from_csc = (double*)upload(NULL, sizeof dense);
    const struct compressed csr = blank(), csc = blank(), transposed = blank();
    int total = 0;

    OK(cusparseDnnz(handle, CUSPARSE_DIRECTION_ROW, m, n, descr, a, m, counts, &total));
    EXPECT(total == nnz);
    OK(cusparseDdense2csr(handle, m, n, descr, a, m, counts, csr.values, csr.offsets, csr.indices));
    expect_csr(csr);
    OK(cusparseDnnz(handle, CUSPARSE_DIRECTION_COLUMN, m, n, descr, a, m, counts, &total));
    OK(cusparseDdense2csc(handle, m, n, descr, a, m, counts, csc.values, csc.indices, csc.offsets));
    expect_csc(csc);
    OK(cusparseDcsr2csc(handle, m, n, nnz, csr.values, csr.offsets, csr.indices, transposed.values, transposed.indices,
                        transposed.offsets, CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO));
    expect_csc(transposed);
    OK(cusparseDcsr2dense(handle, m, n, descr, csr.values, csr.offsets, csr.indices, from_csr, m));
    EXPECT_HOLDS(from_csr, dense);
    OK(cusparseDcsc2dense(handle, m, n, descr, csc.values, csc.indices, csc.offsets, from_csc, m));
    EXPECT_HOLDS(from_csc, dense);
    return csr;
}

static void multiply(struct compressed a)
{
    const double alpha = 2, beta = -1;
    const double product[n] = {8641, -10, 12000, 1000};
    const double transposed_product[n] = {1, 994, -94, 208};
    const cusparseHybPartition_t partitions[3] = {CUSPARSE_HYB_PARTITION_AUTO, CUSPARSE_HYB_PARTITION_USER,
                                                  CUSPARSE_HYB_PARTITION_MAX};
    cusparseHybMat_t hyb = NULL;

    for (int transposes = 0; transposes < 2; ++transposes) {
        double* const y = VALUES(x);
        OK(cusparseDcsrmv(handle, transposes ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_NON_TRANSPOSE, m, n,
                          nnz, &alpha, descr, a.values, a.offsets, a.indices, VALUES(x), &beta, y));
        EXPECT(holds(y, transposes ? transposed_product : product, sizeof product));
    }

    OK(cusparseCreateHybMat(&hyb));
    for (int i = 0; i < 3; ++i) {
        double* const y = VALUES(x);
        const struct compressed again = blank();
        /* A width that hipSPARSE would refuse. */
        OK(cusparseDcsr2hyb(handle, m, n, descr, a.values, a.offsets, a.indices, hyb, 5, partitions[i]));
        OK(cusparseDhybmv(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &alpha, descr, hyb, VALUES(x), &beta, y));
        EXPECT_HOLDS(y, product);
        OK(cusparseDhyb2csr(handle, descr, hyb, again.values, again.offsets, again.indices));
        expect_csr(again);
    }
    OK(cusparseDestroyHybMat(hyb));
}

int main(void)
{
    OK(cusparseCreate(&handle));
    OK(cusparseCreateMatDescr(&descr));
    gather_and_scatter();
    multiply(convert());
    OK(cusparseDestroyMatDescr(descr));
    OK(cusparseDestroy(handle));
    puts("the removed routines work");
    return EXIT_SUCCESS;
}
