#pragma once

#include <yoke/error.hpp>

namespace yoke::detail {

/// A launch whose arrays no device can hold, even in pieces.
class CapacityError : public ArgumentError {
public:
    using ArgumentError::ArgumentError;
};

}  // namespace yoke::detail
