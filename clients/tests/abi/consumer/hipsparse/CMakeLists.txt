# A user's project, which knows only hipSPARSE.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C CXX) # HIP's own package, which `amd` finds, fails without C++

find_package(hipsparse ${WANTED} CONFIG REQUIRED)
file(WRITE ${PROJECT_BINARY_DIR}/found ${hipsparse_VERSION_MAJOR})
add_executable(dropin ../dropin.c)
target_link_libraries(dropin PRIVATE roc::hipsparse)

foreach(spelling hipsparse HIPSPARSE)
    if(NOT EXISTS "${${spelling}_INCLUDE_DIR}/hipsparse.h" OR NOT EXISTS "${${spelling}_INCLUDE_DIRS}/hipsparse.h"
       OR NOT TARGET "${${spelling}_LIBRARY}" OR NOT TARGET "${${spelling}_LIBRARIES}")
        message(FATAL_ERROR "The package sets the ${spelling}_ variables wrongly")
    endif()
endforeach()
