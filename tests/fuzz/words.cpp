// The short texts that users type: options, device selectors and the command's words.

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <yoke/options.hpp>

#include "device/backend.hpp"
#include "fl_request.hpp"
#include "fuzz/harness.hpp"
#include "run_request.hpp"
#include "runtime/exit_drain.hpp"
#include "support/internals.hpp"
#include "usage_error.hpp"

/// The real one would bring in the whole runtime, and no work is queued here.
void yoke::detail::drain_at_exit_of_this_thread() {}

namespace yoke::fuzz {
namespace {

void option(std::string_view input) {
    const std::string_view name = take_part(input, '=');
    Options().set(name, input);
}

class FakeDevice : public detail::DeviceSource {
public:
    FakeDevice(std::string name, DeviceKind kind) {
        info_.name = std::move(name);
        info_.kind = kind;
        info_.compute_units = 8;
    }

    [[nodiscard]] const DeviceInfo& info() const override { return info_; }
    [[nodiscard]] std::shared_ptr<detail::Backend> open() const override { return nullptr; }
    [[nodiscard]] std::vector<std::shared_ptr<const DeviceSource>> partition(
        const std::vector<std::size_t>& compute_units) const override {
        return {compute_units.size(), std::make_shared<FakeDevice>(*this)};
    }

private:
    DeviceInfo info_;
};

void selector(std::string_view input) {
    const auto fake = [](const char* name, DeviceKind kind) {
        return detail::Internals::device(std::make_shared<FakeDevice>(name, kind));
    };
    const Devices devices{fake("Xeon", DeviceKind::cpu), fake("RTX 4090", DeviceKind::gpu)};
    require(!devices.select(input).empty());
}

/// Each line is a letter, which stands for a flag, and then that flag's value.
class Flags {
public:
    explicit Flags(std::string_view input) {
        // Paths are resolved, and no command line holds a NUL.
        const std::string text = without({"/\0", 2}, input);
        for (std::string_view rest = text; !rest.empty();) {
            const std::string_view line = take_part(rest, '\n');
            if (!line.empty()) values_[line.front()].emplace_back(line.substr(1));
        }
    }

    void give(char letter, std::vector<std::string>& all) { all = values_[letter]; }
    void give(char letter, auto& last) {
        if (!values_[letter].empty()) last = values_[letter].back();
    }

private:
    std::map<char, std::vector<std::string>> values_;
};

void use(const cli::ArgumentRequest& argument) {
    std::vector<int> array(1);
    if (argument.access) static_cast<void>(argument.access(array));
    const auto* numbers = std::get_if<cli::Numbers>(&argument.value);
    if (numbers == nullptr) return;
    for (const ElementType type : {ElementType::of<float>(), ElementType::of<int>()}) {
        static_cast<void>(numbers->back().value_for({"n", "number", type}));
    }
}

void run_words(std::string_view input) try {
    Flags flags(input);
    cli::RunWords words;
    flags.give('a', words.arguments);
    flags.give('g', words.global);
    flags.give('l', words.local);
    flags.give('o', words.offset);
    flags.give('D', words.build.defines);
    flags.give('A', words.accesses);
    flags.give('s', words.saves);
    flags.give('n', words.repeat);
    flags.give('r', words.report);
    for (const auto& [name, argument] : cli::parse_run_request(words).arguments) use(argument);
} catch (const cli::UsageError&) {
    // The command's own refusal.
}

void fl_words(std::string_view input) try {
    Flags flags(input);
    cli::FlWords words;
    flags.give('D', words.symbols);
    flags.give('d', words.dialect);
    flags.give('i', words.input);
    flags.give('z', words.size);
    flags.give('o', words.output);
    flags.give('s', words.saves);
    flags.give('e', words.seed);
    static_cast<void>(cli::parse_script_options(words));
    static_cast<void>(cli::parse_seed(words));
    static_cast<void>(cli::parse_files(words));
} catch (const cli::UsageError&) {
    // The command's own refusal.
}

}  // namespace

const Parsers parsers{{'o', option}, {'d', selector}, {'r', run_words}, {'f', fl_words}};

}  // namespace yoke::fuzz
