# The package is whichever version a project asks for. For one that names none, SPROCKET_HIPSPARSE_MAJOR may choose.
foreach(major ${SPROCKET_HIPSPARSE_MAJOR} 3 4)
    include(${CMAKE_CURRENT_LIST_DIR}/version-${major}.cmake)
    if(PACKAGE_VERSION_COMPATIBLE OR NOT PACKAGE_FIND_VERSION)
        break()
    endif()
endforeach()
