yoke_add_test(library_test FOLDERS . LIBRARIES yoke_test_rig)
yoke_embed(library_test group.cl helpers.cl)
