#include "program/semantics.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <optional>
#include <set>

#include <fmt/core.h>

#include "program/reach.hpp"
#include "program/usage.hpp"
#include "support/text.hpp"

namespace yoke::detail {
namespace {

/// What one device's text makes of a kernel.
struct ReachedCode {
    std::set<std::size_t> offsets;  ///< Of its tokens. Branches::resolved() moves none.
    bool uses_doubles = false;
    bool uses_driver_macros = false;
    bool uses_sub_groups = false;
};

/// Such as RESTRICT or INLINE, which portable programs define for each compiler.
bool is_hint_macro(const Outline& outline, std::string_view name) {
    const auto is_hint = [](const Token& token) {
        std::string_view word = token.text;
        if (word.starts_with("__")) word.remove_prefix(2);
        if (word.ends_with("__")) word.remove_suffix(2);
        return word == "restrict" || word == "inline";
    };
    const auto found = outline.macros.find(name);
    // A name in lower case may hide a keyword.
    return found != outline.macros.end() && lower_case(name) != name &&
           std::ranges::all_of(found->second, [&](const Macro& macro) {
               return !macro.function_like && std::ranges::all_of(macro.body, is_hint);
           });
}

/// A floating constant with no suffix is a double where there are any, and else a float.
bool is_double_constant(Tokens tokens, std::size_t at) {
    if (tokens[at].kind != Token::Kind::number) return false;
    const std::string number = lower_case(tokens[at].text);
    const bool follows_point =
        at > 0 && tokens[at - 1].text == "." && tokens[at - 1].end == tokens[at].begin;
    const bool is_floating =
        follows_point ||
        number.find_first_of(number.starts_with("0x") ? "p" : ".e") != std::string::npos;
    if (!is_floating || number.ends_with('f') || number.ends_with('h')) return false;

    // One that is only stored, and that a float holds exactly, is the same in either type.
    const std::optional<double> value =
        parse_number<double>(follows_point ? "0." + number : number);
    const std::size_t first = follows_point ? at - 1 : at;
    const bool is_only_stored =
        first >= 2 && tokens[first - 1].text == "=" &&
        (tokens[first - 2].is_identifier() || tokens[first - 2].text == "]") &&
        at + 1 < tokens.size() && (tokens[at + 1].text == ";" || tokens[at + 1].text == ",");
    return !is_only_stored || !value || *value > std::numeric_limits<float>::max() ||
           static_cast<float>(*value) != *value;
}

bool is_driver_macro(std::string_view word) {
    constexpr auto prefixes = std::to_array<std::string_view>(
        {"__OPENCL_", "__opencl_c_", "__IMAGE_SUPPORT__", "__EMBEDDED_PROFILE__", "__VERSION__",
         "__clang_", "__has_", "cl_khr_", "cl_ext_", "cl_amd_", "cl_intel_", "cl_nv_", "CL_DEVICE_",
         "FP_FAST_", "FP_ILOGB", "__AMDGCN_", "__NV_", "POCL_"});
    return std::ranges::any_of(prefixes,
                               [&](std::string_view prefix) { return word.starts_with(prefix); });
}

ReachedCode read_kernel(std::string_view text, std::string_view kernel, bool has_float_constants) {
    Outline outline(text);
    // They enable extensions and steer the optimiser. Code that needs an extension shows that
    // itself.
    outline.pragmas.clear();
    const Chunks chunks = cut_into_chunks(outline);
    const Reach reach(outline, chunks, kernel);

    ReachedCode code;
    code.uses_doubles =
        reach.has_any({"double", "double2", "double3", "double4", "double8", "double16"}) ||
        reach.has_any_prefix({"convert_double", "as_double"});
    code.uses_sub_groups = uses_sub_groups(reach);
    for (const Tokens tokens : reach.code()) {
        for (std::size_t at = 0; at < tokens.size(); ++at) {
            code.offsets.insert(tokens[at].begin);
            code.uses_doubles |= !has_float_constants && is_double_constant(tokens, at);
            code.uses_driver_macros |=
                is_driver_macro(tokens[at].text) && !outline.macros.contains(tokens[at].text);
        }
    }
    for (const Token& name : outline.changed_names) {
        if (reach.has(name.text) && !is_hint_macro(outline, name.text))
            code.offsets.insert(name.begin);
    }
    for (const auto& [name, definitions] : outline.macros) {
        if (!is_hint_macro(outline, name)) continue;
        for (const Macro& macro : definitions) {
            for (const Token& token : macro.body) code.offsets.erase(token.begin);
        }
    }
    return code;
}

}  // namespace

void Semantics::add(const Semantics& callee) {
    code += callee.code;
    doubles += callee.doubles;
    driver += callee.driver;
    address_bits += callee.address_bits;
    sub_groups |= callee.sub_groups;
}

std::string_view Semantics::difference(const Semantics& other) const {
    if (code != other.code)
        return "their compilers take different branches of an #if that the kernel reaches";
    if (doubles != other.doubles)
        return "only one of them has doubles, and the kernel has a double, or a constant such as "
               "0.1 for 0.1f";
    if (driver != other.driver)
        return "the kernel reads a macro that each driver defines for itself";
    if (address_bits != other.address_bits) return "their size_t differ in width";
    return {};
}

std::vector<Semantics> find_semantics(const BuiltProgram& program, std::string_view kernel,
                                      const std::vector<bool>& usable) {
    DeviceTexts& texts = program.texts();
    const auto& backends = texts.backends();
    std::vector<Semantics> all(backends.size());
    if (!program.has_unlike_devices()) return all;

    const bool has_float_constants =
        texts.source().flags.find("-cl-single-precision-constant") != std::string::npos;
    std::map<std::string_view, ReachedCode> by_text;
    std::map<std::set<std::size_t>, std::size_t> numbers;
    for (std::size_t d = 0; d < backends.size(); ++d) {
        const DeviceInfo& info = backends[d]->info();
        const std::string* text = nullptr;
        if (usable[d]) text = texts.may_differ() ? texts.of(d) : &texts.source().text;
        if (text == nullptr) {
            all[d].code = fmt::format("unknown {};", d);
            continue;
        }
        const auto [entry, is_new] = by_text.try_emplace(*text);
        if (is_new) entry->second = read_kernel(*text, kernel, has_float_constants);
        const ReachedCode& code = entry->second;
        all[d].code =
            fmt::format("{};", numbers.try_emplace(code.offsets, numbers.size()).first->second);
        if (code.uses_doubles) all[d].doubles = info.has_double ? "yes;" : "no;";
        if (code.uses_driver_macros) all[d].driver = backends[d]->behaviour().driver_identity;
        all[d].address_bits = std::to_string(backends[d]->behaviour().address_bits);
        all[d].sub_groups = code.uses_sub_groups;
    }
    return all;
}

}  // namespace yoke::detail
