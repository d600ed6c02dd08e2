yoke_add_test(fl_run_test FOLDERS . LIBRARIES yoke_fl yoke_test_rig fmt::fmt)
