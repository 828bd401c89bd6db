# Clients see the public headers and each other, and nothing of library/.
add_library(sprocket_client_headers INTERFACE)
target_include_directories(sprocket_client_headers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sprocket_client_headers INTERFACE sprocket::sprocket sprocket::hip)

# A test that runs on so many ranks, however few the cores are, and whoever the user is.
function(sprocket_add_mpi_test name ranks target)
    add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${target}> ${ARGN})
    set(open_mpi OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
        OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_btl=^tcp,openib)
    # Open MPI does not free all that it takes.
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 PROCESSORS ${ranks}
        ENVIRONMENT "${open_mpi};ASAN_OPTIONS=detect_leaks=0;SPROCKET_CPU_GRAIN=64;OMP_WAIT_POLICY=passive")
endfunction()

if(SPROCKET_AMD_EMULATOR)
    add_subdirectory(emulator)
endif()
add_subdirectory(common/files)
add_subdirectory(cli)
add_subdirectory(examples)

add_subdirectory(benchmarks)
if(SPROCKET_SANITIZERS MATCHES fuzzer)
    add_subdirectory(fuzz)
endif()
if(SPROCKET_BUILD_TESTS)
    add_subdirectory(tests)
endif()
