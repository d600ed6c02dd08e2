#include "fuzz/harness.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <system_error>

#include <yoke/error.hpp>

#include "support/temp_dir.hpp"

namespace yoke::fuzz {
namespace {

namespace fs = std::filesystem;

const test::TempDir temporary;

/// One level down, so that ".." is the fuzzer's own folder too.
const fs::path scratch = temporary.write("scratch/a", "").parent_path();

/// Parsers look in the working directory, and libFuzzer needs its own back.
class WorkingIn {
public:
    explicit WorkingIn(const fs::path& folder) { fs::current_path(folder); }
    WorkingIn(const WorkingIn&) = delete;
    WorkingIn& operator=(const WorkingIn&) = delete;
    ~WorkingIn() {
        std::error_code ignored;
        fs::current_path(before_, ignored);
    }

private:
    fs::path before_ = fs::current_path();
};

}  // namespace

void require(bool holds) {
    if (!holds) std::abort();
}

std::string_view take_part(std::string_view& rest, char separator) {
    const std::string_view part = rest.substr(0, rest.find(separator));
    rest.remove_prefix(std::min(rest.size(), part.size() + 1));
    return part;
}

std::string without(std::string_view characters, std::string_view text) {
    std::string kept(text);
    for (const char character : characters) std::ranges::replace(kept, character, '_');
    return kept;
}

fs::path write_file(const std::string& name, std::string_view contents) {
    // Some file systems go to the disk when a file is truncated and written again.
    fs::remove(scratch / name);
    return temporary.write(scratch / name, contents);
}

std::string spread_over_files(std::string_view input) {
    static std::map<std::string, std::string> on_disk{{"a", "\f"}, {"b", "\f"}, {"c", "\f"}};
    const std::string_view text = take_part(input);
    for (auto& [name, contents] : on_disk) {
        const std::string_view part = take_part(input);
        if (part != contents) write_file(name, contents = part);
    }
    return std::string(text);
}

}  // namespace yoke::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace yoke::fuzz;
    constexpr int keep_out_of_corpus = -1;
    const std::string_view input(reinterpret_cast<const char*>(data), size);
    const auto parser = input.empty() ? parsers.end() : parsers.find(input.front());
    if (parser == parsers.end()) return keep_out_of_corpus;

    const WorkingIn inside(scratch);
    try {
        parser->second(input.substr(1));
    } catch (const yoke::Error& refusal) {
        require(*refusal.what() != '\0');
    }
    return 0;
}
