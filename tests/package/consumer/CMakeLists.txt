cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(YOKE_URL)
    include(FetchContent)
    FetchContent_Declare(yoke GIT_REPOSITORY ${YOKE_URL} GIT_TAG ${YOKE_COMMIT})
    FetchContent_MakeAvailable(yoke)
else()
    find_package(yoke CONFIG REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE yoke::yoke)

if(WITH_FL)
    add_executable(fl_consumer fl_main.cpp)
    target_link_libraries(fl_consumer PRIVATE yoke::fl)
endif()

if(WITH_MPI)
    add_executable(mpi_consumer mpi_main.cpp)
    target_link_libraries(mpi_consumer PRIVATE yoke::mpi)
endif()
