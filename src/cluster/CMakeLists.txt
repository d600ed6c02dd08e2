add_library(yoke_mpi
    codec.cpp
    hub.cpp
    ledger.cpp
    messages.cpp
    mpi.cpp
    muster.cpp
    remote_device.cpp
    served_device.cpp
    served_queue.cpp
    server.cpp
    session.cpp
    sharing.cpp
    wire.cpp)
add_library(yoke::mpi ALIAS yoke_mpi)
yoke_configure(yoke_mpi)
target_include_directories(yoke_mpi PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(yoke_mpi PUBLIC yoke::yoke MPI::MPI_CXX PRIVATE fmt::fmt Threads::Threads)
set_target_properties(yoke_mpi PROPERTIES
    EXPORT_NAME mpi
    POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR})
