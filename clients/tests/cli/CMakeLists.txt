# The distribution's Python comes first, as it is the one that sees its packages of SciPy and pytest.
find_program(SPROCKET_TEST_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python with SciPy, Pillow and pytest")

set(pytest ${SPROCKET_TEST_PYTHON} -B -m pytest -q -rsf -p no:cacheprovider --sprocket=$<TARGET_FILE:sprocket-cli>)
add_test(NAME cli.files COMMAND ${pytest} --ignore=test_collection.py --ignore=test_real_model.py
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME cli.collection COMMAND ${pytest} test_collection.py WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
# Matches a run in which every test was skipped.
set_tests_properties(cli.collection PROPERTIES SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
# Jobs as small as these would otherwise all run on the CPU.
if(SPROCKET_HAS_KERNELS)
    set_tests_properties(cli.files cli.collection PROPERTIES ENVIRONMENT SPROCKET_DEVICE=gpu)
endif()
