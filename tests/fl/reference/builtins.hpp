#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace yoke::fl::reference {

using Bytes = std::vector<std::uint8_t>;

/// Bit c is set if channel c is enabled.
using Mask = unsigned;

/// One argument. Only the field that the built-in's signature names has a meaning.
struct Argument {
    const Bytes* buffer = nullptr;
    float real = 0;
    std::int64_t integer = 0;
};

/// One byte of a texture, and all that a built-in may read to compute it.
struct Site {
    const Bytes* active = nullptr;
    const std::vector<Argument>* arguments = nullptr;
    std::int64_t width = 0;
    std::int64_t height = 0;
    Mask mask = 0;
    std::int64_t x = 0;
    std::int64_t y = 0;
    unsigned channel = 0;

    [[nodiscard]] int at(const Bytes& bytes, std::int64_t column, std::int64_t row) const {
        return bytes.at(4 * (row * width + column) + channel);
    }
    [[nodiscard]] const Bytes& buffer(std::size_t k) const { return *arguments->at(k).buffer; }
    [[nodiscard]] float real(std::size_t k) const { return arguments->at(k).real; }
    [[nodiscard]] std::int64_t integer(std::size_t k) const { return arguments->at(k).integer; }
    [[nodiscard]] int own() const { return at(*active, x, y); }
    [[nodiscard]] int other(std::size_t k) const { return at(buffer(k), x, y); }
    [[nodiscard]] float u() const { return static_cast<float>(x) / static_cast<float>(width); }
    [[nodiscard]] float v() const { return static_cast<float>(y) / static_cast<float>(height); }
};

struct Builtin {
    std::string name;
    /// A letter for each argument: t a buffer, a an array, v a real number, and the integers
    /// o (octaves), n (a count) and i (any of 32 bits).
    std::string signature;
    std::function<int(const Site&)> byte;
    bool is_older = false;
};

/// Every built-in kernel. A name that the dialects share is there twice.
[[nodiscard]] const std::vector<Builtin>& builtins();

}  // namespace yoke::fl::reference
