find_program(SPROCKET_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
set(python ${SPROCKET_TEST_PYTHON} -B)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(overlay $<TARGET_FILE:sprocket_overlay>)

if(SPROCKET_BACKEND STREQUAL "cuda")
    set(prefix cusparse)
    add_executable(sprocket-test-cuda10 cuda10.c)
    target_compile_options(sprocket-test-cuda10 PRIVATE "SHELL:-include sprocket/cusparse_legacy.h")
    target_link_libraries(sprocket-test-cuda10 PRIVATE sprocket::overlay CUDA::cusparse CUDA::cudart)
    add_test(NAME overlay.cuda10 COMMAND sprocket-test-cuda10)

    add_test(NAME overlay.differential COMMAND ${python} ${here}/differential.py ${overlay} --thorough --jobs 8
        --vendor $<TARGET_FILE:CUDA::cusparse> --runtime $<TARGET_FILE:CUDA::cudart> cuda)
else()
    # The drop-in stands in for the vendor.
    set(prefix hipsparse)
    add_library(overlay-calls SHARED calls.c)
    target_link_libraries(overlay-calls PRIVATE roc::hipsparse)
    add_executable(overlay-loader loader.c)
    target_link_libraries(overlay-loader PRIVATE ${CMAKE_DL_LIBS})
    add_executable(overlay-linked linked.c calls.c)
    target_link_libraries(overlay-linked PRIVATE sprocket::overlay roc::hipsparse)

    add_executable(overlay-checked checked.c)
    target_link_libraries(overlay-checked PRIVATE sprocket::overlay roc::hipsparse)
    add_test(NAME overlay.checked COMMAND overlay-checked)
    set_tests_properties(overlay.checked PROPERTIES ENVIRONMENT "SPROCKET_CHECK=1;SPROCKET_LOG=1"
        PASS_REGULAR_EXPRESSION "hipsparseXcoo2csr failed: cooRowInd at position 1 is 7" FAIL_REGULAR_EXPRESSION "line ")

    if(SPROCKET_BACKEND STREQUAL "host")
        add_library(overlay-mock-vendor SHARED mock_vendor.cpp)
        target_link_libraries(overlay-mock-vendor PUBLIC sprocket::sprocket sprocket::hip)
        target_include_directories(overlay-mock-vendor PUBLIC ${PROJECT_SOURCE_DIR}/library)
        add_executable(overlay-passing-on passing_on.cpp)
        # The overlay defines all that the program calls.
        target_link_options(overlay-passing-on PRIVATE LINKER:--no-as-needed)
        target_link_libraries(overlay-passing-on PRIVATE sprocket::overlay overlay-mock-vendor GTest::gtest_main)
        add_test(NAME overlay.passing-on COMMAND overlay-passing-on --gtest_brief=1)
    endif()

    add_library(overlay-old-vendor SHARED $<TARGET_OBJECTS:hipsparse> $<TARGET_OBJECTS:sprocket_routines>)
    target_link_libraries(overlay-old-vendor PRIVATE sprocket::sprocket sprocket::hip)
    set_target_properties(overlay-old-vendor PROPERTIES
        OUTPUT_NAME hipsparse SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/old-vendor)
    sprocket_exports(overlay-old-vendor ${here}/without_csc_get.map)

    add_test(NAME overlay.log COMMAND ${python} ${here}/interposition.py log ${overlay} $<TARGET_FILE:overlay-linked>
        $<TARGET_FILE:overlay-loader> $<TARGET_FILE:overlay-calls> $<TARGET_FILE:overlay-old-vendor>)
    # Python cannot load a library that was built with ASan.
    if(SPROCKET_BACKEND STREQUAL "host" AND NOT SPROCKET_SANITIZERS)
        add_test(NAME overlay.differential COMMAND ${python} ${here}/differential.py ${overlay} --check-numpy
            --vendor $<TARGET_FILE:hipsparse> --runtime $<TARGET_FILE:sprocket> sprocketHost)

        # The drop-in's handles and descriptors under cuSPARSE's names, and the calls that the overlay leaves to it.
        add_library(overlay-cusparse-vendor SHARED $<TARGET_OBJECTS:hipsparse> $<TARGET_OBJECTS:sprocket_routines>)
        target_link_libraries(overlay-cusparse-vendor PRIVATE sprocket::sprocket)
        set_target_properties(overlay-cusparse-vendor PROPERTIES
            OUTPUT_NAME cusparse LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
        foreach(name Create CreateMatDescr CreatePruneInfo GetStream GetPointerMode SetPointerMode GetMatType
                     GetMatIndexBase SetMatIndexBase Xcsr2bsrNnz Scsr2bsr Dcsr2bsr Ccsr2bsr Zcsr2bsr)
            target_link_options(overlay-cusparse-vendor PRIVATE LINKER:--defsym=cusparse${name}=hipsparse${name})
        endforeach()
        add_test(NAME overlay.dialect COMMAND ${python} ${here}/dialect.py $<TARGET_FILE:overlay-for-cusparse>
            $<TARGET_FILE:overlay-cusparse-vendor> $<TARGET_FILE:sprocket>)
    endif()
endif()

add_test(NAME overlay.verdict COMMAND ${python} -m pytest -q -p no:cacheprovider ${here}/test_verdict.py)
add_test(NAME overlay.symbols COMMAND ${python} ${here}/interposition.py symbols ${overlay} $<TARGET_FILE:sprocket> ${prefix}
    ${PROJECT_SOURCE_DIR}/include/sprocket/cusparse_legacy.h)
