# `cpack` in a build folder makes a .tar.gz and a .deb. The back ends hold the same files, so their .debs conflict.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME sprocket-${SPROCKET_BACKEND})
set(CPACK_PACKAGE_VENDOR Sprocket)
set(CPACK_PACKAGE_CONTACT "The Sprocket authors")
set(CPACK_PACKAGE_DESCRIPTION "The library, its overlay for the vendor's sparse library, and its drop-in for hipSPARSE.")
set(CPACK_PACKAGE_FILE_NAME ${CPACK_PACKAGE_NAME}-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_PROVIDES sprocket)
set(CPACK_DEBIAN_PACKAGE_CONFLICTS sprocket)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS OFF) # which would offer the drop-in as a libhipsparse

install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
include(CPack)
