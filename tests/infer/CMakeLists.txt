yoke_add_test(corpus_test FOLDERS . EXCEPT generated_test.cpp LIBRARIES yoke yoke_test_rig
    RUN SPECIALISED COST 90)
target_compile_definitions(corpus_test PRIVATE YOKE_CORPUS="${CMAKE_CURRENT_SOURCE_DIR}/corpus")
add_dependencies(corpus_test yoke_analyser)

yoke_add_test(generated_test FOLDERS bounds generator LIBRARIES yoke fmt::fmt)
target_sources(generated_test PRIVATE generated_test.cpp)
target_compile_definitions(generated_test PRIVATE
    YOKE_INFER_TESTS="${CMAKE_CURRENT_SOURCE_DIR}"
    YOKE_ANALYSER_PATH="$<TARGET_FILE:yoke_analyser>")
add_dependencies(generated_test yoke_analyser)
