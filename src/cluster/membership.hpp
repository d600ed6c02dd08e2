#pragma once

#include <mpi.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/messages.hpp"

namespace yoke::detail::cluster {

/// A cluster's ranks and their devices.
struct Membership {
    MPI_Comm communicator = MPI_COMM_NULL;  ///< The cluster's own, which the caller must free.
    std::size_t rank = 0;
    Devices own;                  ///< In the order of this rank's offers.
    std::vector<Member> members;  ///< By rank.
};

/// What must be the same on all ranks.
[[nodiscard]] std::string build_stamp();

/// Forms a cluster. Every rank calls it, and all throw Error if their stamps differ.
[[nodiscard]] Membership form_cluster(MPI_Comm communicator, std::string_view selector,
                                      std::string_view stamp = build_stamp());

/// Such as "node7, rank 3".
[[nodiscard]] std::string location_of(std::string_view host, std::size_t rank);

}  // namespace yoke::detail::cluster
