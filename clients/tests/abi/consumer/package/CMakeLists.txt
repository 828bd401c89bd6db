# A user's project, which knows Sprocket as an installed package.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C)

find_package(sprocket 0.1 CONFIG REQUIRED)
add_executable(native ../native.c)
target_link_libraries(native PRIVATE sprocket::sprocket)

# The overlay loads in a program that has no vendor's library at all.
add_executable(overlaid ../native.c)
target_link_libraries(overlaid PRIVATE sprocket::overlay sprocket::sprocket)
target_link_options(overlaid PRIVATE LINKER:--no-as-needed)
