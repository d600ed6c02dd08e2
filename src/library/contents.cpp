#include "library/contents.hpp"

#include <exception>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "program/built_program.hpp"
#include "program/origins.hpp"
#include "runtime/core.hpp"
#include "support/text.hpp"

namespace yoke::detail {
namespace {

/// An entry is a line of signatures, then a name and a line number for each kernel. Change this
/// when that layout, or the way to find either, changes.
constexpr std::string_view entry_format = "listing 2";

std::string key_of(const Core& core, const Source& source) {
    std::set<std::string> devices;
    for (const auto& backend : core.backends) devices.insert(backend->driver().build_identity);
    return BinaryCache::key(
        {entry_format, join({devices.begin(), devices.end()}, "\n"), source.flags, source.text});
}

std::optional<ListingEntry> load(const Core& core, const std::string& key) {
    const std::optional<std::string> text = core.compiler.cache().load(key);
    if (!text) return std::nullopt;
    try {
        return parse_listing(*text);
    } catch (const std::exception& error) {
        core.log(LogLevel::warning, "cache entry {} is being rebuilt: {}", key, error.what());
        return std::nullopt;
    }
}

void store(const Core& core, const std::string& key, const ListingEntry& entry) {
    try {
        std::string text = serialise(entry.signatures);
        for (const auto& [name, line] : entry.lines) text += fmt::format("\n{} {}", name, line);
        (void)core.compiler.cache().store(key, text);
    } catch (const std::exception& error) {
        core.log(LogLevel::warning, "a listing is not kept in the cache: {}", error.what());
    }
}

/// As the first device reads the text. A compiler tells names, but no places.
KernelLines locate(const BuiltProgram& program) {
    const std::string* const text = program.texts().of(0);
    return text != nullptr ? locate_kernels(*text) : KernelLines();
}

ListingEntry build(const Core& core, const Source& source, const Scan& scan) {
    const BuiltProgram program(source, core.backends, core.compiler, BuildKind::listing);
    ListingEntry entry{program.signatures(), scan.is_complete ? scan.plain : locate(program)};
    for (auto& [name, signature] : entry.signatures) {
        try {
            (void)program.parameters(name);
        } catch (const ArgumentError& error) {
            signature.refusal = error.what();
        }
    }
    return entry;
}

std::vector<KernelInfo> kernels_of(ListingEntry entry, const Source& source) {
    const Origins origins(source.text);
    std::vector<KernelInfo> kernels;
    for (auto& [name, signature] : entry.signatures) {
        const Origin origin = origins.of(entry.lines[name]).value_or(Origin{source.name, 0});
        kernels.push_back({name,
                           {origin.file, origin.line},
                           std::move(signature.parameters),
                           std::move(signature.refusal)});
    }
    return kernels;
}

}  // namespace

ListingEntry parse_listing(std::string_view text) {
    std::istringstream stream{std::string(text)};
    std::string word;
    std::getline(stream, word);
    ListingEntry entry{parse_signatures(word), {}};
    for (std::size_t line = 0; stream >> word >> line;) entry.lines.emplace(word, line);
    return entry;
}

std::vector<KernelInfo> read_contents(const Core& core, const Source& source, const Scan& scan) {
    const std::string key = key_of(core, source);
    std::optional<ListingEntry> entry = load(core, key);
    if (!entry) {
        entry = build(core, source, scan);
        store(core, key, *entry);
    }
    return kernels_of(std::move(*entry), source);
}

std::vector<KernelInfo> scanned_contents(const Source& source, const Scan& scan) {
    ListingEntry entry{{}, scan.plain};
    for (const auto& [name, line] : scan.plain) entry.signatures.try_emplace(name);
    return kernels_of(std::move(entry), source);
}

}  // namespace yoke::detail
