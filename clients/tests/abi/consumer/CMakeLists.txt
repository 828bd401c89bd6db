# A user's project, which knows Sprocket only as installed packages.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C CXX) # HIP's own package, which `amd` finds, fails without C++

find_package(hipsparse 3 CONFIG REQUIRED)
add_executable(dropin-cmake dropin.c)
target_link_libraries(dropin-cmake PRIVATE roc::hipsparse)

foreach(spelling hipsparse HIPSPARSE)
    if(NOT EXISTS "${${spelling}_INCLUDE_DIR}/hipsparse.h" OR NOT EXISTS "${${spelling}_INCLUDE_DIRS}/hipsparse.h"
       OR NOT TARGET "${${spelling}_LIBRARY}" OR NOT TARGET "${${spelling}_LIBRARIES}")
        message(FATAL_ERROR "The package sets the ${spelling}_ variables wrongly")
    endif()
endforeach()

find_package(sprocket CONFIG REQUIRED)
add_executable(native-cmake native.c)
target_link_libraries(native-cmake PRIVATE sprocket::sprocket)

find_package(PkgConfig REQUIRED)
pkg_check_modules(dropin REQUIRED IMPORTED_TARGET hipsparse>=3)
pkg_check_modules(native REQUIRED IMPORTED_TARGET sprocket)
foreach(api dropin native)
    add_executable(${api}-pkg-config ${api}.c)
    target_link_libraries(${api}-pkg-config PRIVATE PkgConfig::${api})
endforeach()
