yoke_add_test(fl_run_test LIBRARIES yoke_fl yoke_test_rig fmt::fmt SOURCES control_test.cpp custom_test.cpp fusion_test.cpp)
