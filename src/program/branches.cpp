#include "program/branches.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/core.h>

#include "support/text.hpp"

namespace yoke::detail {
namespace {

constexpr std::string_view probe_kernel_prefix = "yoke_branch_";

bool has_condition(const Line& line) {
    return line.opens_conditional() || line.directive().starts_with("elif");
}

bool is_word_of_probe(std::string_view word) {
    return word == "__kernel" || word == "void" || word == "int" || word == "yoke_unused" ||
           word.starts_with(probe_kernel_prefix);
}

/// Programs give these defaults, as in `#ifndef cl_khr_fp64`, but drivers own them.
bool is_drivers(std::string_view name) {
    constexpr std::array prefixes{"_",  "cl",   "CL",   "FP_",  "DBL_", "HALF_",
                                  "M_", "POCL", "LLVM", "CUDA", "NV"};
    return std::ranges::any_of(prefixes,
                               [&](const char* prefix) { return name.starts_with(prefix); });
}

}  // namespace

Branches::Branches(std::string_view text) : text_(text), directives_(lex(text)) {
    std::erase_if(directives_, [](const Line& line) { return !line.is_directive(); });
}

bool Branches::has_conditionals() const {
    return std::ranges::any_of(directives_, has_condition);
}

std::map<std::string_view, bool> Branches::tested_names() const {
    std::multimap<std::string_view, const Line*> definitions;
    std::vector<std::string_view> pending;
    const auto add_names = [&](const Line& line, std::size_t first) {
        for (std::size_t i = first; i < line.tokens.size(); ++i) {
            if (line.tokens[i].is_identifier() || line.word(i) == "##")
                pending.push_back(line.word(i));
        }
    };
    for (const Line& line : directives_) {
        if (line.directive() == "define") definitions.emplace(line.word(2), &line);
        if (has_condition(line)) add_names(line, 2);
    }
    std::map<std::string_view, bool> names;
    while (!pending.empty()) {
        const std::string_view name = pending.back();
        pending.pop_back();
        if (name == "defined" || !names.emplace(name, definitions.contains(name)).second) continue;
        for (auto [it, end] = definitions.equal_range(name); it != end; ++it)
            add_names(*it->second, 3);
    }
    return names;
}

bool Branches::may_differ() const {
    return std::ranges::any_of(
        tested_names(), [](const auto& name) { return is_drivers(name.first) || !name.second; });
}

bool Branches::can_probe() const {
    const auto names = tested_names();
    return !names.contains("__LINE__") && !names.contains("__COUNTER__");
}

std::string Branches::probe() const {
    std::string flag = "YOKE_BRANCH_";
    while (text_.find(flag) != std::string_view::npos) flag += fmt::format("{}_", flag.size());
    std::string text;
    std::string undefinitions;  // No macro of the program's may change the kernels.
    std::string kernels;
    std::size_t branch = 0;
    for (const Line& line : directives_) {
        // Most pragmas are allowed only before code, and change no macro.
        if (line.directive() == "pragma" && line.word(2) != "OPENCL" &&
            line.word(2) != "push_macro" && line.word(2) != "pop_macro") {
            continue;
        }
        text += fmt::format("{}\n", text_.substr(line.begin, line.end - line.begin));
        if (line.directive() == "define" && is_word_of_probe(line.word(2)))
            undefinitions += fmt::format("#undef {}\n", line.word(2));
        if (!has_condition(line)) continue;
        text += fmt::format("#define {}{}\n", flag, branch);
        kernels +=
            fmt::format("#ifdef {2}{0}\n__kernel void {1}{0}(int yoke_unused) {{}}\n#endif\n",
                        branch, probe_kernel_prefix, flag);
        ++branch;
    }
    return text + undefinitions + kernels;
}

Branches::Taken Branches::taken_by(const Module& probe) {
    Taken taken;
    for (const BuiltKernel& kernel : probe.kernels()) {
        taken.insert(
            parse_number<std::size_t>(kernel.name.substr(probe_kernel_prefix.size())).value());
    }
    return taken;
}

std::string Branches::resolved(const Taken& taken) const {
    std::string text(text_);
    struct Conditional {
        bool is_read;  ///< The text around it is.
        bool has_chosen = false;
    };
    std::vector<Conditional> open;
    bool is_read = true;
    std::size_t done = 0;
    std::size_t branch = 0;
    for (const Line& line : directives_) {
        if (line.opens_conditional()) {
            open.push_back({is_read});
        } else if (!line.switches_branch() && !line.closes_conditional()) {
            continue;
        }
        const bool holds = !has_condition(line) || taken.contains(branch++);
        if (open.empty()) continue;
        for (std::size_t at = is_read ? line.begin : done; at < line.end; ++at) {
            if (text[at] != '\n') text[at] = ' ';
        }
        done = line.end;
        if (line.closes_conditional()) {
            is_read = open.back().is_read;
            open.pop_back();
        } else {
            is_read = open.back().is_read && !open.back().has_chosen && holds;
            open.back().has_chosen |= is_read;
        }
    }
    return text;
}

}  // namespace yoke::detail
