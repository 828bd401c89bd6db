/* HIP's names for value types. The numbers are the same in HIP and CUDA. */
#ifndef SPROCKET_HIP_LIBRARY_TYPES_H
#define SPROCKET_HIP_LIBRARY_TYPES_H

/* With a fixed type, a value outside the list is an argument to refuse rather than undefined behaviour. */
#if defined(__cplusplus) && __cplusplus >= 201103L
typedef enum hipDataType : int {
#else
typedef enum hipDataType {
#endif
    HIP_R_32F = 0,
    HIP_R_64F = 1,
    HIP_R_16F = 2,
    HIP_R_8I = 3,
    HIP_C_32F = 4,
    HIP_C_64F = 5,
    HIP_C_16F = 6,
    HIP_C_8I = 7,
    HIP_R_8U = 8,
    HIP_C_8U = 9,
    HIP_R_32I = 10,
    HIP_C_32I = 11,
    HIP_R_32U = 12,
    HIP_C_32U = 13,
    HIP_R_16BF = 14,
    HIP_C_16BF = 15
} hipDataType;

#endif
