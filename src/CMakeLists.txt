yoke_add_archive(yoke)
yoke_add_folders(yoke
    api check device device/opencl exec flow/pipeline flow/pool flow/sequence infer issue library
    memory plan prepare program recovery runtime support typed)
yoke_embed(yoke api/ranking.cl)
yoke_embed(yoke
    program/helpers/atomic.h
    program/helpers/complex.h
    program/helpers/group.h
    program/helpers/random.h
    program/helpers/sample.h)

target_include_directories(yoke PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# Header-only, so users of the installed library need none of them.
target_include_directories(yoke SYSTEM PRIVATE
    ${YOKE_OPENCL_HPP_DIR} ${YOKE_XXHASH_DIR}
    $<TARGET_PROPERTY:nlohmann_json::nlohmann_json,INTERFACE_INCLUDE_DIRECTORIES>)
set(libraries OpenCL::OpenCL fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(yoke PRIVATE ${libraries})
set(analyser libexec/yoke/yoke-analyser)
file(RELATIVE_PATH from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_PREFIX}/${analyser})
target_compile_definitions(yoke PRIVATE
    YOKE_VERSION="${PROJECT_VERSION}"
    YOKE_ANALYSER_FROM_LIBRARY="${from_library}"
    YOKE_ANALYSER_IN_PREFIX="${analyser}"
    YOKE_ANALYSER_INSTALLED="${CMAKE_INSTALL_PREFIX}/${analyser}"
    YOKE_ANALYSER_BUILT="${PROJECT_BINARY_DIR}/${analyser}")

yoke_publish(yoke yoke PRIVATE ${libraries})
target_include_directories(yoke_public INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
