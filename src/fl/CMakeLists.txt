yoke_add_archive(yoke_fl)
yoke_add_folders(yoke_fl assets graph language queue run)
yoke_embed(yoke_fl graph/blur.cl graph/formulas.cl graph/pixels.cl graph/preamble.cl)
target_include_directories(yoke_fl PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(yoke_fl PUBLIC yoke PRIVATE yoke::io fmt::fmt Threads::Threads)
# Tables that are made on the host must have the bytes that a device would give.
target_compile_options(yoke_fl PRIVATE -ffp-contract=off)

yoke_publish(yoke_fl fl OBJECTS $<TARGET_OBJECTS:yoke_io>
    PUBLIC yoke::yoke PRIVATE fmt::fmt Threads::Threads ${YOKE_IO_LIBRARIES})
