yoke_add_test(flow_test LIBRARIES yoke_test_rig SOURCES
    pipeline_test.cpp
    pool_test.cpp
    sequence_test.cpp)
yoke_embed(flow_test stages.cl steps.cl)
if(TARGET yoke_analyser)
    target_sources(flow_test PRIVATE fold_test.cpp)
    yoke_embed(flow_test floats.cl folds.cl)
    target_compile_definitions(flow_test PRIVATE YOKE_HAS_ANALYSER)
    add_dependencies(flow_test yoke_analyser)
endif()
