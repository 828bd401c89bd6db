# Makes the .tar.gz and the .deb of the host build in BUILD, and builds a user's project against the content of each.
include(${CMAKE_CURRENT_LIST_DIR}/consumer.cmake)

set(BACKEND host)
run(${CMAKE_CPACK_COMMAND} --config ${BUILD}/CPackConfig.cmake -B ${scratch})
file(GLOB archive ${scratch}/*.tar.gz)
file(GLOB deb ${scratch}/*.deb)

file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${scratch}/archive)
file(GLOB archive_prefix ${scratch}/archive/*)
run(dpkg-deb --extract ${deb} ${scratch}/deb)

foreach(prefix ${archive_prefix} ${scratch}/deb/usr)
    run(${prefix}/bin/sprocket --help OUTPUT_QUIET)
    try_consumer(package PROGRAMS native overlaid OPTIONS -G Ninja --fresh -DCMAKE_PREFIX_PATH=${prefix})
    try_consumer(hipsparse PROGRAMS dropin OPTIONS -G Ninja --fresh -DCMAKE_PREFIX_PATH=${prefix}/lib/sprocket/dropin)
endforeach()

file(REMOVE_RECURSE ${scratch})
