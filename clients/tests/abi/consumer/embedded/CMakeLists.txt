# A user's project, which builds Sprocket as a part of itself.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C)

include(FetchContent)
FetchContent_Declare(sprocket GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(sprocket)

add_executable(native ../native.c)
target_link_libraries(native PRIVATE sprocket::sprocket)

foreach(unwanted sprocket-cli sprocket-bench sprocket_test_support roc::hipsparse)
    if(TARGET ${unwanted})
        message(FATAL_ERROR "Embedding Sprocket defines ${unwanted}")
    endif()
endforeach()
if(CMAKE_BUILD_TYPE OR CPACK_GENERATOR)
    message(FATAL_ERROR "Embedding Sprocket sets the build type or configures CPack")
endif()
