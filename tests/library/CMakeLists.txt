yoke_add_test(library_test LIBRARIES yoke_test_rig SOURCES
    functions_test.cpp
    helpers_test.cpp
    library_test.cpp)
yoke_embed(library_test group.cl helpers.cl)
