# Runs TEST with Oclgrind beside PoCL. Oclgrind checks every access, but only logs what it finds.
set(vendors ${WORK_DIR}/vendors)
set(log ${WORK_DIR}/oclgrind.log)
file(REMOVE_RECURSE ${WORK_DIR})
file(COPY ${POCL_ICD} DESTINATION ${vendors})
file(WRITE ${vendors}/oclgrind.icd "${OCLGRIND}\n")

# Some launches race with themselves on purpose, to show that they are not divided. On several
# threads, ThreadSanitizer would report those.
set(run ${CMAKE_COMMAND} -E env --unset=OCL_ICD_FILENAMES OCL_ICD_VENDORS=${vendors}
    OCLGRIND_NUM_THREADS=1)

execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND ${run} OCLGRIND_LOG=${log} ${TEST} --gtest_filter=Backend.*)
if(NOT EXISTS ${log})
    message(FATAL_ERROR "Oclgrind was not loaded")
endif()

# Each new context empties the log, so findings are taken from standard error.
execute_process(COMMAND_ERROR_IS_FATAL ANY ERROR_VARIABLE findings ECHO_ERROR_VARIABLE
    COMMAND ${run} ${TEST} --gtest_filter=${FILTER})
if(findings MATCHES "Kernel: |Oclgrind|OCLGRIND")
    message(FATAL_ERROR "Oclgrind found the errors above")
endif()
