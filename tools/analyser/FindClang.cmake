# Defines the target yoke_clang and the variable opencl_base_header, if some LLVM has all that the
# analyser needs. YOKE_LLVM_CONFIG names the llvm-config of one to use.
#
# LLVM's own CMake packages need a C compiler, and fail if any tool that they list is not installed.

set(YOKE_LLVM_CONFIG "" CACHE FILEPATH "The llvm-config to build the kernel analyser with")
set(llvm_versions 19 18 17 16) # scripts/common.sh has the same list.

function(yoke_try_llvm llvm_config)
    execute_process(COMMAND ${llvm_config} --version --includedir --libdir --has-rtti
        OUTPUT_VARIABLE answers OUTPUT_STRIP_TRAILING_WHITESPACE
        RESULT_VARIABLE status ERROR_QUIET)
    if(NOT status EQUAL 0)
        return()
    endif()
    string(REPLACE "\n" ";" answers "${answers}")
    list(POP_FRONT answers version include_dir library_dir has_rtti)
    string(REGEX MATCH "^[0-9]+" major "${version}")

    # Debian has the link without a version in a package that is otherwise not needed.
    file(GLOB clang_library ${library_dir}/libclang-cpp.so.${major}*
                            ${library_dir}/libclang-cpp.dylib)
    find_library(llvm_library NAMES LLVM-${major} LLVM
        PATHS ${library_dir} NO_DEFAULT_PATH NO_CACHE)
    find_file(header opencl-c-base.h
        PATHS ${library_dir} ${library_dir}/../lib PATH_SUFFIXES clang/${major}/include
        NO_DEFAULT_PATH NO_CACHE)
    if(NOT major IN_LIST llvm_versions OR NOT clang_library OR NOT llvm_library OR NOT header
       OR NOT EXISTS ${include_dir}/llvm/IR/Module.h
       OR NOT EXISTS ${include_dir}/clang/Frontend/CompilerInstance.h)
        return()
    endif()

    list(GET clang_library 0 clang_library)
    add_library(yoke_clang INTERFACE IMPORTED)
    target_include_directories(yoke_clang INTERFACE ${include_dir})
    target_link_libraries(yoke_clang INTERFACE ${clang_library} ${llvm_library})
    if(NOT has_rtti)
        target_compile_options(yoke_clang INTERFACE -fno-rtti)
    endif()
    set(opencl_base_header ${header} PARENT_SCOPE)
    message(STATUS "Building the kernel analyser with LLVM ${version}")
endfunction()

set(candidates ${YOKE_LLVM_CONFIG})
if(NOT candidates)
    foreach(major IN LISTS llvm_versions)
        list(APPEND candidates /usr/lib/llvm-${major}/bin/llvm-config llvm-config-${major})
    endforeach()
    list(APPEND candidates llvm-config)
endif()
foreach(candidate IN LISTS candidates)
    if(NOT TARGET yoke_clang)
        yoke_try_llvm(${candidate})
    endif()
endforeach()
