/* Prunes a dense matrix into CSR. */
#include <hip/hip_runtime_api.h>
#include <sprocket/sprocket.h>

#include <stdio.h>

/* Returns 0 on success. The caller frees the arrays of `csr`. */
static int dense_to_csr(sprocket_context* context, float* elements, int m, int n, sprocket_matrix* csr)
{
    sprocket_matrix dense = {.struct_size = sizeof dense,
                             .format = SPROCKET_DENSE,
                             .value_type = SPROCKET_FLOAT32,
                             .rows = m,
                             .columns = n,
                             .values = elements};
    sprocket_rule rule = {.struct_size = sizeof rule, .keep = SPROCKET_KEEP_ABOVE, .threshold = 0.5};
    *csr = dense;
    csr->format = SPROCKET_CSR;
    csr->values = NULL;

    sprocket_plan* plan;
    int failed = sprocket_plan_create(context, &dense, &rule, csr, &plan) || sprocket_count(plan, &csr->entries) ||
                 hipMalloc(&csr->offsets, (m + 1) * sizeof(int)) ||
                 hipMalloc(&csr->column_indices, csr->entries * sizeof(int)) ||
                 hipMalloc(&csr->values, csr->entries * sizeof(float)) || sprocket_fill(plan, csr);
    sprocket_plan_destroy(plan);
    return failed;
}

int main(void)
{
    enum { rows = 3, columns = 4 };
    const float a[rows][columns] = {{3, 0.25F, 0, -4.5F}, {0, 0, -0.5F, 0}, {0.125F, 7, 1, 0}};
    int offsets[rows + 1];
    int indices[rows * columns];
    float values[rows * columns];

    sprocket_context* context = NULL;
    void* elements = NULL;
    sprocket_matrix csr = {0};
    const int failed = sprocket_context_create(&context) || hipMalloc(&elements, sizeof a) ||
                       hipMemcpy(elements, a, sizeof a, hipMemcpyHostToDevice) ||
                       dense_to_csr(context, elements, rows, columns, &csr) ||
                       hipMemcpy(offsets, csr.offsets, sizeof offsets, hipMemcpyDeviceToHost) ||
                       hipMemcpy(indices, csr.column_indices, csr.entries * sizeof(int), hipMemcpyDeviceToHost) ||
                       hipMemcpy(values, csr.values, csr.entries * sizeof(float), hipMemcpyDeviceToHost);
    if (failed) {
        fprintf(stderr, "failed: %s (device: %s)\n", sprocket_last_error(), hipGetErrorString(hipGetLastError()));
    } else {
        printf("offsets:");
        for (int row = 0; row <= rows; ++row) {
            printf(" %d", offsets[row]);
        }
        printf("\ncolumns:");
        for (int i = 0; i < csr.entries; ++i) {
            printf(" %d", indices[i]);
        }
        printf("\nvalues:");
        for (int i = 0; i < csr.entries; ++i) {
            printf(" %g", values[i]);
        }
        printf("\n");
    }
    sprocket_context_destroy(context);
    return hipFree(elements) || hipFree(csr.offsets) || hipFree(csr.column_indices) || hipFree(csr.values) || failed;
}
