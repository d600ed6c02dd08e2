#pragma once

#include <memory>
#include <mutex>
#include <variant>
#include <vector>

#include "platform/memory.hpp"
#include "platform/program.hpp"

namespace yoke::detail::platform {

class KernelObject final : public ObjectOf<KernelObject, cl_kernel, Kind::kernel> {
public:
    struct NullBuffer {};
    /// A kernel does not keep its memory objects alive.
    using Value = std::variant<std::monostate, KernelArgument, NullBuffer, std::weak_ptr<Memory>>;

    KernelObject(std::shared_ptr<ProgramObject> of, std::shared_ptr<BackgroundProgram> from,
                 const std::string& name);
    ~KernelObject() override { --program->kernels; }

    /// The core's. The first call waits for the program's background work.
    [[nodiscard]] const std::shared_ptr<KernelState>& state();

    /// What it declares, and what its arguments ask for.
    [[nodiscard]] std::uint64_t local_bytes() const;

    const std::shared_ptr<ProgramObject> program;
    const std::shared_ptr<BackgroundProgram> executable;
    // As the lead has it.
    const BuiltKernel& built;
    const Signature& signature;
    std::vector<Value> arguments;

private:
    std::mutex mutex_;
    std::shared_ptr<KernelState> state_;
};

}  // namespace yoke::detail::platform
