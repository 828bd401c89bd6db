file(GLOB_RECURSE kernels CONFIGURE_DEPENDS backends/gpu/*.hip)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS model/*.cpp plan/*.cpp distributed/*.cpp backends/*.cpp api/sprocket/*.cpp)
list(FILTER sources EXCLUDE REGEX "backends/gpu/platform/")
file(GLOB platform CONFIGURE_DEPENDS backends/gpu/platform/${SPROCKET_BACKEND}/*.cpp)
list(APPEND sources ${platform})
if(SPROCKET_HAS_KERNELS)
    sprocket_kernel_sources(${kernels})
    if(CMAKE_HIP_COMPILER_VERSION AND CMAKE_HIP_COMPILER_VERSION VERSION_LESS 16)
        # Clang 15 hoists so much out of this kernel's loop over tiles that it spills a register on gfx90a.
        set_property(SOURCE backends/gpu/sort/bucket_group.hip APPEND PROPERTY COMPILE_OPTIONS
            -mllvm -disable-machine-licm)
    endif()
    if(CMAKE_HIP_COMPILER_VERSION)
        # In Clang 22 this pass never ends on the kernel that ranks a few bytes.
        set_property(SOURCE backends/gpu/select/select.hip APPEND PROPERTY COMPILE_OPTIONS
            -mllvm -amdgpu-sdwa-peephole=0)
    endif()
else()
    set(kernels)
    list(FILTER sources EXCLUDE REGEX "backends/gpu/(backend|routines|platform/host/(executor|fiber|launch))\\.cpp$")
    # For the few files that ask, so that a compiler cache can share the others with the executor's build.
    set_source_files_properties(backends/choice.cpp backends/gpu/platform/host/memory.cpp
        backends/gpu/platform/host/stand_in.cpp PROPERTIES COMPILE_DEFINITIONS SPROCKET_WITHOUT_KERNELS)
endif()

# The CPU back end is optimised in every type of build. It reads memory as words, and must round as the GPUs do.
find_package(OpenMP REQUIRED COMPONENTS CXX)
file(GLOB cpu_sources CONFIGURE_DEPENDS backends/cpu/*.cpp)
set(cpu_options -O2 -ftree-vectorize -fno-strict-aliasing -ffp-contract=off)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    list(APPEND cpu_options -msse4.2 -mpopcnt)
endif()
set_source_files_properties(${cpu_sources} PROPERTIES COMPILE_OPTIONS "${cpu_options}")
set_source_files_properties(backends/cpu/team.cpp PROPERTIES COMPILE_FLAGS "${OpenMP_CXX_FLAGS}")
if(SPROCKET_COVERAGE)
    # Threads share the counters, and gcov derives some counts from others: a lost update makes those wrong.
    add_compile_options(--coverage -fprofile-update=atomic)
endif()
if(SPROCKET_SANITIZERS MATCHES thread)
    # A fiber enters these files' functions on one thread and may leave them on another, which unbalances the call stacks.
    set_source_files_properties(backends/gpu/platform/host/executor.cpp backends/gpu/platform/host/fiber.cpp
        PROPERTIES COMPILE_OPTIONS --param=tsan-instrument-func-entry-exit=0)
endif()

# The tests of primitives link these objects directly, since the library hides them.
add_library(sprocket_objects OBJECT ${kernels} ${sources})
sprocket_compile_in_batches(sprocket_objects)
set_source_files_properties(${platform} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(sprocket_objects PUBLIC sprocket_platform ${OpenMP_CXX_LIBRARIES})
set_source_files_properties(api/sprocket/context.cpp PROPERTIES COMPILE_DEFINITIONS SPROCKET_VERSION="${PROJECT_VERSION}")

function(sprocket_exports target script)
    target_link_options(${target} PRIVATE LINKER:--version-script=${script})
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()

add_library(sprocket SHARED)
add_library(sprocket::sprocket ALIAS sprocket)
target_link_libraries(sprocket PRIVATE sprocket_objects)
target_include_directories(sprocket INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(sprocket PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
configure_file(api/sprocket/exports.map.in sprocket.map @ONLY)
sprocket_exports(sprocket ${CMAKE_CURRENT_BINARY_DIR}/sprocket.map)

# All that a caller of HIP's host API needs; on the host back end, the runtime is in libsprocket.
add_library(sprocket_hip INTERFACE)
add_library(sprocket::hip ALIAS sprocket_hip)
target_link_libraries(sprocket_hip INTERFACE sprocket_runtime $<$<STREQUAL:${SPROCKET_BACKEND},host>:sprocket>)

add_subdirectory(api)
