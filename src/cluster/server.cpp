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

/// Requests are taken in order on the polling thread. Queries may take long, so they go to other
/// threads: one for each device, and one for the rank.
class Server {
public:
    explicit Server(const Membership& membership)
        : own_(membership.own), transport_(membership.communicator) {
        for (const Device& device : own_) sources_.push_back(&Internals::source(device));
    }

    Fault run() {
        transport_.poll([this](std::string_view messages) {
            while (!messages.empty()) {
                auto request = decode<Request>(messages);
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
        query_workers_.erase(id);
        const std::lock_guard lock(mutex_);
        devices_.erase(id);
    }

    void take(DeviceId /*id*/, Stop stop) {
        fault_ = std::move(stop.fault);
        transport_.stop();
    }

    void take(DeviceId id, Query query) {
        query_workers_[id].post([this, id, query = std::move(query)] {
            Reply reply{query.call};
            try {
                reply.result =
                    std::visit([&](const auto& what) { return reply_to(id, what); }, query.body);
            } catch (...) {
                reply.fault = Fault::caught();
            }
            transport_.post(0, encode<Response>(std::move(reply)));
        });
    }

    template <class What>
    Result reply_to(DeviceId id, const What& what) {
        return device(id).reply_to(what);
    }

    const DeviceSource& source(std::size_t index) {
        const std::lock_guard lock(mutex_);
        return *sources_.at(index);
    }

    Result reply_to(DeviceId id, const Open& open) {
        const std::shared_ptr<Backend> backend = source(open.source).open();
        const std::lock_guard lock(mutex_);
        devices_[id] = std::make_unique<ServedDevice>(id, backend, transport_);
        return backend->driver();
    }

    Result reply_to(DeviceId /*id*/, const Partition& partition) {
        std::vector<DeviceOffer> offers;
        for (const auto& part : source(partition.source).partition(partition.compute_units)) {
            const std::lock_guard lock(mutex_);
            offers.push_back({sources_.size(), part->info(), part->properties()});
            sources_.push_back(part.get());
        }
        return offers;
    }

    Result reply_to(DeviceId /*id*/, CountTraffic /*count*/) { return transport_.sent(); }

    Result reply_to(DeviceId /*id*/, const Probe& probe) {
        if (probe.bytes == 0) return {};
        probed_.resize(probe.bytes);
        const TransferEnd end{TransferEnd::in, 0, probe.ticket};
        transport_.handshake(end).wait();
        transport_.transfer(end, probed_.data(), MessageChunks({0, probe.bytes})).wait();
        return {};
    }

    Devices own_;  ///< They own the sources, parts included.
    Transport transport_;
    Fault fault_;
    std::vector<std::byte> probed_;

    std::mutex mutex_;  ///< Guards the next two.
    std::vector<const DeviceSource*> sources_;
    std::map<DeviceId, std::unique_ptr<ServedDevice>> devices_;

    std::map<DeviceId, Worker> query_workers_;  ///< Last, so that they end first.
};

}  // namespace

Fault serve(const Membership& membership) {
    return Server(membership).run();
}

}  // namespace yoke::detail::cluster
