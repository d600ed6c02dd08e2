#include "platform/error.hpp"

#include <cstdio>
#include <new>

#include <yoke/error.hpp>

#include "support/capacity_error.hpp"

namespace yoke::detail::platform {

ApiError as_api_error(const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const ApiError& own) {
        return own;
    } catch (const CapacityError& cause) {
        return {CL_MEM_OBJECT_ALLOCATION_FAILURE, cause.what()};
    } catch (const DeviceError& cause) {
        const bool lacks_memory = cause.code() == CL_MEM_OBJECT_ALLOCATION_FAILURE;
        return {lacks_memory ? cause.code() : CL_OUT_OF_RESOURCES, cause.what()};
    } catch (const std::bad_alloc&) {
        return {CL_OUT_OF_HOST_MEMORY, "the host has no memory left"};
    } catch (const std::exception& cause) {
        return {CL_OUT_OF_RESOURCES, cause.what()};
    }
}

void print_error(std::string_view text) {
    const std::string line = fmt::format("yoke: {}\n", text);
    (void)std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace yoke::detail::platform
