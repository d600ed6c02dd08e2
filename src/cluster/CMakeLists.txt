yoke_add_archive(yoke_mpi)
yoke_add_folders(yoke_mpi .)
target_include_directories(yoke_mpi PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(yoke_mpi PUBLIC yoke MPI::MPI_CXX PRIVATE fmt::fmt Threads::Threads)

yoke_publish(yoke_mpi mpi PUBLIC yoke::yoke MPI::MPI_CXX PRIVATE fmt::fmt Threads::Threads)
