# What a program built against hipSPARSE relies on before it makes any call: declarations, symbols and packages.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(includes $<TARGET_PROPERTY:hipsparse,INTERFACE_INCLUDE_DIRECTORIES>)
set(definitions $<TARGET_PROPERTY:hipsparse,INTERFACE_COMPILE_DEFINITIONS>)
set(caller_flags "-I$<JOIN:${includes},;-I>" "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>")
# CUDA's own headers are not strict C99.
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE system_includes)
list(APPEND caller_flags ${system_includes})
if(SPROCKET_SANITIZERS)
    set(sanitizer_flag -fsanitize=${SPROCKET_SANITIZERS})
endif()

list(TRANSFORM sanitizer_flag PREPEND --link= OUTPUT_VARIABLE link_option)
foreach(check headers exports vendor-link vendor-declarations)
    add_test(NAME abi.${check} COMMAND_EXPAND_LISTS
        COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check.py ${check}
            --cc ${CMAKE_C_COMPILER} --cxx ${CMAKE_CXX_COMPILER} --libraries $<TARGET_FILE_DIR:hipsparse>
            ${link_option} --include ${PROJECT_SOURCE_DIR}/include -- "${caller_flags}")
    set_tests_properties(abi.${check} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

set(released Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/released.py --backend ${SPROCKET_BACKEND}
    --cxx ${CMAKE_CXX_COMPILER} --sprocket $<TARGET_FILE:sprocket> --dropin $<TARGET_FILE:hipsparse>
    --overlay $<TARGET_FILE:sprocket_overlay>)
add_test(NAME abi.released COMMAND_EXPAND_LISTS COMMAND ${released} -- "${caller_flags}")
add_custom_target(sprocket-record-abi COMMAND ${released} --record -- "${caller_flags}" COMMAND_EXPAND_LISTS VERBATIM)

add_test(NAME abi.picking COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/picking.cmake)
add_test(NAME abi.install
    COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR}
        -DBACKEND=${SPROCKET_BACKEND} -DGENERATOR=${CMAKE_GENERATOR} -DC_COMPILER=${CMAKE_C_COMPILER}
        -DC_FLAGS=${sanitizer_flag} -DCUDA_BIN_DIR=${CUDAToolkit_BIN_DIR}
        -P ${CMAKE_CURRENT_SOURCE_DIR}/install.cmake)
