# It fetches the checkout's last commit, and not its working tree.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
execute_process(COMMAND git -C ${YOKE_SOURCE_DIR} rev-parse HEAD
    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT commit OR NOT EXISTS ${YOKE_SOURCE_DIR}/.git)
    message("Skipped: the sources are no git checkout")
    return()
endif()

# To save time it builds just the core, unoptimised and with no analyser.
build_and_run_consumer(-DYOKE_URL=file://${YOKE_SOURCE_DIR} -DYOKE_COMMIT=${commit}
    -DYOKE_BUILD_ANALYSER=OFF
    -DCMAKE_DISABLE_FIND_PACKAGE_PNG=ON -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON)
