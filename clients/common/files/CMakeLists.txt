# Linked statically, so that the programs run on a machine that has only the GPU's driver.
find_library(SPROCKET_ZLIB_LIBRARY libz.a REQUIRED)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(sprocket_files STATIC ${sources})
target_include_directories(sprocket_files PUBLIC ${PROJECT_SOURCE_DIR}/clients ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(sprocket_files PRIVATE ${SPROCKET_ZLIB_LIBRARY} Threads::Threads)
# The host preset optimises lightly to build fast, but reading a file should be quick on every back end.
target_compile_options(sprocket_files PRIVATE $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${SPROCKET_SANITIZERS}>>>:-O2>)
