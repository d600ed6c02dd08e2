# Runs the part of TEST that FILTER names, with LIBRARY as the only driver.
file(REMOVE_RECURSE ${WORK_DIR})
file(WRITE ${WORK_DIR}/vendors/only.icd "${LIBRARY}\n")
execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND ${CMAKE_COMMAND} -E env --unset=OCL_ICD_FILENAMES OCL_ICD_VENDORS=${WORK_DIR}/vendors
            ${TEST} --gtest_filter=${FILTER})
