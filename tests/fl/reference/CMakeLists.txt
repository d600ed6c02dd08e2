# A library of its own, so that it is optimised as tests are not. FL rounds after each operation.
set(reference builtins.cpp generator.cpp interpreter.cpp)
add_library(yoke_fl_reference STATIC ${reference})
set_target_properties(yoke_fl_reference PROPERTIES UNITY_BUILD ${YOKE_UNITY_BUILD})
yoke_configure(yoke_fl_reference)
target_compile_options(yoke_fl_reference PRIVATE -ffp-contract=off)
target_link_libraries(yoke_fl_reference PUBLIC yoke_fl)

yoke_add_test(fl_reference_test FOLDERS . EXCEPT ${reference}
    LIBRARIES yoke_fl_reference yoke_fl yoke_test_rig RUN COST 95)
target_compile_definitions(fl_reference_test PRIVATE YOKE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
