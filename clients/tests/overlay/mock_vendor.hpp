// A hipSPARSE that computes nothing. It notes each conversion that reaches it, and reports the size that it is told to.
#pragma once

#include <hipsparse/hipsparse.h>

#include <string>
#include <vector>

/// What a hipsparseHandle_t of the mock points to.
struct mock_handle {
    hipStream_t stream = nullptr;
    int size = 0;
    hipsparseStatus_t status = HIPSPARSE_STATUS_SUCCESS;
    std::vector<std::string> calls; ///< without the prefix
};
