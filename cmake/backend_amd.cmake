option(SPROCKET_AMD_EMULATOR "Link to the emulator in place of HIP's runtime, to test without a GPU" OFF)
if(SPROCKET_AMD_EMULATOR)
    if(SPROCKET_INSTALL OR NOT SPROCKET_BUILD_CLIENTS)
        message(FATAL_ERROR "The emulator is one of the clients, and is never installed: use the preset 'emulated'")
    endif()
    execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/fetch_rocm.sh COMMAND_ERROR_IS_FATAL ANY
        OUTPUT_VARIABLE rocm OUTPUT_STRIP_TRAILING_WHITESPACE)
    set(CMAKE_HIP_COMPILER_ROCM_ROOT ${rocm} CACHE PATH "The ROCm tree")
    set(CMAKE_HIP_FLAGS "--rocm-path=${rocm} -isystem ${rocm}/include -no-hip-rt -Wno-unused-command-line-argument"
        CACHE STRING "Flags of the HIP compiler")
    set(SPROCKET_HIP_LIBRARY sprocket_emulator)
endif()

# Debian and Ubuntu spread ROCm over /usr in a way that CMake's HIP support does not know.
set(bitcode /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode)
if(NOT CMAKE_HIP_COMPILER AND NOT DEFINED ENV{HIPCXX} AND EXISTS ${bitcode} AND EXISTS /usr/include/hip/hip_version.h)
    find_program(CMAKE_HIP_COMPILER NAMES clang++-15 clang++ REQUIRED)
    file(STRINGS /usr/include/hip/hip_version.h version REGEX "define HIP_VERSION_(MAJOR|MINOR|PATCH) ")
    list(TRANSFORM version REPLACE ".* " "")
    list(JOIN version . version)
    set(CMAKE_HIP_FLAGS "--rocm-path=/usr --hip-version=${version} --hip-device-lib-path=${bitcode}"
        CACHE STRING "Flags of the HIP compiler")
    set(CMAKE_HIP_COMPILER_ROCM_ROOT ${PROJECT_BINARY_DIR}/rocm-root CACHE PATH "Stands in for a ROCm tree")
    file(WRITE ${CMAKE_HIP_COMPILER_ROCM_ROOT}/lib/cmake/hip-lang/hip-lang-config.cmake "")
endif()

# Keeps the chips for which the compiler has both a code generator and device libraries.
function(sprocket_choose_hip_architectures)
    separate_arguments(flags NATIVE_COMMAND "${CMAKE_HIP_FLAGS}")
    foreach(chip ${ARGN})
        execute_process(RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET COMMAND
            ${CMAKE_HIP_COMPILER} ${flags} --offload-arch=${chip} --cuda-device-only -nogpuinc -fsyntax-only -xhip /dev/null)
        if(NOT failed)
            list(APPEND known ${chip})
        endif()
    endforeach()
    set(CMAKE_HIP_ARCHITECTURES ${known} CACHE STRING "GPUs to build for" FORCE)
endfunction()

if(DEFINED CMAKE_HIP_ARCHITECTURES)
    enable_language(HIP)
else()
    set(CMAKE_HIP_ARCHITECTURES gfx908) # only for CMake's trial of the compiler
    enable_language(HIP)
    unset(CMAKE_HIP_ARCHITECTURES)
    sprocket_choose_hip_architectures(
        gfx900 gfx906 gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1101 gfx1102 gfx1151 gfx1200 gfx1201)
endif()

set(rocm_roots ${CMAKE_HIP_COMPILER_ROCM_ROOT} $ENV{ROCM_PATH} /opt/rocm)
find_path(SPROCKET_HIP_INCLUDE_DIR hip/hip_runtime_api.h HINTS ${rocm_roots} PATH_SUFFIXES include REQUIRED)
find_path(SPROCKET_ROCPRIM_INCLUDE_DIR rocprim/rocprim.hpp HINTS ${rocm_roots} PATH_SUFFIXES include REQUIRED)
if(NOT SPROCKET_AMD_EMULATOR)
    find_library(SPROCKET_HIP_LIBRARY amdhip64 HINTS ${rocm_roots} PATH_SUFFIXES lib REQUIRED)
endif()

target_include_directories(sprocket_runtime SYSTEM INTERFACE ${SPROCKET_HIP_INCLUDE_DIR})
target_compile_definitions(sprocket_runtime INTERFACE __HIP_PLATFORM_AMD__)
target_link_libraries(sprocket_runtime INTERFACE ${SPROCKET_HIP_LIBRARY})
target_include_directories(sprocket_platform SYSTEM INTERFACE ${SPROCKET_ROCPRIM_INCLUDE_DIR})
# Kernels read memory as words of whatever type suits them.
target_compile_options(sprocket_platform INTERFACE -fno-strict-aliasing)
add_link_options("$<$<LINK_LANGUAGE:HIP>:-Wno-unused-command-line-argument>")

function(sprocket_kernel_sources)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE HIP)
endfunction()
