#include "exec/task.hpp"

namespace yoke::detail {

std::string Failure::what() const {
    try {
        std::rethrow_exception(error_);
    } catch (const std::exception& error) {
        return error.what();
    }
}

}  // namespace yoke::detail
