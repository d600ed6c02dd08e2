yoke_add_test(fl_language_test FOLDERS . LIBRARIES yoke_fl)
