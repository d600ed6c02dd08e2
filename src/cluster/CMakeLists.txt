yoke_add_archive(yoke_mpi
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
target_include_directories(yoke_mpi PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(yoke_mpi PUBLIC yoke MPI::MPI_CXX PRIVATE fmt::fmt Threads::Threads)

yoke_publish(yoke_mpi mpi PUBLIC yoke::yoke MPI::MPI_CXX PRIVATE fmt::fmt Threads::Threads)
