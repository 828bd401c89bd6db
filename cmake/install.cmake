# Every installed file finds the others by a relative path, so that the tree can be moved.
include(CMakePackageConfigHelpers)

set(templates ${CMAKE_CURRENT_LIST_DIR}/package)
set(staged ${PROJECT_BINARY_DIR}/package)

# libsprocket and the overlay, with the package `sprocket`.
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/sprocket)
set_target_properties(sprocket_overlay PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS sprocket sprocket_overlay EXPORT sprocket LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
if(NOT SPROCKET_BACKEND STREQUAL "cuda")
    set(cuda_only PATTERN cusparse_legacy.h EXCLUDE)
endif()
install(DIRECTORY include/sprocket DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${cuda_only})
install(EXPORT sprocket NAMESPACE sprocket:: FILE sprocket-targets.cmake DESTINATION ${package_dir})
if(MPI_C_FOUND)
    install(TARGETS sprocket_mpi EXPORT sprocket-mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
    install(EXPORT sprocket-mpi NAMESPACE sprocket:: FILE sprocket-mpi-targets.cmake DESTINATION ${package_dir})
endif()
write_basic_package_version_file(${staged}/sprocket-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${templates}/sprocket-config.cmake ${staged}/sprocket-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH includedir_from_libdir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${templates}/sprocket.pc.in ${staged}/sprocket.pc @ONLY)
install(FILES ${staged}/sprocket.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The drop-in, with the package `hipsparse`, in a prefix of its own.
set(dropin_libdir ${SPROCKET_DROPIN_PREFIX}/lib)
set_target_properties(hipsparse hipsparse4 PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS hipsparse hipsparse4 LIBRARY DESTINATION ${dropin_libdir})
install(DIRECTORY include/hipsparse DESTINATION ${SPROCKET_DROPIN_PREFIX}/include)
install(FILES include/hipsparse.h DESTINATION ${SPROCKET_DROPIN_PREFIX}/include)

function(sprocket_install_dropin_link name target)
    file(CREATE_LINK ${target} ${staged}/${name} SYMBOLIC)
    install(FILES ${staged}/${name} DESTINATION ${dropin_libdir})
endfunction()

# ROCm 5 programs ask for the older soname.
sprocket_install_dropin_link(libhipsparse.so.0 libhipsparse.so.1)
# With these, one folder is all that the linker and the loader have to be told.
file(RELATIVE_PATH libdir_from_dropin ${CMAKE_INSTALL_PREFIX}/${dropin_libdir} ${CMAKE_INSTALL_FULL_LIBDIR}/libsprocket.so)
sprocket_install_dropin_link(libsprocket.so ${libdir_from_dropin})
sprocket_install_dropin_link(libsprocket.so.${PROJECT_VERSION_MAJOR} ${libdir_from_dropin}.${PROJECT_VERSION_MAJOR})

# What a caller needs for HIP's host API, which hipsparse.h includes.
if(SPROCKET_BACKEND STREQUAL "amd")
    cmake_path(GET SPROCKET_HIP_LIBRARY PARENT_PATH hip_libdir)
    set(runtime_package hip)
    set(runtime_target hip::host)
    set(runtime_cflags "-I${SPROCKET_HIP_INCLUDE_DIR} -D__HIP_PLATFORM_AMD__")
    set(runtime_libs "-L${hip_libdir} -lamdhip64")
elseif(SPROCKET_BACKEND STREQUAL "cuda")
    list(JOIN CUDAToolkit_INCLUDE_DIRS " -I" cuda_includes)
    set(runtime_package CUDAToolkit)
    set(runtime_target CUDA::cudart_static)
    set(runtime_cflags "-I${cuda_includes}")
    set(runtime_libs "-L${CUDAToolkit_LIBRARY_DIR} -lcudart_static -ldl -lpthread -lrt")
else()
    set(runtime_package "")
    set(runtime_target [[${hipsparse_LIBRARY_DIR}/libsprocket.so]])
    set(runtime_cflags "")
    set(runtime_libs -lsprocket)
endif()

configure_file(${templates}/hipsparse-config.cmake.in ${staged}/hipsparse-config.cmake @ONLY)
# The header has the two versions in ascending order.
file(STRINGS include/hipsparse/hipsparse-version.h minors REGEX "define hipsparseVersionMinor ")
list(TRANSFORM minors REPLACE ".* " "")
list(POP_FRONT minors minor_of_3 minor_of_4)
foreach(major 3 4)
    write_basic_package_version_file(${staged}/version-${major}.cmake
        VERSION ${major}.${minor_of_${major}}.0 COMPATIBILITY SameMajorVersion)
endforeach()
install(FILES ${staged}/hipsparse-config.cmake ${templates}/hipsparse-config-version.cmake
              ${staged}/version-3.cmake ${staged}/version-4.cmake
        DESTINATION ${dropin_libdir}/cmake/hipsparse)

configure_file(${templates}/hipsparse.pc.in ${staged}/hipsparse.pc @ONLY)
install(FILES ${staged}/hipsparse.pc DESTINATION ${dropin_libdir}/pkgconfig)
