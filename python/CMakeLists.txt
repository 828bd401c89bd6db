# The extension holds the whole library, so that it needs no other file and can share a process with any libsprocket.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir COMMAND_ERROR_IS_FATAL ANY
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(header ${PROJECT_SOURCE_DIR}/include/sprocket/sprocket.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(READ ${header} text)
string(REGEX MATCHALL "SPROCKET_[A-Z0-9_]+ = [0-9]" enumerators "${text}")
list(TRANSFORM enumerators REPLACE "SPROCKET_(.+) = ." "ENUMERATOR(\\1)\n")
string(JOIN "" enumerators ${enumerators})
file(CONFIGURE OUTPUT enumerators.inc CONTENT "${enumerators}")

nanobind_add_module(sprocket_python NB_SUPPRESS_WARNINGS native/group.cpp native/module.cpp native/queue.cpp)
target_include_directories(sprocket_python PRIVATE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_BINARY_DIR})
target_sources(sprocket_python PRIVATE $<TARGET_OBJECTS:sprocket_objects>)
target_link_libraries(sprocket_python PRIVATE $<LINK_ONLY:sprocket_objects>)
sprocket_exports(sprocket_python ${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)
set_target_properties(sprocket_python PROPERTIES OUTPUT_NAME _native INSTALL_RPATH_USE_LINK_PATH ON
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/sprocket)

if(SKBUILD)
    set_target_properties(sprocket PROPERTIES EXCLUDE_FROM_ALL ON)
    install(TARGETS sprocket_python LIBRARY DESTINATION sprocket)
    return()
endif()

# Links to the sources make this folder of the build importable.
file(GLOB package CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} sprocket/*.py sprocket/_[a-z]*)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/sprocket)
foreach(file ${package})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${CMAKE_CURRENT_BINARY_DIR}/${file} SYMBOLIC)
endforeach()

if(SPROCKET_BUILD_TESTS)
    add_test(NAME python WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/tests
        COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider --libraries=scipy)
    set_tests_properties(python PROPERTIES ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR})
endif()
