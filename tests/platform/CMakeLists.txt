# The test links it too, to steer it.
add_library(wrapping_driver SHARED wrapping_driver.cpp)
yoke_configure(wrapping_driver)
target_include_directories(wrapping_driver PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(wrapping_driver PRIVATE ${CMAKE_DL_LIBS})

add_executable(platform_test)
yoke_add_folders(platform_test . EXCEPT wrapping_driver.cpp)
yoke_configure_test(platform_test OpenCL::OpenCL wrapping_driver GTest::gtest_main)
yoke_embed(platform_test kernels.cl)
add_dependencies(platform_test yoke_command)

set(exec $<TARGET_FILE:yoke_command> exec --memory 1G)
set(test $<TARGET_FILE:platform_test>)
yoke_add_run(platform_test COMMAND ${exec} ${test})
yoke_add_run(platform_test_on_two_cards COMMAND ${exec} --devices 0,0 --shares 1,2 ${test}
    --gtest_filter=-*Survive* ENVIRONMENT YOKE_DRIVERS=$<TARGET_FILE:wrapping_driver>)
yoke_add_run(platform_test_on_a_failing_card COMMAND ${exec} --devices 0,0 --shares 1,2 ${test}
    --gtest_filter=*Survive* ENVIRONMENT YOKE_DRIVERS=$<TARGET_FILE:wrapping_driver>)
yoke_add_run(platform_test_on_one_card COMMAND ${exec} ${test} --gtest_filter=Random*Loops:Order.*
    ENVIRONMENT YOKE_DRIVERS=$<TARGET_FILE:wrapping_driver>)
yoke_add_run(platform_test_streamed
    COMMAND ${exec} --devices 0 --zero-copy 0 --memory-limit 1M ${test} --gtest_filter=*OnLarge*)

if(YOKE_MPIRUN)
    yoke_add_run(platform_test_across_namespaces
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/namespaces.sh ${MPIEXEC_EXECUTABLE} $<TARGET_FILE:yoke_command> ${test})
    set_tests_properties(platform_test_across_namespaces PROPERTIES SKIP_RETURN_CODE 77)
endif()
