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
    # All that it runs is compiled again with instrumentation, and the library is not needed.
    get_target_property(sources yoke_fl SOURCES)
    list(FILTER sources INCLUDE REGEX "/fl/language/")
    list(FILTER sources EXCLUDE REGEX "/kernel_files.cpp$")
    foreach(source program/lexer program/text_file support/nearest support/text)
        list(APPEND sources ${PROJECT_SOURCE_DIR}/src/${source}.cpp)
    endforeach()
    add_executable(fl_language_fuzz fuzz.cpp ${sources})
    yoke_configure(fl_language_fuzz)
    target_include_directories(fl_language_fuzz PRIVATE
        ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(fl_language_fuzz PRIVATE fmt::fmt)
    set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
    target_compile_options(fl_language_fuzz PRIVATE ${sanitizers})
    target_link_options(fl_language_fuzz PRIVATE ${sanitizers})
endif()
