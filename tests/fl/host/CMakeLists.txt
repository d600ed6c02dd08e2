yoke_add_test(fl_host_test LIBRARIES yoke_fl yoke_test_files yoke_test_rig SOURCES
    assets_test.cpp
    queue_test.cpp
    wave_test.cpp)
