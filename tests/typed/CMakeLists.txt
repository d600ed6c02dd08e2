if(NOT YOKE_DESCRIBE_DIR)
    message(STATUS "Leaving out the tests of described structs: they need Boost 1.77")
    set(left_out struct_test.cpp)
endif()
yoke_add_test(typed_test FOLDERS . EXCEPT misuse.cpp ${left_out} LIBRARIES yoke_test_rig)
target_include_directories(typed_test SYSTEM PRIVATE
    $<$<BOOL:${YOKE_DESCRIBE_DIR}>:${YOKE_DESCRIBE_DIR}>)
# The host is the reference, so it must round each operation too.
target_compile_options(typed_test PRIVATE -ffp-contract=off)

# Each case of misuse.cpp must fail to compile, with a message that says what to write.
foreach(case IN ITEMS "IF;yoke::if_" "CAST;yoke::cast" "UNDESCRIBED;YOKE_DESCRIBE")
    list(GET case 0 name)
    list(GET case 1 advice)
    add_test(NAME typed_misuse.${name} COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only
        -I${PROJECT_SOURCE_DIR}/include -DMISUSE_${name} ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp)
    set_tests_properties(typed_misuse.${name} PROPERTIES
        PASS_REGULAR_EXPRESSION "static.assert[^\n]*${advice}")
endforeach()
