#include "cluster/codec.hpp"

#include <cstring>
#include <tuple>
#include <type_traits>
#include <utility>

#include <boost/pfr/core.hpp>

#include <yoke/error.hpp>

#include "cluster/messages.hpp"

namespace yoke::detail::cluster {
namespace {

template <class T, class... Types>
concept OneOf = (std::is_same_v<std::remove_const_t<T>, Types> || ...);

template <class T>
concept Variant = requires(T variant) {
    variant.valueless_by_exception();
};

template <class T>
concept List = requires(T list) {
    list.push_back(list[0]);
};

/// Goes as it lies in memory. Other structs go by their members, so that no padding is sent and
/// each bool is checked.
template <class T>
concept Plain = std::is_floating_point_v<T> ||
    (std::has_unique_object_representations_v<T> && !Variant<T> && !OneOf<T, Traits>);

/// The last value of each type of one byte for which not every byte is a value.
constexpr std::tuple last_values{true,
                                 DeviceKind::accelerator,
                                 AddressSpace::local,
                                 Tracking::times,
                                 Fault::Kind::other,
                                 ImageKind::image3d,
                                 LinkStage::executable,
                                 ImageParameter::Access::read_write};

template <class T>
concept Choice = std::is_same_v<T, bool> ||
    (std::is_enum_v<T> && sizeof(T) == 1 && !OneOf<T, std::byte>);

template <class T>
void write(std::string& out, const T& value) {
    if constexpr (Plain<T>) {
        out.append(reinterpret_cast<const char*>(&value), sizeof(T));
    } else if constexpr (Variant<T>) {
        write(out, static_cast<std::uint8_t>(value.index()));
        std::visit([&](const auto& held) { write(out, held); }, value);
    } else if constexpr (std::is_same_v<T, std::string>) {
        write(out, value.size());
        out += value;
    } else if constexpr (List<T>) {
        write(out, value.size());
        for (const auto& element : value) write(out, element);
    } else {
        boost::pfr::for_each_field(value, [&](const auto& field) { write(out, field); });
    }
}

[[noreturn]] void refuse() {
    throw Error("a message from another rank is damaged");
}

std::string_view take(std::string_view& in, std::size_t size) {
    if (size > in.size()) refuse();
    return std::exchange(in, in.substr(size)).substr(0, size);
}

template <class T>
T read(std::string_view& in);

template <class T, std::size_t Index = 0>
T read_alternative(std::string_view& in, std::size_t index) {
    if constexpr (Index == std::variant_size_v<T>) {
        refuse();
    } else {
        return index == Index ? T(read<std::variant_alternative_t<Index, T>>(in))
                              : read_alternative<T, Index + 1>(in, index);
    }
}

template <class T>
T read(std::string_view& in) {
    T value{};
    if constexpr (Choice<T>) {
        const auto byte = read<std::uint8_t>(in);
        if (byte > static_cast<std::uint8_t>(std::get<T>(last_values))) refuse();
        value = static_cast<T>(byte);
    } else if constexpr (Plain<T>) {
        std::memcpy(static_cast<void*>(&value), take(in, sizeof(T)).data(), sizeof(T));
    } else if constexpr (Variant<T>) {
        value = read_alternative<T>(in, read<std::uint8_t>(in));
    } else if constexpr (std::is_same_v<T, std::string>) {
        value = take(in, read<std::size_t>(in));
    } else if constexpr (List<T>) {
        for (auto left = read<std::size_t>(in); left > 0; --left)
            value.push_back(read<typename T::value_type>(in));
    } else {
        boost::pfr::for_each_field(value,
                                   [&]<class Field>(Field& field) { field = read<Field>(in); });
    }
    return value;
}

}  // namespace

template <class Message>
std::string encode(const Message& message) {
    std::string bytes;
    write(bytes, message);
    return bytes;
}

template <class Message>
Message decode(std::string_view& bytes) {
    return read<Message>(bytes);
}

template std::string encode(const Request&);
template std::string encode(const Response&);
template std::string encode(const Member&);
template std::string encode(const HostResources&);
template Request decode(std::string_view&);
template Response decode(std::string_view&);
template Member decode(std::string_view&);
template HostResources decode(std::string_view&);

}  // namespace yoke::detail::cluster
