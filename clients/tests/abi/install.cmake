# Installs Sprocket, moves the tree, and builds a user's project against it in each way.
include(${CMAKE_CURRENT_LIST_DIR}/consumer.cmake)

set(prefix ${scratch}/moved)
set(dropin ${prefix}/lib/sprocket/dropin)

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${scratch}/installed)
file(RENAME ${scratch}/installed ${prefix})

file(GLOB_RECURSE shadows ${prefix}/*hipsparse* ${prefix}/*hip_runtime*)
list(FILTER shadows EXCLUDE REGEX "/lib/sprocket/dropin/")
if(shadows)
    message(FATAL_ERROR "These would shadow the vendor's files: ${shadows}")
endif()
if(NOT EXISTS ${dropin}/lib/libhipsparse.so.0)
    message(FATAL_ERROR "ROCm 5 programs would find no libhipsparse.so.0")
endif()

if(CUDA_BIN_DIR)
    set(ENV{CUDAToolkit_ROOT} ${CUDA_BIN_DIR}/..)
endif()
set(options -G ${GENERATOR} -DCMAKE_C_COMPILER=${C_COMPILER} -DCMAKE_C_FLAGS=${C_FLAGS})
set(ENV{CMAKE_PREFIX_PATH} ${prefix})
try_consumer(package PROGRAMS native overlaid OPTIONS ${options})
set(ENV{CMAKE_PREFIX_PATH} ${dropin})
try_consumer(hipsparse PROGRAMS dropin OPTIONS ${options})
set(ENV{CMAKE_PREFIX_PATH} ${dropin}:${prefix})
try_consumer(pkg-config PROGRAMS native dropin OPTIONS ${options})

file(REMOVE_RECURSE ${scratch})
