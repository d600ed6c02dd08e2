yoke_add_test(fl_language_test LIBRARIES yoke_fl SOURCES
    checks_test.cpp
    decimal_test.cpp
    kernel_files_test.cpp
    parser_test.cpp
    preprocessor_test.cpp)
