# Each runs a script of this folder, which builds consumer/ as a project of its own.
function(yoke_add_package_test name)
    yoke_add_run(package.${name} COMMAND ${CMAKE_COMMAND}
        -DYOKE_SOURCE_DIR=${PROJECT_SOURCE_DIR}
        -DYOKE_BUILD_DIR=${PROJECT_BINARY_DIR}
        -DWORK_DIR=${CMAKE_CURRENT_BINARY_DIR}/${name}
        -DGENERATOR=${CMAKE_GENERATOR}
        -DCOMPILER=${CMAKE_CXX_COMPILER}
        "-DFLAGS=${CMAKE_CXX_FLAGS}"
        -DLIBDIR=${CMAKE_INSTALL_LIBDIR}
        -DCOMMAND_PATH=$<$<TARGET_EXISTS:yoke_command>:${CMAKE_INSTALL_BINDIR}/yoke>
        -DWITH_FL=$<TARGET_EXISTS:yoke_fl>
        -DWITH_MPI=$<TARGET_EXISTS:yoke_mpi>
        -P ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake)
    set_tests_properties(package.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped:")
endfunction()

yoke_add_package_test(find_package)
yoke_add_package_test(pkg_config)
yoke_add_package_test(fetch_content)
if(BUILD_SHARED_LIBS)
    yoke_add_package_test(exports)
endif()
