yoke_add_test(corpus_test LIBRARIES yoke yoke_test_rig SOURCES corpus.cpp corpus_test.cpp)
target_compile_definitions(corpus_test PRIVATE YOKE_CORPUS="${CMAKE_CURRENT_SOURCE_DIR}/corpus")
add_dependencies(corpus_test yoke_analyser)
# With cold caches it builds each kernel for each device.
set_tests_properties(corpus_test PROPERTIES COST 100)

yoke_add_test(generated_test LIBRARIES yoke fmt::fmt SOURCES
    generated_test.cpp
    generator/generator.cpp
    generator/interpreter.cpp
    generator/printer.cpp
    generator/syntax.cpp)
target_compile_definitions(generated_test PRIVATE
    YOKE_ANALYSER_PATH="$<TARGET_FILE:yoke_analyser>")
add_dependencies(generated_test yoke_analyser)
