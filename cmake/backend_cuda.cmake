if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 89-real 90 100-real 120 CACHE STRING "GPUs to build for")
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
sprocket_use_compat_headers()

target_link_libraries(sprocket_runtime INTERFACE CUDA::cudart_static)
target_compile_options(sprocket_platform INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>")

function(sprocket_kernel_sources)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
endfunction()
