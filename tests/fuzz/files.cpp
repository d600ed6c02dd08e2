// Arrays, tables and images.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/harness.hpp"
#include "io/csv.hpp"
#include "io/image.hpp"
#include "io/npy.hpp"
#include "io/npz.hpp"
#include "io/value_conversion.hpp"

namespace yoke::fuzz {
namespace {

void npy(std::string_view input) {
    io::NpyReader reader(write_file("array.npy", input));
    require(!reader.layout().type.name().empty());
    std::vector<std::byte> data(reader.layout().bytes());
    reader.read(data);
    require(io::format_npy_header(reader.layout()).size() % 64 == 0);
}

/// A header and, after a form feed, the data. Few changes to a whole file keep its length right.
void npy_parts(std::string_view input) {
    const std::string_view header = take_part(input);
    std::string file("\x93NUMPY\x02\x00", 8);
    for (int shift = 0; shift < 32; shift += 8) file += static_cast<char>(header.size() >> shift);
    npy(file.append(header).append(input));
}

void npz(std::string_view input) {
    io::NpyReader reader = io::open_npz(write_file("arrays.npz", input));
    const io::NpyType stored = reader.layout().type.component();
    const io::NpyType half{io::NpyType::Kind::floating, 2};
    const io::NpyType wanted = io::is_number(stored) ? half : stored;
    std::vector<std::byte> data(reader.layout().bytes() / stored.size * wanted.size);
    reader.read(data, wanted);
}

void table(std::string_view input) {
    const io::CsvTable read =
        io::read_csv(write_file("table.csv", input), {io::NpyType::Kind::floating, 4});
    require(read.data.size() == read.layout.bytes());
}

void image(std::string_view input) {
    // A short file may rightly hold an image that takes gigabytes.
    io::ImageReader reader(write_file("image", input), {.pixels = 1 << 16});
    std::vector<std::byte> rgba(reader.size().bytes());
    reader.read(rgba);
}

}  // namespace

const Parsers parsers{{'n', npy}, {'h', npy_parts}, {'z', npz}, {'c', table}, {'i', image}};

}  // namespace yoke::fuzz
