#pragma once

#include <cstddef>

#include <yoke/mpi.hpp>

namespace yoke::test {

/// The first CPU of each rank, which leaves out any cards so that a device's index is its rank.
inline Devices cpu_of_each_rank(const mpi::Cluster& cluster) {
    std::size_t next = 0;
    return cluster.devices().filter([&](const DeviceInfo& info) {
        if (info.kind != DeviceKind::cpu || info.rank != next) return false;
        ++next;
        return true;
    });
}

}  // namespace yoke::test
