option(SPROCKET_EXECUTOR "Run the GPU kernels on fibers, to test them without a GPU" OFF)
set(SPROCKET_HOST_WAVE_SIZE 64 CACHE STRING "Lanes in a wave of the fiber executor: 32 or 64")

set(SPROCKET_HAS_KERNELS ${SPROCKET_EXECUTOR})
if(SPROCKET_EXECUTOR)
    if(SPROCKET_INSTALL)
        message(FATAL_ERROR "The fiber executor is for tests, and is never installed: use the preset 'executor'")
    endif()
    set(Boost_USE_STATIC_LIBS ON)
    find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)
    target_link_libraries(sprocket_platform INTERFACE Boost::context)
endif()
sprocket_use_compat_headers()

target_compile_definitions(sprocket_platform INTERFACE SPROCKET_HOST_WAVE_SIZE=${SPROCKET_HOST_WAVE_SIZE})
# Kernels read memory as words of whatever type suits them, and must round as the GPUs do.
target_compile_options(sprocket_platform INTERFACE -fno-strict-aliasing -ffp-contract=off)

function(sprocket_kernel_sources)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
endfunction()
