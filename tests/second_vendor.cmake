# Runs TEST with Oclgrind beside PoCL. Oclgrind checks every access, but only logs what it finds.
set(vendors ${WORK_DIR}/vendors)
set(log ${WORK_DIR}/oclgrind.log)
file(REMOVE_RECURSE ${WORK_DIR})
file(COPY ${POCL_ICD} DESTINATION ${vendors})
file(WRITE ${vendors}/oclgrind.icd "${OCLGRIND}\n")

execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND ${CMAKE_COMMAND} -E env --unset=OCL_ICD_FILENAMES OCL_ICD_VENDORS=${vendors}
            OCLGRIND_LOG=${log} ${TEST} --gtest_filter=${FILTER})

if(NOT EXISTS ${log})
    message(FATAL_ERROR "Oclgrind was not loaded")
endif()
file(READ ${log} findings)
if(NOT findings STREQUAL "")
    message(FATAL_ERROR "Oclgrind found errors:\n${findings}")
endif()
