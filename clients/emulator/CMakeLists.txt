# Stands in for libamdhip64, and runs the machine code of the kernels on the CPU. docs/amd.md describes it.
if(NOT CMAKE_HIP_ARCHITECTURES MATCHES "^gfx[0-9a-f]+$")
    message(FATAL_ERROR "The emulator stands for one chip, and CMAKE_HIP_ARCHITECTURES is ${CMAKE_HIP_ARCHITECTURES}")
endif()
find_package(nlohmann_json CONFIG REQUIRED)
find_library(SPROCKET_LLVM_LIBRARY LLVM-22 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp isa/*.cpp isa/tables/*.cpp)
add_library(sprocket_interpreter STATIC ${sources})
target_include_directories(sprocket_interpreter PUBLIC ${PROJECT_SOURCE_DIR}/clients)
target_compile_features(sprocket_interpreter PUBLIC cxx_std_20)
target_compile_definitions(sprocket_interpreter PUBLIC SPROCKET_EMULATED_CHIP="${CMAKE_HIP_ARCHITECTURES}")
# Loops over lanes should become a few vector instructions each.
target_compile_options(sprocket_interpreter PRIVATE -O3 -ffp-contract=off -fno-math-errno)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_options(sprocket_interpreter PRIVATE -march=x86-64-v3)
endif()
target_link_libraries(sprocket_interpreter PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
set_source_files_properties(disassembler.cpp PROPERTIES COMPILE_DEFINITIONS SPROCKET_LLVM_LIBRARY="${SPROCKET_LLVM_LIBRARY}")

# Streams, events, graphs, memory and errors are the host back end's. They see its HIP header, and not AMD's.
set(host ${PROJECT_SOURCE_DIR}/library/backends/gpu/platform/host)
add_library(sprocket_emulator_streams OBJECT
    runtime/kernels.cpp ${host}/faults.cpp ${host}/launch.cpp ${host}/memory.cpp ${host}/runtime.cpp ${host}/stream.cpp)
file(CONFIGURE OUTPUT include/hip/detail/backend.h CONTENT "#include <hip/detail/host.h>\n")
target_include_directories(sprocket_emulator_streams PRIVATE
    ${PROJECT_SOURCE_DIR}/library ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/compat
    ${CMAKE_CURRENT_BINARY_DIR}/include)
target_compile_definitions(sprocket_emulator_streams PRIVATE SPROCKET_HOST_WAVE_SIZE=32) # divides every block's size
target_link_libraries(sprocket_emulator_streams PRIVATE sprocket_interpreter)

add_library(sprocket_emulator SHARED runtime/device.cpp)
target_include_directories(sprocket_emulator SYSTEM PRIVATE ${SPROCKET_HIP_INCLUDE_DIR})
target_compile_definitions(sprocket_emulator PRIVATE __HIP_PLATFORM_AMD__)
target_link_libraries(sprocket_emulator PRIVATE sprocket_emulator_streams sprocket_interpreter)
sprocket_exports(sprocket_emulator ${CMAKE_CURRENT_SOURCE_DIR}/runtime/exports.map)
set_target_properties(sprocket_emulator PROPERTIES CXX_VISIBILITY_PRESET default)

# The host back end's calls that are the same in HIP's own interface, down to the values of their constants.
foreach(call
        GetErrorName GetErrorString GetLastError PeekAtLastError DriverGetVersion RuntimeGetVersion
        GetDeviceCount GetDevice SetDevice DeviceSynchronize DeviceReset
        MemGetInfo Malloc MallocManaged MallocAsync Free FreeAsync Memcpy MemcpyAsync Memcpy2D Memset MemsetAsync
        StreamCreate StreamCreateWithFlags StreamDestroy StreamSynchronize StreamQuery StreamWaitEvent
        EventCreate EventCreateWithFlags EventDestroy EventRecord EventSynchronize EventQuery EventElapsedTime
        StreamBeginCapture StreamEndCapture StreamIsCapturing
        GraphInstantiateWithFlags GraphLaunch GraphExecDestroy GraphDestroy)
    target_link_options(sprocket_emulator PRIVATE LINKER:--defsym=hip${call}=sprocketHost${call})
endforeach()
target_link_options(sprocket_emulator PRIVATE LINKER:--no-undefined
    LINKER:--defsym=hipHostMalloc=sprocketHostHostAlloc LINKER:--defsym=hipHostFree=sprocketHostFreeHost)
