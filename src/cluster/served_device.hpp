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
    ServedDevice(DeviceId id, std::shared_ptr<Backend> backend, Transport& transport);
    ServedDevice(const ServedDevice&) = delete;
    ServedDevice& operator=(const ServedDevice&) = delete;
    ~ServedDevice();

    // For one thread, in the order of the requests.
    void take(const Allocate& allocate);
    void take(const AllocateImage& allocate);
    void take(const Release& release);
    void take(const DropModule& drop);
    void take(RemoteCommand remote);
    void take(Abandon /*abandon*/) { shared_.abandoned = true; }

    // For any thread. They may take seconds.
    [[nodiscard]] Result reply_to(const MakeModule& make);
    [[nodiscard]] Result reply_to(const LinkModule& link);
    [[nodiscard]] Result reply_to(const FetchBinary& fetch);
    [[nodiscard]] Result reply_to(const FetchLog& fetch);
    [[nodiscard]] Result reply_to(const FetchSubGroupSize& fetch);

private:
    struct Buffer {
        BufferId own{};  ///< The backend's number for it.
        std::unique_ptr<PageBuffer> memory{};
        Fault fault{};  ///< Why there is none.
    };

    /// Gives the buffer's memory, if that is this process's own.
    std::byte* translate(BufferId& buffer, Fault& fault) const;

    [[nodiscard]] std::shared_ptr<Module> find_module(ModuleId id);
    Result keep_module(ModuleId id, const std::shared_ptr<Module>& module);

    SharedQueueState shared_;
    /// A CPU works on the memory that the transport reads and writes, so a halo is not copied
    /// again, and never waits for a core that a kernel has.
    bool works_in_place_;
    std::map<BufferId, Buffer> buffers_;  ///< By rank 0's numbers.
    std::mutex modules_mutex_;
    std::map<ModuleId, std::shared_ptr<Module>> modules_;
    std::deque<ServedQueue> queues_;
};

}  // namespace yoke::detail::cluster
