# A user's project, which takes its flags from pkg-config.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(dropin REQUIRED IMPORTED_TARGET hipsparse>=3)
pkg_check_modules(native REQUIRED IMPORTED_TARGET sprocket)
foreach(api dropin native)
    add_executable(${api} ../${api}.c)
    target_link_libraries(${api} PRIVATE PkgConfig::${api})
endforeach()
