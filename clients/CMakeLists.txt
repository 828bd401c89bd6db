# Clients see the public headers and each other, and nothing of library/.
add_library(sprocket_client_headers INTERFACE)
target_include_directories(sprocket_client_headers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sprocket_client_headers INTERFACE sprocket::sprocket sprocket::hip)

if(SPROCKET_AMD_EMULATOR)
    add_subdirectory(emulator)
endif()
add_subdirectory(common/files)
add_subdirectory(cli)
add_subdirectory(examples)

add_subdirectory(benchmarks)
if(SPROCKET_SANITIZERS MATCHES fuzzer)
    add_subdirectory(fuzz)
endif()
if(SPROCKET_BUILD_TESTS)
    add_subdirectory(tests)
endif()
