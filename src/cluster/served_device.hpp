#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include "cluster/served_queue.hpp"

namespace yoke::detail::cluster {

/// A device that is open for rank 0, and all that rank 0 has made on it.
class ServedDevice {
public:
    ServedDevice(DeviceId id, std::shared_ptr<Backend> backend, Wire& wire);
    ServedDevice(const ServedDevice&) = delete;
    ServedDevice& operator=(const ServedDevice&) = delete;
    ~ServedDevice();

    // For one thread, in the order of the requests.
    void take(const Allocate& allocate);
    void take(const Release& release);
    void take(const DropModule& drop);
    void take(Order order);
    void take(Abandon /*abandon*/) { yard_.abandoned = true; }

    // For any thread. They may take seconds.
    [[nodiscard]] Result answer(const MakeModule& make);
    [[nodiscard]] Result answer(const FetchBinary& fetch);
    [[nodiscard]] Result answer(const FetchLog& fetch);
    [[nodiscard]] Result answer(const FetchSubGroupSize& fetch);

private:
    struct Buffer {
        BufferId own{};  ///< The backend's number for it.
        std::unique_ptr<HostStorage> memory{};
        Fault fault{};  ///< Why there is none.
    };

    /// Gives the buffer's memory, if that is this process's own.
    std::byte* translate(BufferId& buffer, Fault& fault) const;

    [[nodiscard]] std::shared_ptr<Module> find_module(ModuleId id);

    ServedQueue::Yard yard_;
    /// A CPU works on the memory that the wire reads and writes, so a halo is not copied again, and
    /// never waits for a core that a kernel has.
    bool works_in_place_;
    std::map<BufferId, Buffer> buffers_;  ///< By rank 0's numbers.
    std::mutex modules_mutex_;
    std::map<ModuleId, std::shared_ptr<Module>> modules_;
    std::deque<ServedQueue> queues_;
};

}  // namespace yoke::detail::cluster
