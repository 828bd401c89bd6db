# Which back end CMake picks, with a stand-in for nvidia-smi.
include(${CMAKE_CURRENT_LIST_DIR}/consumer.cmake)
set(ENV{PATH} ${scratch}:$ENV{PATH})

# expect(<what nvidia-smi prints> <pattern> [options...])
function(expect gpus pattern)
    file(WRITE ${scratch}/nvidia-smi "#!/bin/sh\nprintf '${gpus}'\n")
    file(CHMOD ${scratch}/nvidia-smi PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
    execute_process(COMMAND ${CMAKE_COMMAND} ${ARGN} -P ${CMAKE_CURRENT_LIST_DIR}/../../../cmake/pick_backend.cmake
        OUTPUT_VARIABLE said ERROR_VARIABLE said)
    if(NOT said MATCHES "${pattern}")
        message(SEND_ERROR "With the GPUs '${gpus}' and the options '${ARGN}', expected '${pattern}' in: ${said}")
    endif()
endfunction()

expect("9.0\\n12.0\\n9.0\\n" "picks the cuda back end, for this machine's GPUs \\(120;90\\)")
expect("9.0\\n" "back end: host" -DSPROCKET_BACKEND=host)
expect("" "must be amd, cuda or host" -DSPROCKET_BACKEND=rocm)
if(NOT EXISTS /sys/class/kfd)
    expect("No devices were found" "picks the host back end.*CPU pointers only")
    expect("" "picks the cuda back end" -DCMAKE_CUDA_COMPILER=nvcc)
    expect("" "picks the amd back end" -DCMAKE_HIP_COMPILER=clang++)
endif()
file(REMOVE_RECURSE ${scratch})
