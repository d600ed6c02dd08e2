#include "runtime/opening.hpp"

#include <algorithm>
#include <chrono>
#include <future>
#include <utility>

#include <yoke/error.hpp>

#include "support/internals.hpp"

namespace yoke::detail {
namespace {

class ClosedBackend final : public Backend {
public:
    ClosedBackend(DeviceInfo info, const DeviceError& error)
        : info_(std::move(info)), cause_(error.what()), code_(error.code()) {}

    [[nodiscard]] const std::string& cause() const { return cause_; }
    [[noreturn]] void refuse() const { throw DeviceError(cause_, code_); }

    const DeviceInfo& info() const override { return info_; }
    const DriverTraits& driver() const override { return driver_; }
    std::unique_ptr<Module> build(std::string_view /*source*/,
                                  std::string_view /*flags*/) override {
        refuse();
    }
    std::unique_ptr<Module> load(std::string_view /*binary*/, std::string_view /*flags*/) override {
        refuse();
    }
    std::unique_ptr<Module> link(std::span<const TranslationUnit> /*units*/,
                                 std::string_view /*flags*/, LinkStage /*stage*/) override {
        refuse();
    }
    BufferId allocate(std::uint64_t /*bytes*/) override { refuse(); }
    BufferId allocate_image(const ImageShape& /*image*/) override { refuse(); }
    BufferId adopt(std::span<std::byte> /*memory*/) override { refuse(); }
    BufferId pin(std::span<std::byte> /*memory*/) override { refuse(); }
    void release(BufferId /*buffer*/) noexcept override {}
    Fence submit(std::size_t /*queue*/, const Command& /*command*/,
                 std::span<const Fence> /*after*/, Tracking /*tracking*/) override {
        refuse();
    }
    void flush(Fence /*fence*/) noexcept override {}
    bool poll(Fence /*fence*/) noexcept override { return true; }
    void wait(Fence /*fence*/) noexcept override {}
    Timing collect(Fence /*fence*/) override { refuse(); }

private:
    DeviceInfo info_;
    DriverTraits driver_;
    std::string cause_;
    int code_;
};

std::shared_ptr<Backend> open(const Device& device) {
    try {
        return Internals::source(device).open();
    } catch (const DeviceError& error) {
        return std::make_shared<ClosedBackend>(device.info(), error);
    }
}

}  // namespace

std::vector<std::shared_ptr<Backend>> open_all(const Devices& devices) {
    std::vector<std::future<std::shared_ptr<Backend>>> opening;
    for (const Device& device : devices) {
        // A card takes tenths of a second, so each has a thread, as other machines' devices do. The
        // host's CPUs keep their order, which the keys of their cached builds depend on.
        const bool is_slow = device.info().rank != 0 || device.info().kind != DeviceKind::cpu;
        const auto policy = is_slow ? std::launch::async : std::launch::deferred;
        opening.push_back(std::async(policy, open, device));
    }
    for (const auto& backend : opening) {
        if (backend.wait_for(std::chrono::seconds(0)) == std::future_status::deferred)
            backend.wait();
    }
    std::vector<std::shared_ptr<Backend>> backends;
    backends.reserve(opening.size());
    for (auto& backend : opening) backends.push_back(backend.get());
    if (std::ranges::none_of(backends, [](const auto& b) { return why_closed(*b).empty(); }))
        static_cast<const ClosedBackend&>(*backends.front()).refuse();
    return backends;
}

std::string why_closed(const Backend& backend) {
    const auto* closed = dynamic_cast<const ClosedBackend*>(&backend);
    return closed != nullptr ? closed->cause() : std::string();
}

}  // namespace yoke::detail
