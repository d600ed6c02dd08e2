yoke_add_test(image_test FOLDERS . LIBRARIES yoke_test_rig OpenCL::OpenCL fmt::fmt RUN COST 40)
yoke_embed(image_test filters.cl warps.cl)
