# Compiles every ```cpp block of README.md and docs/*.md.
#
# The Nth such block of docs/PAGE.md becomes "PAGE/N.inc". PAGE.cpp, in this folder, includes it
# where the names that it uses are declared. So a new page needs only that file (footprints.cpp is
# a short one to copy), and a line below if it depends on something optional.
set(fl_needs yoke::fl)
set(cluster_needs yoke::mpi)
set(typed_needs docs_boost_describe)

if(YOKE_DESCRIBE_DIR)
    add_library(docs_boost_describe INTERFACE)
    target_include_directories(docs_boost_describe SYSTEM INTERFACE ${YOKE_DESCRIBE_DIR})
endif()

set(blocks_dir ${CMAKE_CURRENT_BINARY_DIR}/blocks)

# Writes out a page's blocks, and fails unless NAME.cpp includes each. Gives their number.
function(yoke_extract_blocks page name count_variable)
    set(context ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp)
    set(context_text "")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
    if(EXISTS ${context})
        file(READ ${context} context_text)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${context})
    endif()

    file(GLOB stale ${blocks_dir}/${name}/*.inc)
    file(READ ${page} rest)
    set(count 0)
    set(line 1)
    set(fence "```cpp\n")
    string(LENGTH "${fence}" fence_length)
    string(FIND "${rest}" "${fence}" start)
    while(start GREATER_EQUAL 0)
        math(EXPR start "${start} + ${fence_length}")
        string(SUBSTRING "${rest}" 0 ${start} before)
        string(SUBSTRING "${rest}" ${start} -1 rest)
        string(FIND "${rest}" "```" length)
        string(SUBSTRING "${rest}" 0 ${length} code)
        string(REGEX MATCHALL "\n" line_ends "${before}")
        list(LENGTH line_ends lines)
        math(EXPR line "${line} + ${lines}")
        math(EXPR count "${count} + 1")

        set(block ${name}/${count}.inc)
        if(NOT context_text MATCHES "(^|\n)#include \"${block}\"")
            message(SEND_ERROR "Nothing compiles the block at ${page}:${line}. "
                               "Add #include \"${block}\" to ${context}")
        endif()
        # With #line, a compiler's messages point into the page.
        file(CONFIGURE OUTPUT ${blocks_dir}/${block} CONTENT "#line @line@ \"@page@\"\n@code@" @ONLY)
        list(REMOVE_ITEM stale ${blocks_dir}/${block})
        string(FIND "${rest}" "${fence}" start)
    endwhile()
    if(stale)
        file(REMOVE ${stale})
    endif()
    set(${count_variable} ${count} PARENT_SCOPE)
endfunction()

# The README's example is a whole program, so it is run too.
yoke_extract_blocks(${PROJECT_SOURCE_DIR}/README.md readme count)
add_executable(readme_example readme.cpp)
target_link_libraries(readme_example PRIVATE yoke::yoke)
yoke_add_run(readme_example COMMAND readme_example)
set_tests_properties(readme_example PROPERTIES PASS_REGULAR_EXPRESSION "(^|\n)7 7\nsaxpy: ")

# The other pages share one translation unit, so each context has a namespace of its own.
add_library(docs_blocks OBJECT)
set_target_properties(docs_blocks PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(docs_blocks PRIVATE yoke::yoke OpenCL::OpenCL)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
    cmake_path(GET page STEM name)
    yoke_extract_blocks(${page} ${name} count)
    if(count EQUAL 0 OR NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp)
        continue()
    elseif(DEFINED ${name}_needs AND NOT TARGET "${${name}_needs}")
        message(STATUS "Leaving out the code of docs/${name}.md: there is no ${${name}_needs}")
    else()
        target_sources(docs_blocks PRIVATE ${name}.cpp)
        target_link_libraries(docs_blocks PRIVATE ${${name}_needs})
    endif()
endforeach()

foreach(target IN ITEMS readme_example docs_blocks)
    yoke_configure(${target})
    target_include_directories(${target} PRIVATE ${blocks_dir})
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
endforeach()
# Nothing calls a context, and a block may end on a result.
target_compile_options(docs_blocks PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:
    -Wno-unused-function -Wno-unused-variable -Wno-unused-but-set-variable>)
