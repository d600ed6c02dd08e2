#include "interpreter.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iomanip>
#include <memory>
#include <set>
#include <span>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace yoke::fl::reference {
namespace {

using Words = std::vector<std::string>;
using Operands = std::span<const std::string>;
using Buffer = std::shared_ptr<Bytes>;

/// A whole count of billionths. The type is only there to make products easy.
using Number = long double;
constexpr Number one = 1e9L;
constexpr Mask all_channels = 15;

std::int64_t truncated(Number number) {
    return static_cast<std::int64_t>(number / one);
}

std::int64_t rounded(Number number) {
    return std::llrint(number / one);
}

std::string spelt(Number number) {
    std::ostringstream out;
    out << std::fixed << std::setprecision(9) << (number == 0 ? 0 : number / one);
    std::string text = out.str();
    text.erase(text.find_last_not_of('0') + 1);
    if (text.back() == '.') text.pop_back();
    return text;
}

bool is_literal(const std::string& word) {
    return word.find_first_not_of("-.0123456789") == std::string::npos;
}

std::uint32_t scramble(std::uint32_t h) {
    h = (h ^ h >> 16) * 0x85EBCA6BU;
    h = (h ^ h >> 13) * 0xC2B2AE35U;
    return h ^ h >> 16;
}

Bytes with_red_and_blue_swapped(Bytes bytes) {
    for (std::size_t i = 0; i < bytes.size(); i += 4) std::swap(bytes[i], bytes[i + 2]);
    return bytes;
}

/// What all the script instances of a run share.
struct Run {
    Size size;
    std::uint32_t seed = 0;
    std::uint32_t next_stream = 1;
    std::vector<std::string> printed{};

    Bytes random_bytes(std::size_t count, bool by_pixel) {
        const std::uint32_t key = scramble(seed ^ scramble(next_stream++));
        Bytes bytes(count);
        for (std::uint32_t i = 0; i < count; ++i) {
            const std::uint32_t word = scramble(key + (by_pixel ? i / 4 : i) * 0x9E3779B9U);
            bytes[i] = static_cast<std::uint8_t>(word >> 24);
        }
        return bytes;
    }
};

struct State {
    Buffer active;
    Mask mask = all_channels;
};

/// A function, or an external script.
struct Routine {
    std::vector<Words> body{};
    std::string path{};
    bool once = false;
    Buffer remembered{};
    std::map<std::string, Number> locals{};
};

class Instance {
public:
    Instance(Run& run, std::istream& text, const Buffer& input) : run_(&run) {
        textures_["in"] = input;
        Routine* function = nullptr;
        for (std::string line; std::getline(text, line);) {
            Words words;
            std::istringstream stream(line);
            for (std::string word; stream >> std::quoted(word);) words.push_back(word);
            if (words.empty()) continue;
            if (words[0] == "--define") {
                define(words);
            } else if (words[0].ends_with(':')) {
                function = &routines_[words[0].substr(0, words[0].size() - 1)];
                function->once = words.back() == "once";
            } else if (function != nullptr) {
                function->body.push_back(words);
                is_older_ = is_older_ || shows_older_dialect(words[0]);
            }
        }
    }

    void enter(const std::string& name, State& state) {
        Routine& routine = routines_.at(name);
        if (!routine.path.empty()) {
            std::ifstream file(routine.path);
            Instance(*run_, file, state.active).enter("Main", state);
            return;
        }
        Routine* const caller = std::exchange(running_, &routine);
        for (const Words& line : routine.body) execute(line[0], Operands(line).subspan(1), state);
        running_ = caller;
    }

    [[nodiscard]] const std::map<std::string, Buffer>& textures() const { return textures_; }
    [[nodiscard]] const std::map<std::string, Buffer>& arrays() const { return arrays_; }

private:
    static bool shows_older_dialect(const std::string& name) {
        const auto exists = [&](bool older) {
            return std::ranges::any_of(builtins(), [&](const Builtin& builtin) {
                return builtin.name == name && builtin.is_older == older;
            });
        };
        return exists(true) && !exists(false);
    }

    void define(const Words& words) {
        const std::string name = words[2].substr(0, words[2].size() - 1);
        const std::string& source = words[3];
        if (words[1] == "script") {
            routines_[name].path = source;
            return;
        }
        const bool is_array = words[1] == "array";
        const std::size_t count = is_array ? std::stoul(words[4]) : run_->size.bytes();
        (is_array ? arrays_ : textures_)[name] = std::make_shared<Bytes>(
            source == "empty" ? Bytes(count) : run_->random_bytes(count, source == "urnd"));
    }

    Number* variable(const std::string& name) {
        if (running_->locals.contains(name)) return &running_->locals[name];
        return globals_.contains(name) ? &globals_[name] : nullptr;
    }

    bool is_undefined(const std::string& word) {
        return !is_literal(word) && word.find_first_of("~[") == std::string::npos &&
               variable(word) == nullptr;
    }

    /// An undefined variable is 0, since a valid script has one only where that holds.
    Number number(const std::string& word) {
        if (is_undefined(word)) return 0;
        if (is_literal(word)) return std::round(std::stold(word) * one);
        if (word[0] == '~') return one * static_cast<Number>(arrays_.at(word.substr(1))->size());
        const std::size_t bracket = word.find('[');
        if (bracket == std::string::npos) return *variable(word);
        const std::string index = word.substr(bracket + 1, word.size() - bracket - 2);
        if (is_undefined(index)) return 0;
        return one * arrays_.at(word.substr(0, bracket))->at(truncated(number(index)));
    }

    std::int64_t channel(const std::string& word) {
        return is_literal(word) ? rounded(number(word)) : truncated(number(word));
    }

    /// Null if the word stands for a number.
    Buffer buffer(const std::string& word, const State& state) {
        if (word == "current") return state.active;
        if (textures_.contains(word)) return textures_[word];
        if (arrays_.contains(word)) return arrays_[word];
        if (!routines_.contains(word)) return nullptr;
        Routine& routine = routines_[word];
        if (!routine.remembered) {
            State fresh{std::make_shared<Bytes>(run_->size.bytes())};
            enter(word, fresh);
            if (!routine.once) return fresh.active;
            routine.remembered = std::make_shared<Bytes>(*fresh.active);
        }
        return std::make_shared<Bytes>(*routine.remembered);
    }

    void execute(const std::string& name, Operands operands, State& state) {
        static const std::set<std::string> branches{"blt", "ble", "bgt", "bge"};
        static const std::set<std::string> updates{"inc", "dec", "multiply", "divide"};
        if (name == "setactive") {
            set_active(operands, state);
        } else if (name == "jmp") {
            enter(operands[0], state);
        } else if (branches.contains(name)) {
            const Number a = number(operands[0]);
            const Number b = number(operands[1]);
            if (a == b ? name[2] == 'e' : (a < b) == (name[1] == 'l')) enter(operands[2], state);
        } else if (name == "def" || name == "gdef") {
            const Number value = number(operands[1]);
            (name == "def" ? running_->locals : globals_)[operands[0]] = value;
        } else if (updates.contains(name)) {
            update(name, operands);
        } else if (name == "arrset") {
            arrays_.at(operands[0])->at(truncated(number(operands[1]))) =
                static_cast<std::uint8_t>(truncated(number(operands[2])));
        } else if (name == "rnd" || name == "urnd") {
            Bytes& target = *(operands.empty() ? state.active : buffer(operands[0], state));
            const Bytes noise = run_->random_bytes(target.size(), name == "urnd");
            for (std::size_t i = 0; i < target.size(); ++i)
                if (state.mask >> i % 4 & 1) target[i] = noise[i];
        } else if (name == "arrange" || name == "gpu_arrange") {
            arrange(operands, *state.active);
        } else if (name == "print") {
            std::string& line = run_->printed.emplace_back("print:");
            for (const std::string& word : operands)
                line.append(" ").append(is_undefined(word) ? word : spelt(number(word)));
        } else {
            apply(builtin_for(name, operands.size()), operands, state);
        }
    }

    void set_active(Operands operands, State& state) {
        if (const Buffer chosen = operands.empty() ? nullptr : buffer(operands[0], state)) {
            state.active = chosen;
            operands = operands.subspan(1);
        }
        state.mask = 0;
        for (const std::string& word : operands) state.mask |= 1U << channel(word);
    }

    void update(const std::string& opcode, Operands operands) {
        std::vector<Number> amounts;
        for (const std::string& word : operands.subspan(1)) amounts.push_back(number(word));
        if (amounts.empty()) amounts.push_back(one);
        if (is_undefined(operands[0])) throw std::logic_error(operands[0] + " is undefined");
        Number& value = *variable(operands[0]);
        for (const Number amount : amounts) {
            if (opcode == "inc") value += amount;
            if (opcode == "dec") value -= amount;
            if (opcode == "multiply") value = std::round(value * amount / one);
            if (opcode == "divide") value = std::round(value * one / amount);
        }
    }

    void arrange(Operands operands, Bytes& texture) {
        const Bytes before = texture;
        for (std::size_t c = 0; c < operands.size(); ++c) {
            const std::int64_t from = channel(operands[c]);
            for (std::size_t i = 0; i < texture.size(); i += 4) texture[i + c] = before[i + from];
        }
    }

    [[nodiscard]] const Builtin& builtin_for(const std::string& name, std::size_t count) const {
        const Builtin* found = nullptr;
        for (const Builtin& builtin : builtins()) {
            if (builtin.name != name || builtin.signature.size() != count) continue;
            if (found == nullptr || builtin.is_older == is_older_) found = &builtin;
        }
        if (found == nullptr) throw std::logic_error("the reference has no such " + name);
        return *found;
    }

    void apply(const Builtin& builtin, Operands operands, const State& state) {
        std::vector<Buffer> held;
        std::vector<Argument> arguments;
        for (const std::string& word : operands) {
            held.push_back(buffer(word, state));
            const Number value = held.back() ? 0 : number(word);
            arguments.push_back({held.back().get(), std::stof(spelt(value)), rounded(value)});
        }
        Bytes after = *state.active;
        Site site{state.active.get(), &arguments, run_->size.width, run_->size.height, state.mask};
        for (std::int64_t i = 0; i < std::ssize(after); ++i) {
            site.x = i / 4 % site.width;
            site.y = i / 4 / site.width;
            site.channel = static_cast<unsigned>(i % 4);
            if (state.mask >> site.channel & 1)
                after[i] = static_cast<std::uint8_t>(builtin.byte(site));
        }
        *state.active = after;
    }

    Run* run_;
    bool is_older_ = false;
    std::map<std::string, Buffer> textures_;
    std::map<std::string, Buffer> arrays_;
    std::map<std::string, Routine> routines_;
    std::map<std::string, Number> globals_;
    Routine* running_ = nullptr;
};

}  // namespace

RunStatus interpret(const std::string& text, const Image& input, std::uint32_t seed) {
    Run run{input.size, seed};
    State state{std::make_shared<Bytes>(with_red_and_blue_swapped(input.rgba))};
    std::istringstream stream(text);
    Instance script(run, stream, state.active);
    script.enter("Main", state);

    RunStatus ending{.result = {input.size, with_red_and_blue_swapped(*state.active)},
                     .printed = run.printed};
    for (const auto& [name, bytes] : script.textures())
        ending.textures[name] = {input.size, with_red_and_blue_swapped(*bytes)};
    for (const auto& [name, bytes] : script.arrays()) ending.arrays[name] = *bytes;
    return ending;
}

}  // namespace yoke::fl::reference
