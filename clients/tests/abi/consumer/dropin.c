/* A program that knows only hipSPARSE and HIP. */
#include <hipsparse/hipsparse.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expect(int holds, const char* what)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

#define EXPECT(condition) expect(condition, #condition)

int main(void)
{
    const int offsets[4] = {0, 2, 2, 3};
    const int expected[3] = {0, 0, 2};
    int rows[3] = {0};
    void* device_offsets = NULL;
    void* device_rows = NULL;
    hipsparseHandle_t handle = NULL;
    int version = 0;

    EXPECT(hipsparseCreate(&handle) == HIPSPARSE_STATUS_SUCCESS);
    EXPECT(hipsparseGetVersion(handle, &version) == HIPSPARSE_STATUS_SUCCESS);
    EXPECT(version == hipsparseVersionMajor * 100000 + hipsparseVersionMinor * 100 + hipsparseVersionPatch);
    EXPECT(hipMalloc(&device_offsets, sizeof offsets) == hipSuccess);
    EXPECT(hipMalloc(&device_rows, sizeof rows) == hipSuccess);
    EXPECT(hipMemcpy(device_offsets, offsets, sizeof offsets, hipMemcpyHostToDevice) == hipSuccess);
    EXPECT(hipsparseXcsr2coo(handle, device_offsets, 3, 3, device_rows, HIPSPARSE_INDEX_BASE_ZERO) ==
           HIPSPARSE_STATUS_SUCCESS);
    EXPECT(hipMemcpy(rows, device_rows, sizeof rows, hipMemcpyDeviceToHost) == hipSuccess);
    EXPECT(memcmp(rows, expected, sizeof rows) == 0);
    EXPECT(hipFree(device_rows) == hipSuccess);
    EXPECT(hipFree(device_offsets) == hipSuccess);
    EXPECT(hipsparseDestroy(handle) == HIPSPARSE_STATUS_SUCCESS);
    return EXIT_SUCCESS;
}
