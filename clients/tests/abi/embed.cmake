# Builds a project that fetches the checkout's last commit. That compiles the library again, so only CI runs this.
include(${CMAKE_CURRENT_LIST_DIR}/consumer.cmake)

get_filename_component(checkout ${CMAKE_CURRENT_LIST_DIR}/../../.. ABSOLUTE)
execute_process(COMMAND git -C ${checkout} rev-parse HEAD
    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

set(BACKEND host)
set(ENV{CCACHE_BASEDIR} ${scratch})
try_consumer(embedded PROGRAMS native
    OPTIONS -G Ninja -DSPROCKET_BACKEND=host
        -DREPOSITORY=file://${checkout} -DCOMMIT=${commit} -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)

file(STRINGS ${scratch}/embedded/compile_commands.json command REGEX "\"command\".*/native\\.c")
if(NOT command MATCHES "cc +-I[^ ]*/sprocket-src/include +-o ")
    message(FATAL_ERROR "The user's code should get one -I from Sprocket and nothing else: ${command}")
endif()

file(REMOVE_RECURSE ${scratch})
