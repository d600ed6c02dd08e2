#include <cstring>
#include <map>
#include <vector>

#include <yoke/runtime.hpp>

#include "apps/host.hpp"

namespace yoke::bench {
namespace {

class YokeHost final : public Host {
public:
    YokeHost(const Machine& machine, const std::string& source)
        : runtime_(machine.devices), program_(runtime_.compile(source)) {}

    ArrayId make(std::span<const float> values) override { return add(runtime_.array(values)); }
    ArrayId make(std::span<const int> values) override { return add(runtime_.array(values)); }
    ArrayId make_unset(std::size_t floats) override { return add(runtime_.array<float>(floats)); }

    void run(const std::string& kernel, const Range& range,
             std::initializer_list<HostArgument> arguments) override {
        auto found = kernels_.find(kernel);
        if (found == kernels_.end())
            found = kernels_.emplace(kernel, program_.kernel(kernel)).first;
        arguments_.clear();
        for (const HostArgument& argument : arguments) {
            std::visit([this](auto value) { add_argument(value); }, argument);
        }
        found->second.launch(range, arguments_);
    }

    void clear() override {
        arguments_.clear();
        arrays_.clear();
    }

private:
    static constexpr std::size_t element_bytes = 4;

    void write(ArrayId array, std::span<const std::byte> bytes) override {
        const auto view = arrays_[array.index].overwrite_bytes(0, bytes.size() / element_bytes);
        std::memcpy(view.data(), bytes.data(), bytes.size());
    }

    void read(ArrayId array, std::span<std::byte> bytes) override {
        const auto view = arrays_[array.index].read_bytes(0, bytes.size() / element_bytes);
        std::memcpy(bytes.data(), view.data(), bytes.size());
    }

    ArrayId add(const AnyArray& array) {
        arrays_.push_back(array);
        return {arrays_.size() - 1};
    }

    void add_argument(ArrayId array) { arguments_.emplace_back(arrays_[array.index]); }
    void add_argument(auto scalar) { arguments_.emplace_back(scalar); }

    Runtime runtime_;
    Program program_;
    std::map<std::string, Kernel> kernels_;
    std::vector<AnyArray> arrays_;
    std::vector<Argument> arguments_;
};

}  // namespace

std::unique_ptr<Host> make_yoke_host(const Machine& machine, const std::string& source) {
    return std::make_unique<YokeHost>(machine, source);
}

}  // namespace yoke::bench
