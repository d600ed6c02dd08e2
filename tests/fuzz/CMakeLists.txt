if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    message(FATAL_ERROR "YOKE_BUILD_FUZZERS needs libFuzzer; set CMAKE_CXX_COMPILER to clang++")
endif()

set(src ${PROJECT_SOURCE_DIR}/src)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)

# Each fuzzer compiles the sources of its parsers again, with instrumentation. lld drops what else
# is in them, so that it asks for nothing from the rest of the library; GNU ld keeps it.
add_library(yoke_fuzz_harness STATIC harness.cpp
    ${src}/program/lexer.cpp
    ${src}/program/text_file.cpp
    ${src}/support/nearest.cpp
    ${src}/support/text.cpp)
yoke_configure(yoke_fuzz_harness)
target_include_directories(yoke_fuzz_harness PUBLIC
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/tests ${src})
target_compile_definitions(yoke_fuzz_harness PUBLIC _GLIBCXX_ASSERTIONS)
target_compile_options(yoke_fuzz_harness PUBLIC
    ${sanitizers} -O1 -gline-tables-only -ffunction-sections -fdata-sections)
target_link_options(yoke_fuzz_harness PUBLIC ${sanitizers} -fuse-ld=lld LINKER:--gc-sections)
target_link_libraries(yoke_fuzz_harness PUBLIC fmt::fmt)

# Makes fuzz_NAME from NAME.cpp and the sources, whose paths start in src/.
function(yoke_add_fuzzer name)
    list(TRANSFORM ARGN PREPEND ${src}/)
    add_executable(fuzz_${name} ${name}.cpp ${ARGN})
    yoke_configure(fuzz_${name})
    target_link_libraries(fuzz_${name} PRIVATE yoke_fuzz_harness)
endfunction()

file(GLOB language RELATIVE ${src} CONFIGURE_DEPENDS ${src}/fl/language/*.cpp)
list(REMOVE_ITEM language fl/language/kernel_files.cpp)
yoke_add_fuzzer(fl ${language}
    fl/assets/csv.cpp
    io/csv.cpp
    io/csv_fields.cpp
    io/input_file.cpp
    io/npy_header.cpp
    io/value_conversion.cpp)

file(GLOB io RELATIVE ${src} CONFIGURE_DEPENDS ${src}/io/*.cpp)
yoke_add_fuzzer(files ${io})
target_link_libraries(fuzz_files PRIVATE ${YOKE_IO_LIBRARIES})
target_include_directories(fuzz_files SYSTEM PRIVATE $<TARGET_PROPERTY:yoke_io,INCLUDE_DIRECTORIES>)
target_compile_definitions(fuzz_files PRIVATE $<TARGET_PROPERTY:yoke_io,COMPILE_DEFINITIONS>)

yoke_add_fuzzer(opencl_c
    library/scan.cpp
    program/branches.cpp
    program/build_log.cpp
    program/expander.cpp
    program/functions.cpp
    program/helpers.cpp
    program/origins.cpp
    program/outline.cpp
    program/parsed_text.cpp
    program/program_state.cpp
    program/range_parameters.cpp
    program/range_prelude.cpp
    program/reach.cpp
    program/rewrite.cpp
    program/source.cpp
    program/text_edit.cpp
    program/unused_code.cpp
    program/kernel_features.cpp)
file(GLOB helpers CONFIGURE_DEPENDS ${src}/program/helpers/*.h)
yoke_embed(fuzz_opencl_c ${helpers})

yoke_add_fuzzer(words
    api/argument.cpp
    api/devices.cpp
    api/image_format.cpp
    api/range.cpp
    device/selector.cpp
    io/file_format.cpp
    runtime/settings.cpp
    support/fork.cpp
    support/log.cpp
    ../tools/yoke/build_words.cpp
    ../tools/yoke/fl_request.cpp
    ../tools/yoke/image_words.cpp
    ../tools/yoke/numbers.cpp
    ../tools/yoke/outputs.cpp
    ../tools/yoke/run_request.cpp)
target_include_directories(fuzz_words PRIVATE ${PROJECT_SOURCE_DIR}/tools/yoke)

yoke_add_fuzzer(stored
    api/element.cpp
    cluster/codec.cpp
    infer/summary_json.cpp
    library/contents.cpp
    program/binary_cache.cpp
    program/signature.cpp
    program/signature_json.cpp
    ../tools/analyser/builtin.cpp)
target_include_directories(fuzz_stored PRIVATE ${PROJECT_SOURCE_DIR}/tools/analyser)
target_include_directories(fuzz_stored SYSTEM PRIVATE ${YOKE_XXHASH_DIR})
target_link_libraries(fuzz_stored PRIVATE nlohmann_json::nlohmann_json)
