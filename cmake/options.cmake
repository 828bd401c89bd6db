# Compiler settings for this directory and below; a project that embeds Sprocket sees none of them.
set(CMAKE_C_STANDARD 99)
foreach(language CXX CUDA HIP)
    set(CMAKE_${language}_STANDARD 17)
    set(CMAKE_${language}_STANDARD_REQUIRED ON)
    set(CMAKE_${language}_EXTENSIONS OFF)
    set(CMAKE_${language}_VISIBILITY_PRESET hidden)
endforeach()
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX,HIP>:-Wall;-Wextra>")
if(SPROCKET_WARNINGS_AS_ERRORS)
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX,HIP>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
else()
    # The library's tables are switches, and one that lacks a case must not compile.
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX,HIP>:-Werror=switch>")
endif()

set(SPROCKET_SANITIZERS "" CACHE STRING "The value of -fsanitize, for the host back end")
if(SPROCKET_SANITIZERS)
    add_compile_options(-fsanitize=${SPROCKET_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
    add_link_options(-fsanitize=${SPROCKET_SANITIZERS})
endif()

option(SPROCKET_COVERAGE "Count the lines of library/ that run, for gcov" OFF)
if(SPROCKET_COVERAGE)
    add_link_options(--coverage)
endif()

# Someone who only uses Sprocket waits a third less if the small files are compiled together. Someone who works on it
# wants them apart, for the linter and the compiler cache. A file with options of its own is compiled alone in any case.
function(sprocket_compile_in_batches target)
    if(NOT SPROCKET_HAS_KERNELS AND NOT SPROCKET_BUILD_TESTS)
        set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 32)
    endif()
endfunction()

# Each back end fills in these two targets, and defines sprocket_kernel_sources(FILES...).
#   sprocket_runtime   HIP's host API
#   sprocket_platform  what the library's own code needs besides
add_library(sprocket_runtime INTERFACE)
add_library(sprocket_platform INTERFACE)
target_link_libraries(sprocket_platform INTERFACE sprocket_runtime)
target_include_directories(sprocket_platform INTERFACE ${PROJECT_SOURCE_DIR}/library ${PROJECT_SOURCE_DIR}/include)
string(TOUPPER ${SPROCKET_BACKEND} backend)
target_compile_definitions(sprocket_platform INTERFACE SPROCKET_BACKEND_${backend})

set(SPROCKET_HAS_KERNELS ON)

# A partial libhipsparse must never shadow the vendor's by accident, so it has a prefix of its own.
set(SPROCKET_DROPIN_PREFIX lib/sprocket/dropin)

function(sprocket_use_compat_headers)
    set(generated ${PROJECT_BINARY_DIR}/include/compat)
    configure_file(include/compat/hip/detail/backend.h.in ${generated}/hip/detail/backend.h @ONLY)
    target_include_directories(sprocket_runtime INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/compat> $<BUILD_INTERFACE:${generated}>
        $<INSTALL_INTERFACE:${SPROCKET_DROPIN_PREFIX}/include>)
    if(SPROCKET_INSTALL)
        install(DIRECTORY include/compat/hip ${generated}/hip DESTINATION ${SPROCKET_DROPIN_PREFIX}/include
                FILES_MATCHING PATTERN *.h)
    endif()
endfunction()
