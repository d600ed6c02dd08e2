yoke_add_test(fl_language_test LIBRARIES yoke_fl SOURCES
    checks_test.cpp
    decimal_test.cpp
    kernel_files_test.cpp
    parser_test.cpp
    preprocessor_test.cpp)

option(YOKE_BUILD_FUZZERS "Build fl_language_fuzz, which needs Clang" OFF)
if(YOKE_BUILD_FUZZERS)
    if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
        message(FATAL_ERROR "YOKE_BUILD_FUZZERS needs libFuzzer; set CMAKE_CXX_COMPILER to clang++")
    endif()
    # The sources are compiled again, so that the library itself has no instrumentation.
    get_target_property(sources yoke_fl SOURCES)
    list(FILTER sources INCLUDE REGEX "/fl/language/")
    add_executable(fl_language_fuzz fuzz.cpp ${sources})
    yoke_configure(fl_language_fuzz)
    target_include_directories(fl_language_fuzz PRIVATE
        ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(fl_language_fuzz PRIVATE yoke fmt::fmt)
    set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
    target_compile_options(fl_language_fuzz PRIVATE ${sanitizers})
    target_link_options(fl_language_fuzz PRIVATE ${sanitizers})
endif()
