#include "cluster/rank_main.hpp"

#include <sched.h>

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <map>
#include <thread>

#include <fmt/core.h>

#include <yoke/mpi.hpp>

#include "contenders/yoke_rows.hpp"
#include "contenders/yoke_stencil.hpp"

namespace yoke::bench {
namespace {

using nlohmann::json;

constexpr int no_more = -1;

/// Before OpenCL starts, so that the driver's threads, and yoke's, all share the core.
void keep_to_one_core(int rank) {
    for (const char* name : {"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"})
        setenv(name, "1", 1);
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof(cores), &cores) != 0) return;
    int before = rank % CPU_COUNT(&cores);
    for (int core = 0; core < CPU_SETSIZE; ++core) {
        if (CPU_ISSET(core, &cores) && before-- != 0) CPU_CLR(core, &cores);
    }
    sched_setaffinity(0, sizeof(cores), &cores);
}

void with_subject(const json& part, const Devices& devices,
                  const std::function<void(const Subject&)>& use) {
    const Runtime runtime(devices, {.shares = std::vector<double>()});
    const Footprints footprints = part.at("footprints");
    if (part.at("job") != "n-body") {
        const int reactions = part.at("job") == "reaction" ? 8 : 0;
        use(YokeStencil(runtime, StencilJob(part.at("size"), part.at("steps"), reactions),
                        footprints)
                .subject());
    } else {
        use(YokeOnWraps(runtime, nbody_job(part.at("size")), footprints).subject());
    }
}

int next_request() {
    int request = 0;
    return std::cin >> request ? request : no_more;
}

void reply(const json& facts) {
    std::cout << facts.dump() << '\n' << std::flush;
}

void run_together(const mpi::Cluster& cluster, const Subject& subject) {
    for (int request = next_request(); request != no_more; request = next_request()) {
        std::map<std::string, std::uint64_t> moved;
        const auto way = [](const mpi::Traffic& t) { return fmt::format("{}>{}", t.from, t.to); };
        for (const mpi::Traffic& t : cluster.traffic()) moved[way(t)] -= t.array_bytes;
        const double seconds = subject.run_round(static_cast<Check>(request));
        for (const mpi::Traffic& t : cluster.traffic()) moved[way(t)] += t.array_bytes;
        std::erase_if(moved, [](const auto& entry) { return entry.second == 0; });
        reply({{"seconds", seconds}, {"shares", subject.kernel.shares()}, {"moved", moved}});
    }
}

/// Rank 0's, on every rank. A blocking broadcast would spin during other contenders' turns.
int shared_request(int rank) {
    int request = rank == 0 ? next_request() : 0;
    MPI_Request broadcast = MPI_REQUEST_NULL;
    MPI_Ibcast(&request, 1, MPI_INT, 0, MPI_COMM_WORLD, &broadcast);
    for (int done = 0; MPI_Test(&broadcast, &done, MPI_STATUS_IGNORE), done == 0;)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    MPI_Barrier(MPI_COMM_WORLD);
    return request;
}

void run_alone(int rank, const Subject& subject) {
    for (int request = shared_request(rank); request != no_more; request = shared_request(rank)) {
        const double seconds = subject.run_round(static_cast<Check>(request));
        double longest = 0;
        MPI_Reduce(&seconds, &longest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
        if (rank == 0) reply({{"seconds", longest}});
    }
}

}  // namespace

void run_cluster_rank(std::string_view part_text) {
    const json part = json::parse(part_text);
    int threading = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    keep_to_one_core(rank);
    if (part.at("together")) {
        const auto lead = [&](const mpi::Cluster& cluster) {
            with_subject(part, cluster.devices(), std::bind_front(run_together, cluster));
        };
        mpi::run(MPI_COMM_WORLD, lead, "cpu");
    } else {
        with_subject(part, Devices::all().select("cpu"), std::bind_front(run_alone, rank));
    }
    MPI_Finalize();
}

}  // namespace yoke::bench
