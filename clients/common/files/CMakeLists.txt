# Static libraries come first, so that the programs can be copied to a machine that has only the GPU's driver.
# Those after libarchive are what its zip code and its filters call.
foreach(name IN ITEMS png archive bz2 lzma zstd nettle z)
    find_library(SPROCKET_${name}_LIBRARY NAMES lib${name}.a ${name} REQUIRED)
    list(APPEND libraries ${SPROCKET_${name}_LIBRARY})
endforeach()
find_package(Threads REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(sprocket_files STATIC ${sources})
sprocket_compile_in_batches(sprocket_files)
target_include_directories(sprocket_files PUBLIC ${PROJECT_SOURCE_DIR}/clients ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(sprocket_files PRIVATE ${libraries} Threads::Threads nlohmann_json::nlohmann_json)
# Drops libarchive's other formats, which would need libxml2.
target_link_options(sprocket_files INTERFACE LINKER:--gc-sections)

# The host preset optimises lightly to build fast, but loops over a file's entries should be quick on every back end.
set(SPROCKET_FULL_SPEED "")
if(NOT SPROCKET_SANITIZERS)
    set(SPROCKET_FULL_SPEED $<$<CONFIG:Release>:-O2>)
endif()
set(SPROCKET_FULL_SPEED "${SPROCKET_FULL_SPEED}" PARENT_SCOPE)
target_compile_options(sprocket_files PRIVATE ${SPROCKET_FULL_SPEED})
