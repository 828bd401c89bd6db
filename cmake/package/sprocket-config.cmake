include(${CMAKE_CURRENT_LIST_DIR}/sprocket-targets.cmake)
