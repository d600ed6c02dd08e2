#include "cluster/server.hpp"

#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "cluster/codec.hpp"
#include "cluster/served_device.hpp"
#include "support/internals.hpp"

namespace yoke::detail::cluster {
namespace {

/// Requests are taken in order on the pump's thread. Questions may take long, so they go to other
/// threads: one for each device, and one for the rank.
class Server {
public:
    explicit Server(const Roster& roster) : own_(roster.own), wire_(roster.communicator) {
        for (const Device& device : own_) sources_.push_back(&Internals::source(device));
    }

    Fault run() {
        wire_.pump([this](std::string_view letters) {
            while (!letters.empty()) {
                auto request = decode<Request>(letters);
                std::visit([&](auto& what) { take(request.device, std::move(what)); },
                           request.what);
            }
        });
        return fault_;
    }

private:
    ServedDevice& device(DeviceId id) {
        const std::lock_guard lock(mutex_);
        return *devices_.at(id);
    }

    template <class What>
    void take(DeviceId id, What what) {
        device(id).take(std::move(what));
    }

    /// With no device, it is for all.
    void take(DeviceId id, Abandon abandon) {
        const std::lock_guard lock(mutex_);
        for (const auto& [each, served] : devices_) {
            if (id == each || id == DeviceId::none) served->take(abandon);
        }
    }

    void take(DeviceId id, Close /*close*/) {
        clerks_.erase(id);
        const std::lock_guard lock(mutex_);
        devices_.erase(id);
    }

    void take(DeviceId /*id*/, Stop stop) {
        fault_ = std::move(stop.fault);
        wire_.stop();
    }

    void take(DeviceId id, Ask ask) {
        clerks_[id].post([this, id, ask = std::move(ask)] {
            Answer reply{ask.call};
            try {
                reply.result =
                    std::visit([&](const auto& what) { return answer(id, what); }, ask.question);
            } catch (...) {
                reply.fault = Fault::caught();
            }
            wire_.post(0, encode<Reply>(std::move(reply)));
        });
    }

    template <class What>
    Result answer(DeviceId id, const What& what) {
        return device(id).answer(what);
    }

    const DeviceSource& source(std::size_t index) {
        const std::lock_guard lock(mutex_);
        return *sources_.at(index);
    }

    Result answer(DeviceId id, const Open& open) {
        const std::shared_ptr<Backend> backend = source(open.source).open();
        const std::lock_guard lock(mutex_);
        devices_[id] = std::make_unique<ServedDevice>(id, backend, wire_);
        return backend->behaviour();
    }

    Result answer(DeviceId /*id*/, const Partition& partition) {
        std::vector<Offer> offers;
        for (const auto& part : source(partition.source).partition(partition.compute_units)) {
            const std::lock_guard lock(mutex_);
            offers.push_back({sources_.size(), part->info()});
            sources_.push_back(part.get());
        }
        return offers;
    }

    Result answer(DeviceId /*id*/, CountTraffic /*count*/) { return wire_.sent(); }

    Result answer(DeviceId /*id*/, const Probe& probe) {
        if (probe.bytes == 0) return {};
        probed_.resize(probe.bytes);
        const Passage passage{Passage::in, 0, probe.ticket};
        wire_.greet(passage).wait();
        wire_.carry(passage, probed_.data(), {0, probe.bytes}).wait();
        return {};
    }

    Devices own_;  ///< They own the sources, parts included.
    Wire wire_;
    Fault fault_;
    std::vector<std::byte> probed_;

    std::mutex mutex_;  ///< Guards the next two.
    std::vector<const DeviceSource*> sources_;
    std::map<DeviceId, std::unique_ptr<ServedDevice>> devices_;

    std::map<DeviceId, Worker> clerks_;  ///< Last, so that they end first.
};

}  // namespace

Fault serve(const Roster& roster) {
    return Server(roster).run();
}

}  // namespace yoke::detail::cluster
