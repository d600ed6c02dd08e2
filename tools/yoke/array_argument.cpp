#include "array_argument.hpp"

#include <fmt/core.h>

#include "io/file_format.hpp"
#include "numpy_types.hpp"

namespace yoke::cli {
namespace {

io::NpyType byte_type() {
    return {io::NpyType::Kind::unsigned_integer, 1};
}

}  // namespace

ArrayArgument::ArrayArgument(const Runtime& runtime, const Parameter& parameter, Zeros zeros)
    : layout_(numpy_layout(parameter.type, zeros.count)),
      array_(runtime.array(parameter.type, zeros.count)) {
    if (parameter.type_name == "void") layout_.type = byte_type();
}

ArrayArgument::ArrayArgument(const Runtime& runtime, const Parameter& parameter,
                             const std::filesystem::path& file) {
    const bool is_image = io::format_of(file) != io::FileFormat::npy;
    if (is_image) {
        const io::ImageSize size = reader_.emplace<io::ImageReader>(file).size();
        layout_ = {byte_type(), {size.height, size.width, 4}};
    } else {
        layout_ = reader_.emplace<io::NpyReader>(file).layout();
    }
    if (const std::optional<std::string> problem = mismatch(layout_, parameter)) {
        throw ArgumentError(fmt::format("argument '{}': {}{} {}", parameter.name, file.string(),
                                        is_image ? " (read as RGBA bytes)" : "", *problem));
    }
    // The kernel may store any value in what came as bools.
    if (layout_.type.kind == io::NpyType::Kind::boolean &&
        parameter.type.scalar != Scalar::opaque) {
        layout_.type = numpy_layout(parameter.type, 0).type;
    }
    array_ = runtime.array(parameter.type, layout_.bytes() / parameter.type.size);
}

void ArrayArgument::load() {
    if (std::holds_alternative<std::monostate>(reader_)) return;
    const View<std::byte> data = array_.overwrite_bytes();
    if (auto* npy = std::get_if<io::NpyReader>(&reader_)) npy->read(data);
    if (auto* image = std::get_if<io::ImageReader>(&reader_)) image->read(data);
    reader_ = std::monostate();
}

bool ArrayArgument::holds_bytes() const {
    return layout_.type == byte_type();
}

std::optional<io::ImageSize> ArrayArgument::image_size() const {
    const std::vector<std::uint64_t>& shape = layout_.shape;
    if (!holds_bytes() || shape.size() != 3 || shape[2] != 4) return std::nullopt;
    return io::ImageSize{shape[1], shape[0]};
}

}  // namespace yoke::cli
