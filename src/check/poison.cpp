#include "check/poison.hpp"

#include <algorithm>

#include "support/scalar.hpp"

namespace yoke::detail {
namespace {

constexpr std::uint16_t half_one = 0x3C00;

/// Of a struct only the first byte is set, which is mild whatever its first member is.
Bytes one_of(ElementType type) {
    if (type.scalar == Scalar::f16) return bytes_of(half_one);
    if (is_number(type.scalar)) {
        return visit_number(type.scalar, []<class T>(T) { return bytes_of(T{1}); });
    }
    Bytes one;
    while (one.size() < type.size) one.push_back(one.empty() ? std::byte{1} : std::byte{0});
    return one;
}

std::vector<std::byte> all_poison(const std::vector<std::byte>& bytes, ElementType type,
                                  Poison poison) {
    std::vector<std::byte> result(bytes.size());
    if (poison == Poison::zeros || bytes.size() < type.size) return result;
    if (poison == Poison::rotated) {
        std::rotate_copy(bytes.data(), bytes.data() + type.size, bytes.data() + bytes.size(),
                         result.data());
        return result;
    }
    const Bytes one = one_of(type);
    std::ranges::copy(one, result.begin());
    for (std::size_t done = one.size(); done < result.size(); done *= 2) {
        std::copy_n(result.data(), std::min(done, result.size() - done), result.data() + done);
    }
    return result;
}

/// The bytes that a kernel may leave alone though it sets their element: the fourth lane of a
/// vector of 3, and, as its layout is unknown, all of a struct but the first byte.
Region possible_padding(ElementType type, const Region& within) {
    std::uint64_t used = type.size;
    if (type.width == 3) used = type.size / 4 * 3;
    if (type.scalar == Scalar::opaque) used = 1;
    if (used == type.size || within.empty()) return {};
    const Interval elements{within.hull().begin / type.size,
                            divide_up(within.hull().end, type.size)};
    return within & Region(Box{elements.begin * type.size + used, type.size - used, elements.size(),
                               type.size});
}

}  // namespace

std::vector<std::byte> with_poison(const std::vector<std::byte>& bytes, ElementType type,
                                   const AccessRegions& touch, Poison poison) {
    std::vector<std::byte> result = all_poison(bytes, type, poison);
    const Region kept = touch.needed | possible_padding(type, touch.written - touch.needed);
    for (const Interval run : kept.runs()) {
        std::copy_n(bytes.data() + run.begin, run.size(), result.data() + run.begin);
    }
    return result;
}

}  // namespace yoke::detail
