yoke_add_archive(yoke_platform)
yoke_add_folders(yoke_platform . EXCEPT local_devices.cpp cluster_devices.cpp)
target_include_directories(yoke_platform PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_include_directories(yoke_platform SYSTEM PUBLIC ${OpenCL_INCLUDE_DIRS})
target_link_libraries(yoke_platform PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json)

# A driver, with the core inside it. lib/yoke/NAME is a folder of vendors that names it alone.
# The other arguments are what else it links.
function(yoke_add_driver name devices)
    set(target ${name}_driver)
    add_library(${target} MODULE ${devices} $<TARGET_OBJECTS:yoke_platform>)
    yoke_configure(${target})
    # The archives are named as files, since their targets would bring the loader with them.
    target_link_libraries(${target} PRIVATE
        yoke_platform ${ARGN} $<TARGET_FILE:yoke> $<TARGET_FILE:yoke_support>
        fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
    add_dependencies(${target} yoke yoke_support)
    if(TARGET yoke_analyser)
        add_dependencies(${target} yoke_analyser)
    endif()
    set(map ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    target_link_options(${target} PRIVATE
        LINKER:--version-script=${map} LINKER:-Bsymbolic LINKER:-z,nodelete)
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib LINK_DEPENDS ${map})
    file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/lib/yoke/${name}/yoke.icd CONTENT "$<TARGET_FILE:${target}>\n")

    install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
    install(CODE "
        set(folder \"${CMAKE_INSTALL_LIBDIR}\")
        cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}\")
        file(WRITE \"${CMAKE_CURRENT_BINARY_DIR}/${name}/yoke.icd\" \"\${folder}/lib${name}.so\\n\")")
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}/yoke.icd DESTINATION ${CMAKE_INSTALL_LIBDIR}/yoke/${name})
endfunction()

yoke_add_driver(yoke_platform local_devices.cpp)
if(TARGET yoke_mpi)
    yoke_add_driver(yoke_platform_mpi cluster_devices.cpp $<TARGET_FILE:yoke_mpi> MPI::MPI_CXX)
    add_dependencies(yoke_platform_mpi_driver yoke_mpi)
endif()
