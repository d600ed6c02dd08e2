yoke_add_test(fl_host_test FOLDERS . LIBRARIES yoke_fl yoke_test_files yoke_test_rig)
