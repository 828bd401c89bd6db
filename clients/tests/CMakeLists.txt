find_package(GTest CONFIG REQUIRED)

# The generators, the references and guarded memory: the code that loops over every entry, so it is optimised.
file(GLOB support CONFIGURE_DEPENDS ../common/generate.cpp ../reference/*.cpp support/*.cpp)
add_library(sprocket_test_support STATIC ${support})
target_link_libraries(sprocket_test_support PUBLIC sprocket_client_headers GTest::gtest)

# With so small a grain, even the tests' matrices are split among threads.
set(fine_grain SPROCKET_CPU_GRAIN=16 OMP_WAIT_POLICY=passive)
# Where the stand-in device can be the CPU back end, the suites run on that with so many threads.
if(NOT SPROCKET_HAS_KERNELS AND NOT SPROCKET_SANITIZERS)
    set(cpu_threads 1 2 7)
elseif(SPROCKET_SANITIZERS OR SPROCKET_COVERAGE)
    set(cpu_threads 7)
endif()

# Each folder of GoogleTest files is one program, sprocket-test-<folder>, which CTest runs in shards. One that is
# about KERNELS never runs on the CPU back end.
function(sprocket_add_gtest folder)
    cmake_parse_arguments(PARSE_ARGV 1 arg KERNELS SHARDS LINK)
    set(target sprocket-test-${folder})
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hip)
    add_executable(${target} ${sources})
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/clients)
    target_link_libraries(${target} PRIVATE ${arg_LINK} GTest::gtest_main)
    # Optimising the tests' own code costs more time than it saves.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
    list(FILTER sources INCLUDE REGEX "\\.hip$")
    if(sources)
        sprocket_kernel_sources(${sources})
    endif()
    if(NOT arg_SHARDS)
        return()
    endif()
    if(NOT arg_KERNELS)
        foreach(threads ${cpu_threads})
            add_test(NAME ${folder}.cpu-${threads} COMMAND ${target} --gtest_brief=1 --gtest_filter=-PreparedSpmv.*)
            set_tests_properties(${folder}.cpu-${threads} PROPERTIES
                ENVIRONMENT "SPROCKET_EXECUTOR=0;OMP_NUM_THREADS=${threads};${fine_grain}")
        endforeach()
    endif()
    if(NOT SPROCKET_HAS_KERNELS)
        return()
    endif()
    foreach(shard RANGE 1 ${arg_SHARDS})
        math(EXPR index "${shard} - 1")
        add_test(NAME ${folder}.${shard} COMMAND ${target} --gtest_brief=1)
        set_tests_properties(${folder}.${shard} PROPERTIES
            ENVIRONMENT "GTEST_TOTAL_SHARDS=${arg_SHARDS};GTEST_SHARD_INDEX=${index};${fine_grain}")
    endforeach()
endfunction()
sprocket_add_gtest(native SHARDS 2 LINK sprocket_test_support)
sprocket_add_gtest(cpu SHARDS 1 LINK sprocket_test_support)
sprocket_add_gtest(benchmarks SHARDS 1 LINK sprocket_bench)
sprocket_add_gtest(hipsparse SHARDS 4 LINK sprocket_test_support sprocket_files roc::hipsparse)
if(SPROCKET_BACKEND STREQUAL cuda)
    foreach(folder native hipsparse)
        target_compile_definitions(sprocket-test-${folder} PRIVATE SPROCKET_TEST_CUSPARSE)
        target_link_libraries(sprocket-test-${folder} PRIVATE CUDA::cusparse)
    endforeach()
endif()

sprocket_add_gtest(robustness SHARDS 4 LINK sprocket_test_support roc::hipsparse)
target_include_directories(sprocket-test-robustness PRIVATE ${PROJECT_SOURCE_DIR}/library)
if(SPROCKET_BACKEND STREQUAL host OR SPROCKET_AMD_EMULATOR)
    # These run one kernel at a time.
    set_source_files_properties(primitives/neighbour.hip robustness/neighbour.hip PROPERTIES HEADER_FILE_ONLY ON)
endif()
if(NOT SPROCKET_BACKEND STREQUAL host)
    set_source_files_properties(robustness/faults.cpp robustness/machines.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
if(SPROCKET_BACKEND STREQUAL host OR SPROCKET_AMD_EMULATOR)
    # The large cases shrink.
    sprocket_add_gtest(large SHARDS 1 LINK sprocket_test_support roc::hipsparse)
else()
    add_test(NAME no-device COMMAND sprocket-test-robustness --gtest_filter=NoDevice.*)
    add_test(NAME no-device.cpu COMMAND sprocket-test-cpu --gtest_filter=CpuContext.*)
    set_tests_properties(no-device no-device.cpu PROPERTIES
        ENVIRONMENT "CUDA_VISIBLE_DEVICES=-1;HIP_VISIBLE_DEVICES=-1" FAIL_REGULAR_EXPRESSION SKIPPED)
    # This takes a GPU of 80 GB, so it runs only when asked for: ctest -C large -L large.
    sprocket_add_gtest(large LINK sprocket_test_support roc::hipsparse)
    add_test(NAME large CONFIGURATIONS large COMMAND sprocket-test-large)
    set_tests_properties(large PROPERTIES LABELS large RUN_SERIAL ON)
endif()

# These call libsprocket's private API.
sprocket_add_gtest(planner SHARDS 1 LINK sprocket_objects)
if(SPROCKET_HAS_KERNELS)
    sprocket_add_gtest(convert KERNELS SHARDS 1 LINK sprocket_test_support)
    target_include_directories(sprocket-test-convert PRIVATE ${PROJECT_SOURCE_DIR}/library)
    sprocket_add_gtest(primitives KERNELS SHARDS 1 LINK sprocket_objects)
else()
    set_source_files_properties(algebra/prepared.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
if(SPROCKET_EXECUTOR)
    sprocket_add_gtest(executor KERNELS SHARDS 1 LINK sprocket_objects)
elseif(SPROCKET_AMD_EMULATOR)
    sprocket_add_gtest(emulator SHARDS 1 LINK sprocket_interpreter sprocket::hip)
endif()

# Forcing a kernel of the masked product takes a header of the library's.
sprocket_add_gtest(algebra SHARDS 2 LINK sprocket_test_support)
target_include_directories(sprocket-test-algebra PRIVATE ${PROJECT_SOURCE_DIR}/library)
# A program of its own, so that the others run where GraphBLAS is not installed.
find_library(SPROCKET_GRAPHBLAS_LIBRARY graphblas REQUIRED)
find_path(SPROCKET_GRAPHBLAS_INCLUDE_DIR GraphBLAS.h PATH_SUFFIXES suitesparse REQUIRED)
sprocket_add_gtest(graphblas SHARDS 1 LINK sprocket_test_support ${SPROCKET_GRAPHBLAS_LIBRARY})
target_include_directories(sprocket-test-graphblas SYSTEM PRIVATE ${SPROCKET_GRAPHBLAS_INCLUDE_DIR})

if(NOT SPROCKET_AMD_EMULATOR AND NOT SPROCKET_EXECUTOR)
    add_subdirectory(abi)
endif()
add_subdirectory(cli)
add_subdirectory(overlay)

if(NOT SPROCKET_SANITIZERS AND NOT SPROCKET_AMD_EMULATOR AND NOT SPROCKET_EXECUTOR)
    add_test(NAME native.torch COMMAND ${SPROCKET_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/native/against_torch.py $<TARGET_FILE:sprocket>)
    set_tests_properties(native.torch PROPERTIES SKIP_RETURN_CODE 77)
endif()
