#pragma once

#include <stdexcept>

namespace yoke::cli {

/// A command line that is wrong whatever the files and devices hold. It gives exit status 2.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace yoke::cli
