include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/yoke)
install(TARGETS yoke_public EXPORT yoke-targets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/yoke TYPE INCLUDE)
install(EXPORT yoke-targets NAMESPACE yoke:: DESTINATION ${package_dir})
# Apart from the core, whose users need no image libraries.
if(TARGET yoke_fl)
    install(TARGETS yoke_fl_public EXPORT yoke-fl-targets)
    install(EXPORT yoke-fl-targets NAMESPACE yoke:: DESTINATION ${package_dir})
endif()
if(TARGET yoke_mpi)
    install(TARGETS yoke_mpi_public EXPORT yoke-mpi-targets)
    install(EXPORT yoke-mpi-targets NAMESPACE yoke:: DESTINATION ${package_dir})
endif()

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/yoke-config.cmake.in yoke-config.cmake
    INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(yoke-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/yoke-config.cmake ${PROJECT_BINARY_DIR}/yoke-config-version.cmake
    DESTINATION ${package_dir})

# Paths start from the file's own folder, so that an installation can be moved.
function(yoke_install_pc name description requires static_libraries)
    set(folder ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
    file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    string(REPLACE "-" "_" libraries ${name})
    if(NOT BUILD_SHARED_LIBS)
        string(APPEND libraries " ${static_libraries}")
    endif()
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/yoke.pc.in ${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${folder})
endfunction()

yoke_install_pc(yoke "${PROJECT_DESCRIPTION}" "" "-lOpenCL -lfmt -pthread -ldl")
if(TARGET yoke_fl)
    yoke_install_pc(yoke-fl "FL texture scripts, run by yoke" yoke "${YOKE_IO_LINK_FLAGS}")
endif()
if(TARGET yoke_mpi)
    yoke_install_pc(yoke-mpi "The devices of many machines; compile with mpicxx" yoke "")
endif()
