# Installs Sprocket, moves the tree, and builds the programs of consumer/ against it. On `host` they run too.
function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(prefix ${SCRATCH}/moved)
set(dropin ${prefix}/lib/sprocket/dropin)

file(REMOVE_RECURSE ${SCRATCH})
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${SCRATCH}/installed)
file(RENAME ${SCRATCH}/installed ${prefix})

file(GLOB_RECURSE shadows ${prefix}/*hipsparse* ${prefix}/*hip_runtime*)
list(FILTER shadows EXCLUDE REGEX "/lib/sprocket/dropin/")
if(shadows)
    message(FATAL_ERROR "These would shadow the vendor's files: ${shadows}")
endif()
if(NOT EXISTS ${dropin}/lib/libhipsparse.so.0)
    message(FATAL_ERROR "ROCm 5 programs would find no libhipsparse.so.0")
endif()

set(ENV{CMAKE_PREFIX_PATH} ${dropin}:${prefix})
if(CUDA_BIN_DIR)
    set(ENV{CUDAToolkit_ROOT} ${CUDA_BIN_DIR}/..)
endif()
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${SCRATCH}/build -G ${GENERATOR}
    -DCMAKE_C_COMPILER=${C_COMPILER} -DCMAKE_C_FLAGS=${C_FLAGS})
run(${CMAKE_COMMAND} --build ${SCRATCH}/build)

if(BACKEND STREQUAL "host")
    foreach(program dropin-cmake dropin-pkg-config native-cmake native-pkg-config)
        run(${SCRATCH}/build/${program})
    endforeach()
endif()
