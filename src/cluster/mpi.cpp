#include <yoke/mpi.hpp>

#include <cstdlib>
#include <exception>
#include <thread>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "cluster/server.hpp"
#include "cluster/session.hpp"

namespace yoke::mpi {
namespace {

using namespace detail::cluster;

/// The thread level of MPI. Throws if it is not running.
int thread_level() {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (ended != 0) throw ArgumentError("MPI has been finalised, so no cluster can be formed");
    if (started == 0)
        throw ArgumentError("MPI is not initialised; do that first, or use yoke::mpi::world()");
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    return level;
}

void finalise() {
    int ended = 0;
    MPI_Finalized(&ended);
    if (ended == 0) MPI_Finalize();
}

/// The cluster of world(), which lasts as long as MPI does.
class World {
public:
    explicit World(std::string_view selector) {
        start_mpi();
        membership_ = form_cluster(MPI_COMM_WORLD, selector);
        if (membership_.rank != 0) {
            (void)serve(membership_);
            MPI_Finalize();
            std::exit(EXIT_SUCCESS);
        }
        coordinator_ = std::make_shared<Coordinator>(membership_);
        poller_ = std::thread([coordinator = coordinator_] { coordinator->poll(); });
        end_with_mpi();
        session_ = std::make_shared<Session>(coordinator_, membership_);
    }

    [[nodiscard]] Cluster cluster() const { return Cluster(session_); }

private:
    static void start_mpi() {
        int started = 0;
        MPI_Initialized(&started);
        if (started == 0) {
            int level = MPI_THREAD_SINGLE;
            MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
            (void)std::atexit(finalise);
        }
        if (thread_level() == MPI_THREAD_MULTIPLE) return;
        throw ArgumentError(
            "yoke::mpi::world() needs MPI to run at MPI_THREAD_MULTIPLE; use yoke::mpi::run(), "
            "which needs only MPI_THREAD_FUNNELED");
    }

    /// MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while all of MPI still works.
    void end_with_mpi() {
        const auto end = [](MPI_Comm, int, void* attribute, void*) {
            World& world = *static_cast<World*>(attribute);
            world.coordinator_->close({});
            world.poller_.join();
            return MPI_SUCCESS;
        };
        int key = MPI_KEYVAL_INVALID;
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end, &key, nullptr);
        MPI_Comm_set_attr(MPI_COMM_SELF, key, this);
    }

    Membership membership_;
    std::shared_ptr<Coordinator> coordinator_;
    std::thread poller_;
    std::shared_ptr<Session> session_;
};

/// Runs the program on rank 0, beside the polling thread. Gives what it threw.
std::exception_ptr run_on_rank_0(const Membership& membership,
                                 const std::function<void(const Cluster&)>& program,
                                 bool any_thread_may_poll) {
    const auto coordinator = std::make_shared<Coordinator>(membership);
    std::exception_ptr error;
    const std::function<void()> poll = [&] { coordinator->poll(); };
    const std::function<void()> work = [&] {
        Fault fault;
        try {
            program(Cluster(std::make_shared<Session>(coordinator, membership)));
        } catch (...) {
            error = std::current_exception();
            fault = Fault::caught();
        }
        coordinator->close(fault);
    };
    std::thread other(any_thread_may_poll ? poll : work);
    (any_thread_may_poll ? work : poll)();
    other.join();
    return error;
}

}  // namespace

Devices Cluster::devices() const {
    if (!session_->devices.empty()) return session_->devices;
    std::string reasons;
    for (const auto& [name, reason] : session_->skipped)
        reasons += fmt::format("\nSkipped {}: {}", name, reason);
    throw Error("no rank has a device" + reasons);
}

std::vector<Skipped> Cluster::skipped() const {
    return session_->skipped;
}

std::vector<Traffic> Cluster::traffic() const {
    std::vector<Traffic> all;
    for (std::size_t from = 0; from < session_->coordinator->ranks(); ++from) {
        for (std::size_t to = 0; const Sent& sent : session_->coordinator->sent_by(from)) {
            if (sent.array_bytes > 0 || sent.batches > 0)
                all.push_back({from, to, sent.array_bytes, sent.command_bytes, sent.batches});
            ++to;
        }
    }
    return all;
}

Cluster world(std::string_view selector) {
    // It is never destroyed, since MPI may be finalised after statics are.
    static const auto* const only = new World(selector);
    return only->cluster();
}

void run(MPI_Comm communicator, const std::function<void(const Cluster&)>& program,
         std::string_view selector) {
    const int level = thread_level();
    if (communicator == MPI_COMM_NULL)
        throw ArgumentError("the communicator is null; only its own ranks call yoke::mpi::run()");
    Membership membership = form_cluster(communicator, selector);
    const Fault fault = membership.rank == 0 ? Fault() : serve(membership);
    const std::exception_ptr error =
        membership.rank == 0 ? run_on_rank_0(membership, program, level >= MPI_THREAD_SERIALIZED)
                             : nullptr;
    MPI_Comm_free(&membership.communicator);
    if (error) std::rethrow_exception(error);
    if (fault) throw Error("the program failed on rank 0: " + fault.message);
}

}  // namespace yoke::mpi
