#include "io/csv.hpp"

#include "fl/assets/assets.hpp"
#include "program/text_file.hpp"

namespace yoke::fl::detail {

std::vector<std::uint8_t> load_csv(const std::filesystem::path& path) {
    const io::CsvTable table =
        io::read_csv(path, {io::NpyType::Kind::unsigned_integer, 1},
                     {.max_mebibytes = yoke::detail::max_text_mebibytes, .is_list = true});
    const auto* values = reinterpret_cast<const std::uint8_t*>(table.data.data());
    return {values, values + table.data.size()};
}

}  // namespace yoke::fl::detail
