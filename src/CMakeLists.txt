# Helpers that know no runtime. They are all that yoke::fl, yoke::mpi and the command use besides
# the public API.
set(text_helpers
    device/opencl/icd_files.cpp library/folder.cpp program/lexer.cpp program/text_file.cpp)
yoke_add_archive(yoke_support)
yoke_add_folders(yoke_support support)
target_sources(yoke_support PRIVATE ${text_helpers})
set_source_files_properties(${text_helpers} PROPERTIES UNITY_GROUP src_support)
target_include_directories(yoke_support PRIVATE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(yoke_support SYSTEM PRIVATE
    $<TARGET_PROPERTY:nlohmann_json::nlohmann_json,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(yoke_support PRIVATE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

yoke_add_archive(yoke)
yoke_add_folders(yoke
    api check device device/opencl exec flow/pipeline flow/pool flow/sequence infer issue library
    memory plan prepare program recovery runtime typed
    EXCEPT ${text_helpers})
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
target_link_libraries(yoke PRIVATE yoke_support ${libraries})
set(analyser libexec/yoke/yoke-analyser)
file(RELATIVE_PATH from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_PREFIX}/${analyser})
target_compile_definitions(yoke PRIVATE
    YOKE_VERSION="${PROJECT_VERSION}"
    YOKE_ANALYSER_FROM_LIBRARY="${from_library}"
    YOKE_ANALYSER_IN_PREFIX="${analyser}"
    YOKE_ANALYSER_INSTALLED="${CMAKE_INSTALL_PREFIX}/${analyser}"
    YOKE_ANALYSER_BUILT="${PROJECT_BINARY_DIR}/${analyser}")

yoke_publish(yoke yoke OBJECTS $<TARGET_OBJECTS:yoke_support> PRIVATE ${libraries})
target_include_directories(yoke_public INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
