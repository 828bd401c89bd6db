# What the scripts that test the packaging share. They work in `scratch`, outside the checkout, on a copy of consumer/.
function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

execute_process(COMMAND mktemp -d -t sprocket.XXXXXX
    OUTPUT_VARIABLE scratch OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(COPY ${CMAKE_CURRENT_LIST_DIR}/consumer DESTINATION ${scratch})

# Builds consumer/<project> in <scratch>/<project>, and on `host` runs its programs.
function(try_consumer project)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PROGRAMS;OPTIONS")
    run(${CMAKE_COMMAND} -S ${scratch}/consumer/${project} -B ${scratch}/${project} ${arg_OPTIONS})
    run(${CMAKE_COMMAND} --build ${scratch}/${project})
    if(BACKEND STREQUAL "host")
        foreach(program ${arg_PROGRAMS})
            run(${scratch}/${project}/${program})
        endforeach()
    endif()
endfunction()
