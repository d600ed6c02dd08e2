// The scanners of OpenCL C, and of what goes with it: build options and compilers' logs.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/harness.hpp"
#include "library/scan.hpp"
#include "program/branches.hpp"
#include "program/build_log.hpp"
#include "program/expanded_text.hpp"
#include "program/functions.hpp"
#include "program/kernel_features.hpp"
#include "program/outline.hpp"
#include "program/range_parameters.hpp"
#include "program/rewrite.hpp"
#include "program/source.hpp"
#include "program/text_file.hpp"
#include "program/unused_code.hpp"

namespace yoke::fuzz {
namespace {

using namespace detail;

/// Comments need slashes, so those stay unless the input could name a file.
std::string confined(std::string_view input) {
    std::string spliced(input);
    std::erase_if(spliced, [](char c) { return c <= ' ' || c == '\\' || c == '?' || c == '/'; });
    return without(spliced.find("include") == std::string::npos ? "" : "/", input);
}

bool has_as_many_lines(std::string_view a, std::string_view b) {
    return std::ranges::count(a, '\n') == std::ranges::count(b, '\n');
}

void includes(std::string_view input) {
    const std::string text = spread_over_files(confined(input));
    static_cast<void>(source_from_named_text(text, "main.cl", {.include_dirs = {"."}}));
}

/// Flags, a macro's name, its value and a preamble.
void build_options(std::string_view input) {
    const std::string text = confined(input);
    std::string_view rest = text;
    BuildOptions options;
    options.flags = take_part(rest);
    const std::string name(take_part(rest));
    options.defines[name] = take_part(rest);
    options.preamble = rest;
    static_cast<void>(source_from_text(spread_over_files(""), options));
}

/// Roughly those that a driver would report.
std::vector<std::string> pointers_of(const Function& function, const Outline& outline) {
    std::vector<std::string> pointers;
    bool has_star = false;
    for (std::size_t index = 0; index < outline.code.size(); ++index) {
        const Token& token = outline.code[index];
        if (token.begin <= function.offset) continue;
        if (token.text == "{") break;
        has_star = token.text == "*" || (has_star && token.text != ",");
        const std::string_view next = outline.word(index + 1);
        if (token.is_identifier() && (next == "[" || (has_star && (next == "," || next == ")")))) {
            pointers.push_back(token.text);
        }
    }
    return pointers;
}

void kernel(std::string_view input) {
    const std::string written = normalised(input, "main.cl");
    const std::string text = expand_macros(written);
    require(has_as_many_lines(text, written));
    const ParsedText parsed(text);
    static_cast<void>(prelude_clashes(parsed));
    static_cast<void>(kernels_that_may_enqueue(parsed));
    const Outline& outline = parsed.outline;
    const std::vector<Function> functions = functions_in(outline.code);
    const Function last = functions.empty() ? Function{"k", 0, {}} : functions.back();
    require(FeatureScan(parsed).of(last.name).alignment > 0);
    const auto rebased = rebase_pointers(parsed, last.name, pointers_of(last, outline));
    require(!rebased || has_as_many_lines(*rebased, text));
    require(has_as_many_lines(without_unused_code(parsed, last.name), text));
    const RangeParameters sizes(
        {.range = RangeSource::arguments, .has_size = true, .dimensions = 1});
    static_cast<void>(add_range_parameters(parsed, last.name, sizes));
}

void library(std::string_view input) {
    const std::string text = normalised(input, "main.cl");
    const Scan scan(text);
    for (const auto& [name, line] : scan.plain) require(scan.may_define(name) && line > 0);

    const Branches branches(text);
    static_cast<void>(branches.may_differ());
    static_cast<void>(branches.can_probe());
    static_cast<void>(branches.probe());
    const std::string resolved = branches.resolved({0, 2, 3});
    require(has_as_many_lines(resolved, text));
    static_cast<void>(locate_kernels(resolved));
}

/// A return type and a text, as for find_functions().
void functions(std::string_view input) {
    const Outline type(take_part(input));
    const Outline outline(normalised(input, "main.cl"));
    for (const Function& function : functions_in(outline.code)) {
        static_cast<void>(function.returns(type.code));
    }
}

/// A log and the text that it is about.
void build_log(std::string_view input) {
    const std::string_view log = take_part(input);
    static_cast<void>(with_users_lines(log, "<kernel>", normalised(input, "main.cl")));
}

}  // namespace

const Parsers parsers{{'i', includes}, {'o', build_options}, {'k', kernel},
                      {'l', library},  {'f', functions},     {'b', build_log}};

}  // namespace yoke::fuzz
