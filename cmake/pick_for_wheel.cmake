# Names the back end of a wheel. It is for this machine's GPUs if their toolkit is here, or else for all GPUs of
# whichever toolkit is, or else for the CPU alone. SPROCKET_BACKEND in the environment overrides that.
if(NOT SPROCKET_BACKEND)
    set(SPROCKET_BACKEND $ENV{SPROCKET_BACKEND})
endif()
execute_process(COMMAND sh ${CMAKE_CURRENT_LIST_DIR}/../scripts/gpus.sh ${SPROCKET_BACKEND}
    OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE " " ";" chips "${found}")
list(POP_FRONT chips vendor)

if(NOT SPROCKET_BACKEND)
    find_program(cuda_compiler NAMES $ENV{CUDACXX} nvcc PATHS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin NO_CACHE)
    find_program(amd_compiler NAMES $ENV{HIPCXX} hipcc PATHS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES bin NO_CACHE)
    set(SPROCKET_BACKEND host)
    foreach(candidate amd cuda)
        if(${candidate}_compiler AND (NOT chips OR vendor STREQUAL candidate))
            set(SPROCKET_BACKEND ${candidate})
        endif()
    endforeach()
endif()

if(chips AND SPROCKET_BACKEND STREQUAL "cuda" AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES ${chips} CACHE STRING "GPUs to build for")
elseif(chips AND SPROCKET_BACKEND STREQUAL "amd")
    set(CMAKE_HIP_ARCHITECTURES ${chips} CACHE STRING "GPUs to build for")
endif()
