#include "program/semantics.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>

#include "program/binary_cache.hpp"
#include "program/kernel_features.hpp"
#include "support/text.hpp"

namespace yoke::detail {
namespace {

/// Portable programs give each compiler its own spelling of these, or none.
bool is_hint(std::string_view word) {
    if (word.starts_with("__")) word.remove_prefix(2);
    if (word.ends_with("__")) word.remove_suffix(2);
    return word == "restrict" || word == "inline";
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

// Pragmas are left out. They enable extensions and guide the optimiser, and code that needs an
// extension shows that itself.
SemanticsScan::SemanticsScan(const ParsedText& text, std::string_view flags)
    : outline_(&text.outline),
      has_float_constants_(flags.find("-cl-single-precision-constant") != std::string_view::npos),
      reaches_(text.outline, text.chunks, {}) {
    for (const Token& name : outline_->changed_names) definitions_.emplace(name.text, &name);
    roots_ = added_by(reaches_.roots());
    everything_ = added_by(reaches_.everything());
}

ReachedCode SemanticsScan::added_by(const Reach& reach) const {
    ReachedCode code;
    std::map<std::size_t, const Token*> reached;  // By offset.
    for (const Tokens tokens : reach.added_code()) {
        for (std::size_t at = 0; at < tokens.size(); ++at) {
            const Token& token = tokens[at];
            if (!is_hint(token.text)) reached.emplace(token.begin, &token);
            code.uses_doubles |= !has_float_constants_ && is_double_constant(tokens, at);
            code.uses_driver_macros |=
                is_driver_macro(token.text) && !outline_->macros.contains(token.text);
        }
    }
    for (const std::string_view word : reach.added_words()) {
        for (auto [entry, end] = definitions_.equal_range(word); entry != end; ++entry)
            reached.emplace(entry->second->begin, entry->second);
    }
    std::string text;
    for (const auto& [offset, token] : reached)
        text.append(token->follows_blank ? " " : "").append(token->text);
    code.digest = BinaryCache::key({text});
    return code;
}

ReachedCode SemanticsScan::of(std::string_view kernel) const {
    const Reach reach = reaches_.of(kernel);
    const ReachedCode& base = reach.base() == &reaches_.roots() ? roots_ : everything_;
    ReachedCode code = added_by(reach);
    code.digest += base.digest;
    code.uses_doubles =
        code.uses_doubles || base.uses_doubles ||
        reach.has_any({"double", "double2", "double3", "double4", "double8", "double16"}) ||
        reach.has_any_prefix({"convert_double", "as_double"});
    code.uses_driver_macros |= base.uses_driver_macros;
    code.uses_sub_groups = uses_sub_groups(reach);
    return code;
}

}  // namespace yoke::detail
