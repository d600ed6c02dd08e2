#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace yoke::fuzz {

/// By the letter that an input starts with. Each gets the rest, and runs in a scratch folder. It
/// may throw an Error, which is the right answer to bad input, but nothing else.
using Parsers = std::map<char, void (*)(std::string_view)>;

/// Each fuzzer defines this.
extern const Parsers parsers;

void require(bool holds);

/// Takes what comes before the next separator, and the separator, off the front of `rest`.
std::string_view take_part(std::string_view& rest, char separator = '\f');

/// With underscores for those characters. With no slash, no path can leave the scratch folder.
[[nodiscard]] std::string without(std::string_view characters, std::string_view text);

/// In the scratch folder. Returns its full path.
std::filesystem::path write_file(const std::string& name, std::string_view contents);

/// Form feeds divide an input into a text, which is returned, and the files "a", "b" and "c".
[[nodiscard]] std::string spread_over_files(std::string_view input);

}  // namespace yoke::fuzz
