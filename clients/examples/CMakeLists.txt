foreach(source tutorial.c prune.c assemble.cpp two_of_four.cpp triangles.cpp
        scaled_pruning.cpp undirected.cpp strength.cpp)
    cmake_path(GET source STEM name)
    add_executable(example-${name} ${source})
    target_link_libraries(example-${name} PRIVATE sprocket_client_headers)
endforeach()
target_link_libraries(example-triangles PRIVATE sprocket_files)

if(SPROCKET_BUILD_TESTS)
    function(sprocket_example_prints name pattern)
        add_test(NAME example.${name} COMMAND example-${name} ${ARGN})
        set_tests_properties(example.${name} PROPERTIES
            PASS_REGULAR_EXPRESSION "${pattern}" FAIL_REGULAR_EXPRESSION "Sanitizer|runtime error")
    endfunction()
    sprocket_example_prints(tutorial "^.0, 0. 3\n.1, 2. 7\n.2, 2. 1\n.3, 0. -4.5\n$")
    set_tests_properties(example.tutorial PROPERTIES WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    sprocket_example_prints(prune "^offsets: 0 2 2 4\ncolumns: 0 3 1 2\nvalues: 3 -4.5 7 1\n$")
    sprocket_example_prints(assemble "^16 contributions, 13 entries\nrow 2: -1 2 -1\nrow 2: -4 8 -4\nrow 2: -9 18 -9\n$")
    sprocket_example_prints(two_of_four "^0 -2 0 4 3 0 0 -3\n1 1 0 0 0 0 0.5 -4\n$")
    sprocket_example_prints(scaled_pruning "^4 -1 0 0\n0 2 -3 0\n$")
    set(graph "offsets: 0 2 3 5 6\nneighbours: 1 2 0 0 3 2\nedge ids: 1 0 1 0 4 4\n")
    sprocket_example_prints(undirected "^CSR ${graph}CSC ${graph}$")
    sprocket_example_prints(strength "^row 0: 8 at 0 -8 at 1\nrow 1: -8 at 0 8 at 1\nrow 2: -1 at 0 7 at 2\n$")
    sprocket_example_prints(triangles "^5 triangles\n$" ${CMAKE_CURRENT_SOURCE_DIR}/wheel.mtx)

    add_test(NAME example.triangles.ca-GrQc COMMAND sh -c [[
        graph=$SPROCKET_TEST_MATRICES/ca-GrQc.mtx
        test -f "$graph" || exit 77
        count=$("$0" "$graph") && echo "$count" && test "$count" = "48260 triangles"]] $<TARGET_FILE:example-triangles>)
    set_tests_properties(example.triangles.ca-GrQc PROPERTIES SKIP_RETURN_CODE 77)
endif()

if(MPI_C_FOUND)
    add_executable(example-across across.cpp)
    target_link_libraries(example-across PRIVATE sprocket_client_headers sprocket::mpi)
    if(SPROCKET_BUILD_TESTS)
        sprocket_add_mpi_test(example.across 3 example-across)
        set_tests_properties(example.across PROPERTIES PASS_REGULAR_EXPRESSION "row 4: -1 2 -1\n")
    endif()
endif()
