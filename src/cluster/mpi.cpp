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
        roster_ = muster(MPI_COMM_WORLD, selector);
        if (roster_.rank != 0) {
            (void)serve(roster_);
            MPI_Finalize();
            std::exit(EXIT_SUCCESS);
        }
        hub_ = std::make_shared<Hub>(roster_);
        pump_ = std::thread([hub = hub_] { hub->pump(); });
        end_with_mpi();
        session_ = std::make_shared<Session>(hub_, roster_);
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
            world.hub_->close({});
            world.pump_.join();
            return MPI_SUCCESS;
        };
        int key = MPI_KEYVAL_INVALID;
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end, &key, nullptr);
        MPI_Comm_set_attr(MPI_COMM_SELF, key, this);
    }

    Roster roster_;
    std::shared_ptr<Hub> hub_;
    std::thread pump_;
    std::shared_ptr<Session> session_;
};

/// Runs the program on rank 0, beside the pump. Gives what it threw.
std::exception_ptr lead(const Roster& roster, const std::function<void(const Cluster&)>& program,
                        bool any_thread_may_pump) {
    const auto hub = std::make_shared<Hub>(roster);
    std::exception_ptr error;
    const std::function<void()> pump = [&] { hub->pump(); };
    const std::function<void()> work = [&] {
        Fault fault;
        try {
            program(Cluster(std::make_shared<Session>(hub, roster)));
        } catch (...) {
            error = std::current_exception();
            fault = Fault::caught();
        }
        hub->close(fault);
    };
    std::thread other(any_thread_may_pump ? pump : work);
    (any_thread_may_pump ? work : pump)();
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
    for (std::size_t from = 0; from < session_->hub->ranks(); ++from) {
        for (std::size_t to = 0; const Sent& sent : session_->hub->sent_by(from)) {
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
    Roster roster = muster(communicator, selector);
    const Fault fault = roster.rank == 0 ? Fault() : serve(roster);
    const std::exception_ptr error =
        roster.rank == 0 ? lead(roster, program, level >= MPI_THREAD_SERIALIZED) : nullptr;
    MPI_Comm_free(&roster.communicator);
    if (error) std::rethrow_exception(error);
    if (fault) throw Error("the program failed on rank 0: " + fault.message);
}

}  // namespace yoke::mpi
