file(GLOB_RECURSE kernels CONFIGURE_DEPENDS backends/gpu/*.hip)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS model/*.cpp plan/*.cpp backends/*.cpp api/sprocket/*.cpp)
list(FILTER sources EXCLUDE REGEX "backends/gpu/platform/")
file(GLOB platform CONFIGURE_DEPENDS backends/gpu/platform/${SPROCKET_BACKEND}/*.cpp)
list(APPEND sources ${platform})
sprocket_kernel_sources(${kernels})
if(SPROCKET_COVERAGE)
    add_compile_options(--coverage)
endif()
if(SPROCKET_SANITIZERS MATCHES thread)
    # A fiber enters these files' functions on one thread and may leave them on another, which unbalances the call stacks.
    set_source_files_properties(backends/gpu/platform/host/executor.cpp backends/gpu/platform/host/fiber.cpp
        PROPERTIES COMPILE_OPTIONS --param=tsan-instrument-func-entry-exit=0)
endif()

# The tests of primitives link these objects directly, since the library hides them.
add_library(sprocket_objects OBJECT ${kernels} ${sources})
target_link_libraries(sprocket_objects PUBLIC sprocket_platform)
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
