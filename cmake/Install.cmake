include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/yoke)
install(TARGETS yoke EXPORT yoke-targets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/yoke TYPE INCLUDE)
install(EXPORT yoke-targets NAMESPACE yoke:: DESTINATION ${package_dir})
# Apart from the core, whose users need no image libraries.
if(TARGET yoke_fl)
    install(TARGETS yoke_fl yoke_io EXPORT yoke-fl-targets)
    install(EXPORT yoke-fl-targets NAMESPACE yoke:: DESTINATION ${package_dir})
endif()
if(TARGET yoke_mpi)
    install(TARGETS yoke_mpi EXPORT yoke-mpi-targets)
    install(EXPORT yoke-mpi-targets NAMESPACE yoke:: DESTINATION ${package_dir})
endif()

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/yoke-config.cmake.in yoke-config.cmake
    INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(yoke-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/yoke-config.cmake ${PROJECT_BINARY_DIR}/yoke-config-version.cmake
    DESTINATION ${package_dir})
