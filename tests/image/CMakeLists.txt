# The cluster's tests have these too.
yoke_add_test_objects(image_flow_tests contents_test.cpp flows_test.cpp)
yoke_embed(image_flow_tests filters.cl)

yoke_add_test(image_test FOLDERS . EXCEPT contents_test.cpp flows_test.cpp RUN COST 40
    LIBRARIES image_flow_tests yoke_test_rig OpenCL::OpenCL fmt::fmt)
yoke_embed(image_test filters.cl warps.cl)
