# The two fronts: argument checks, handles and descriptors, over libsprocket's private API.
function(sprocket_front_target target)
    target_link_libraries(${target} PRIVATE sprocket sprocket::hip)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/library)
    target_compile_options(${target} PRIVATE -ffunction-sections)
    if(NOT SPROCKET_INSTALL AND NOT SPROCKET_BUILD_TESTS)
        set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
endfunction()

# The routines know handles and descriptors only through the accessors of front.hpp, so both fronts share them.
set(conversions block block_transpose checks coo dense dense_generic entry prune_csr prune_dense selection sort transpose)
list(TRANSFORM conversions REPLACE ".+" "hipsparse/\\0.cpp")
set(routines ${conversions} hipsparse/gather.cpp hipsparse/hyb.cpp hipsparse/product.cpp)
add_library(sprocket_routines OBJECT ${routines})
sprocket_front_target(sprocket_routines)

file(GLOB dropin_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} hipsparse/*.cpp)
list(REMOVE_ITEM dropin_sources ${routines})
add_library(hipsparse SHARED ${dropin_sources} $<TARGET_OBJECTS:sprocket_routines>)
add_library(sprocket::hipsparse ALIAS hipsparse)
# In a project that embeds Sprocket, this name is the vendor's.
if(SPROCKET_BUILD_CLIENTS)
    add_library(roc::hipsparse ALIAS hipsparse)
endif()
sprocket_front_target(hipsparse)
target_link_libraries(hipsparse INTERFACE sprocket::hip)
target_include_directories(hipsparse INTERFACE ${PROJECT_SOURCE_DIR}/include)
set_target_properties(hipsparse PROPERTIES VERSION 1.0 SOVERSION 1)
sprocket_exports(hipsparse ${CMAKE_CURRENT_SOURCE_DIR}/hipsparse/exports.map)

# The same for ROCm 7. A link would not do: ldconfig and LD_PRELOAD go by the soname in the file. Only handle.cpp, which
# reports the version, is compiled again.
add_library(hipsparse4 SHARED hipsparse/handle.cpp
    "$<FILTER:$<TARGET_OBJECTS:hipsparse>,EXCLUDE,/handle\\.cpp>" $<TARGET_OBJECTS:sprocket_routines>)
add_dependencies(hipsparse4 hipsparse)
sprocket_front_target(hipsparse4)
target_compile_definitions(hipsparse4 PRIVATE SPROCKET_HIPSPARSE_MAJOR=4)
set_target_properties(hipsparse4 PROPERTIES OUTPUT_NAME hipsparse SUFFIX .so.4)
sprocket_exports(hipsparse4 ${CMAKE_CURRENT_SOURCE_DIR}/hipsparse/exports.map)

function(sprocket_add_overlay target vendor)
    add_library(${target} SHARED overlay/accessors.cpp overlay/frame.cpp overlay/session.cpp overlay/vendor.cpp)
    if(vendor STREQUAL "cusparse")
        target_sources(${target} PRIVATE overlay/over_cusparse.cpp $<TARGET_OBJECTS:sprocket_routines>)
    else()
        target_sources(${target} PRIVATE overlay/over_hipsparse.cpp hipsparse/dialect.cpp ${conversions})
        target_compile_options(${target} PRIVATE "SHELL:-include api/overlay/renamed.hpp")
    endif()
    sprocket_front_target(${target})
    target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
    # Drops the routines that the overlay does not export.
    target_link_options(${target} PRIVATE LINKER:--gc-sections LINKER:--no-undefined)
    configure_file(overlay/exports.map.in ${target}.map @ONLY)
    sprocket_exports(${target} ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
endfunction()

if(SPROCKET_BACKEND STREQUAL "cuda")
    sprocket_add_overlay(sprocket_overlay cusparse)
else()
    sprocket_add_overlay(sprocket_overlay hipsparse)
endif()
add_library(sprocket::overlay ALIAS sprocket_overlay)
target_include_directories(sprocket_overlay INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(sprocket_overlay PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} EXPORT_NAME overlay)

# For the tests, so that the overlay for cuSPARSE runs without a GPU too.
if(SPROCKET_BUILD_TESTS AND SPROCKET_BACKEND STREQUAL "host" AND NOT SPROCKET_SANITIZERS)
    sprocket_add_overlay(overlay-for-cusparse cusparse)
endif()

if(MPI_C_FOUND)
    add_library(sprocket_mpi SHARED mpi/group.cpp)
    add_library(sprocket::mpi ALIAS sprocket_mpi)
    sprocket_front_target(sprocket_mpi)
    target_link_libraries(sprocket_mpi PUBLIC sprocket MPI::MPI_C)
    # Otherwise mpi.h brings in C++ bindings, which need another library.
    target_compile_definitions(sprocket_mpi PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
    set_target_properties(sprocket_mpi PROPERTIES
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} EXPORT_NAME mpi INSTALL_RPATH $ORIGIN)
endif()
