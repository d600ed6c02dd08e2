#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <span>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

#include "io/file_error.hpp"
#include "io/image.hpp"
#include "io/npy.hpp"

namespace yoke::test {

/// A file of data/, whose README says what each holds.
inline std::filesystem::path reference(const std::string& name) {
    return std::filesystem::path(YOKE_TEST_DATA) / name;
}

inline std::string contents(const std::filesystem::path& path) {
    std::ifstream file;
    file.exceptions(std::ios::failbit);
    file.open(path, std::ios::binary);
    std::ostringstream text;
    text << file.rdbuf();
    return text.str();
}

inline std::vector<std::string> names_in(const std::filesystem::path& folder) {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        names.push_back(entry.path().filename().string());
    }
    return names;
}

/// first, first + step, and so on.
template <class T>
std::vector<T> ramp(std::size_t count, int first = 0, int step = 1) {
    std::vector<T> values(count);
    for (std::size_t i = 0; i < count; ++i) {
        values[i] = static_cast<T>(first + step * static_cast<int>(i));
    }
    return values;
}

template <class T>
std::vector<T> read_values(const std::filesystem::path& path) {
    io::NpyReader reader(path);
    std::vector<T> values(reader.layout().bytes() / sizeof(T));
    reader.read(std::as_writable_bytes(std::span(values)));
    return values;
}

template <class T>
io::NpyType npy_type() {
    using Kind = io::NpyType::Kind;
    if (std::is_floating_point_v<T>) return {Kind::floating, sizeof(T)};
    return {std::is_signed_v<T> ? Kind::signed_integer : Kind::unsigned_integer, sizeof(T)};
}

/// An array's values, converted.
template <class T>
std::vector<T> read_as(io::NpyReader reader) {
    std::vector<T> values(reader.layout().bytes() / reader.layout().type.component().size);
    reader.read(std::as_writable_bytes(std::span(values)), npy_type<T>());
    return values;
}

template <class Sample>
std::vector<Sample> read_samples(const std::filesystem::path& path, unsigned channels) {
    io::ImageReader reader(path);
    std::vector<Sample> samples(reader.size().pixels() * channels);
    reader.read(std::as_writable_bytes(std::span(samples)), {channels, 8 * sizeof(Sample)});
    return samples;
}

inline std::vector<std::uint8_t> read_pixels(const std::filesystem::path& path) {
    return read_samples<std::uint8_t>(path, 4);
}

/// Matches a function that throws a FileError with this text in its message.
inline testing::Matcher<std::function<void()>> IsRefusedWith(const std::string& text) {
    return testing::ThrowsMessage<io::FileError>(testing::HasSubstr(text));
}

}  // namespace yoke::test
