/* A matrix that SPROCKET_CHECK refuses must not be passed on to the vendor, which would trust it. */
#include "expect.h"

#include <hipsparse/hipsparse.h>

int main(void)
{
    const int rows[2] = {0, 7};
    hipsparseHandle_t handle = NULL;
    int* device = NULL;
    OK(hipMalloc((void**)&device, 5 * sizeof(int)));
    OK(hipMemcpy(device, rows, sizeof rows, hipMemcpyHostToDevice));
    OK(hipsparseCreate(&handle));
    EXPECT(hipsparseXcoo2csr(handle, device, 2, 2, device + 2, HIPSPARSE_INDEX_BASE_ZERO) ==
           HIPSPARSE_STATUS_INVALID_VALUE);
    OK(hipsparseDestroy(handle));
    OK(hipFree(device));
    return 0;
}
