#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "program/variant.hpp"

namespace yoke::detail {

/// Defines YOKE_HELPER, which starts each function that yoke adds to a program. OpenCL C 1.1 has no
/// `static`, and C++ for OpenCL defines no __OPENCL_C_VERSION__.
inline constexpr std::string_view helper_qualifiers =
    R"(#if __OPENCL_C_VERSION__ >= 120 || defined(__OPENCL_CPP_VERSION__)
#define YOKE_HELPER static inline __attribute__((unused))
#else
#define YOKE_HELPER inline __attribute__((always_inline))
#endif
)";

/// A prelude makes a built-in's name a macro for a name of its own, which starts so.
inline constexpr std::string_view replacement_prefix = "yoke_";

/// The names of the hidden parameters, and of their type, start so.
inline constexpr std::string_view range_name_prefix = "yoke_range_";

/// The hidden parameters of RangeSource::arguments. Each is a `ulong`. For each dimension they are
/// the size and the count of groups, if the variant has the size, and then the offset and the
/// command's first group, if it has the offset.
struct RangeParameters {
    explicit RangeParameters(const Variant& variant);

    std::size_t count = 0;
    std::string declarations;  ///< With commas between them.
    std::string names;
    std::vector<std::string_view> built_ins;  ///< Those that need them in scope.
};

/// Text to put before a program so that a command of a launch reads every id and size built-in as
/// the whole launch would. `has_own_linear_id` says that the program has a function by the name of
/// that built-in, as it may before OpenCL C 2.0.
[[nodiscard]] std::string range_prelude(const Variant& variant, bool has_own_linear_id);

}  // namespace yoke::detail
