find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# All but main, so that the tests can try the checks on wrong outputs.
file(GLOB sources CONFIGURE_DEPENDS *.cpp families/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(sprocket_bench STATIC ${sources})
target_link_libraries(sprocket_bench
    PUBLIC sprocket_client_headers OpenMP::OpenMP_CXX
    PRIVATE roc::hipsparse sprocket_files nlohmann_json::nlohmann_json)
if(SPROCKET_BACKEND STREQUAL cuda)
    target_compile_definitions(sprocket_bench PRIVATE SPROCKET_BENCH_CUSPARSE)
    target_link_libraries(sprocket_bench PRIVATE CUDA::cusparse)
endif()

add_executable(sprocket-bench main.cpp)
target_link_libraries(sprocket-bench PRIVATE sprocket_bench CLI11::CLI11)

if(MPI_C_FOUND)
    add_executable(sprocket-bench-ranks ranks/main.cpp ranks/problem.cpp)
    target_link_libraries(sprocket-bench-ranks PRIVATE sprocket_client_headers sprocket::mpi CLI11::CLI11)
    option(SPROCKET_BENCH_PETSC "Let sprocket-bench-ranks time PETSc too" OFF)
    if(SPROCKET_BENCH_PETSC)
        find_package(PkgConfig REQUIRED)
        pkg_check_modules(petsc REQUIRED IMPORTED_TARGET PETSc)
        target_sources(sprocket-bench-ranks PRIVATE ranks/petsc.cpp)
        target_compile_definitions(sprocket-bench-ranks PRIVATE SPROCKET_BENCH_PETSC)
        target_link_libraries(sprocket-bench-ranks PRIVATE PkgConfig::petsc)
    endif()
    if(SPROCKET_BUILD_TESTS)
        sprocket_add_mpi_test(bench.ranks 2 sprocket-bench-ranks mesh --entries 5000)
    endif()
endif()

# These run once and are slow to optimise.
set_source_files_properties(main.cpp json.cpp run.cpp sets.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(SPROCKET_BUILD_TESTS)
    set(quickly --scale 1e-4 --repetitions 1 --no-vendor)
    add_test(NAME bench.conditions COMMAND sprocket-bench ${quickly} --conditions --json conditions.json)
    add_test(NAME bench.awkward-others COMMAND sprocket-bench ${quickly} --sets awkward-others)
    foreach(type double complex-float complex-double)
        add_test(NAME bench.${type} COMMAND sprocket-bench ${quickly} --type ${type} --filter "(native.*|reduce)/(fem|dense-50)")
    endforeach()
    add_test(NAME bench.spmv COMMAND sprocket-bench spmv --rows 500 --entries-per-row 7 --band-width 40 --repetitions 1)
    add_test(NAME bench.file COMMAND sprocket-bench --repetitions 1 --no-vendor --json results.json
             ${PROJECT_SOURCE_DIR}/clients/tests/benchmarks/ragged.mtx)
endif()
