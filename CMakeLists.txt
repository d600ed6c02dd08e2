cmake_minimum_required(VERSION 3.25)
project(yoke VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Runs OpenCL kernels on every GPU and CPU at hand, as one device")

option(YOKE_BUILD_TOOLS "Build the yoke command" ${PROJECT_IS_TOP_LEVEL})
option(YOKE_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(YOKE_BUILD_BENCHMARKS "Build yoke-bench" ${PROJECT_IS_TOP_LEVEL})
option(YOKE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(YOKE_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/Targets.cmake)

find_package(Threads REQUIRED)
find_package(OpenCL REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_path(YOKE_OPENCL_HPP_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS} REQUIRED)
find_path(YOKE_XXHASH_DIR xxhash.h REQUIRED)

add_subdirectory(src)
include(cmake/Install.cmake)

if(YOKE_BUILD_TESTS)
    enable_testing()
endif()
