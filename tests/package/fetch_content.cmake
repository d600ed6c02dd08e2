# It fetches the checkout's last commit, and not its working tree.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
execute_process(COMMAND git -C ${YOKE_SOURCE_DIR} rev-parse HEAD
    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT commit OR NOT EXISTS ${YOKE_SOURCE_DIR}/.git)
    message("Skipped: the sources are no git checkout")
    return()
endif()

# Targets, options and folders go wrong as it is configured. scripts/check-clean-root builds it too.
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${WORK_DIR}/consumer -G ${GENERATOR}
    -DCMAKE_CXX_COMPILER=${COMPILER} -DYOKE_URL=file://${YOKE_SOURCE_DIR} -DYOKE_COMMIT=${commit})
if(DEFINED ENV{YOKE_BUILD_FETCHED})
    run(${CMAKE_COMMAND} --build ${WORK_DIR}/consumer --target consumer)
    run(${WORK_DIR}/consumer/consumer)
endif()
