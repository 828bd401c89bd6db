find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(sprocket-cli ${sources})
sprocket_compile_in_batches(sprocket-cli)
target_link_libraries(sprocket-cli PRIVATE
    sprocket_client_headers sprocket_files CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(spy.cpp summary.cpp PROPERTIES COMPILE_OPTIONS "${SPROCKET_FULL_SPEED}")
# Flags are parsed once, and optimising their parser would double the command's build time.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(sprocket-cli PROPERTIES
    OUTPUT_NAME sprocket INSTALL_RPATH $ORIGIN/${to_libraries} INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS sprocket-cli RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
