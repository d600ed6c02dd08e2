// What yoke reads back: from its cache, from its analyser and from other ranks.

#include <string>
#include <string_view>

#include "builtin.hpp"
#include "cluster/codec.hpp"
#include "cluster/messages.hpp"
#include "fuzz/harness.hpp"
#include "infer/summary.hpp"
#include "library/contents.hpp"
#include "program/binary_cache.hpp"
#include "program/signature.hpp"

namespace yoke::fuzz {
namespace {

using namespace detail;

/// What a launch takes for granted in a kernel that is not refused.
void require_sound(const Signatures& signatures) {
    for (const auto& [name, signature] : signatures) {
        for (const Parameter& parameter : signature.parameters) {
            require(!describe(parameter).empty() && !describe_type(parameter).empty());
            require(!signature.refusal.empty() || parameter.type.size > 0);
            require(parameter.type.width > 0);
        }
    }
}

void signatures(std::string_view input) {
    const Signatures parsed = parse_signatures(input);
    require_sound(parsed);
    require(parse_signatures(serialise(parsed)) == parsed);
}

void listing(std::string_view input) {
    require_sound(parse_listing(input).signatures);
}

void summary(std::string_view input) {
    const std::string text = serialise(parse_summary(input));
    require(serialise(parse_summary(text)) == text);
}

/// As an entry's file, and then as an entry's contents.
void cache_entry(std::string_view input) {
    const BinaryCache cache(write_file("entry", input).parent_path());
    if (const auto contents = cache.load("entry")) require(input.ends_with(*contents));
    write_file("entry", "");
    require(cache.store("entry", input) && cache.load("entry") == input);
}

template <class Message>
void message(std::string_view input) {
    std::string_view rest = input;
    const auto decoded = cluster::decode<Message>(rest);
    require(cluster::encode(decoded).size() + rest.size() == input.size());
}

void mangled_name(std::string_view input) {
    if (const auto builtin = analyser::demangle(input)) require(!builtin->type.name().empty());
}

}  // namespace

const Parsers parsers{{'s', signatures},
                      {'l', listing},
                      {'a', summary},
                      {'c', cache_entry},
                      {'q', message<cluster::Request>},
                      {'r', message<cluster::Response>},
                      {'m', message<cluster::Member>},
                      {'o', message<cluster::HostResources>},
                      {'n', mangled_name}};

}  // namespace yoke::fuzz
