#pragma once

// Messages as bytes. All ranks run one version of yoke with one byte order, so plain data goes as
// it lies in memory. Each is there for Request, Response, Member and HostResources.

#include <string>
#include <string_view>

namespace yoke::detail::cluster {

template <class Message>
[[nodiscard]] std::string encode(const Message& message);

/// Takes one off the front. Throws Error if the bytes end too soon, or are no such message.
template <class Message>
[[nodiscard]] Message decode(std::string_view& bytes);

}  // namespace yoke::detail::cluster
