# A library of its own, so that it is optimised as tests are not. FL rounds after each operation.
add_library(yoke_fl_reference STATIC builtins.cpp generator.cpp interpreter.cpp)
yoke_configure(yoke_fl_reference)
target_compile_options(yoke_fl_reference PRIVATE -ffp-contract=off)
target_link_libraries(yoke_fl_reference PUBLIC yoke_fl)

yoke_add_test(fl_reference_test LIBRARIES yoke_fl_reference yoke_fl yoke_test_rig SOURCES
    builtins_test.cpp
    contestant.cpp
    pictures_test.cpp
    random_test.cpp)
target_compile_definitions(fl_reference_test PRIVATE YOKE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
