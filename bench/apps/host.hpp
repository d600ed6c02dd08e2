#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <variant>

#include <yoke/range.hpp>

#include "harness/machine.hpp"

namespace yoke::bench {

/// An array of a Host.
struct ArrayId {
    std::size_t index;
};

using HostArgument = std::variant<int, float, ArrayId>;

/// What an application needs of yoke or of OpenCL, so that one host program runs on either. The
/// caller's memory is free for other use as soon as a call returns.
class Host {
public:
    virtual ~Host() = default;

    /// An array that starts as a copy of the values.
    virtual ArrayId make(std::span<const float> values) = 0;
    virtual ArrayId make(std::span<const int> values) = 0;
    /// One of so many floats, whose contents do not matter.
    virtual ArrayId make_unset(std::size_t floats) = 0;

    /// Sets the first elements of an array from a vector or a span.
    template <class Values>
    void put(ArrayId array, const Values& values) {
        write(array, std::as_bytes(std::span(values)));
    }

    /// Copies the first elements of an array to a vector or a span.
    template <class Values>
    void get(ArrayId array, Values&& values) {
        read(array, std::as_writable_bytes(std::span(values)));
    }

    /// Queues a launch. The range has group sizes, which divide it.
    virtual void run(const std::string& kernel, const Range& range,
                     std::initializer_list<HostArgument> arguments) = 0;

    /// Releases every array.
    virtual void clear() = 0;

protected:
    virtual void write(ArrayId array, std::span<const std::byte> bytes) = 0;
    virtual void read(ArrayId array, std::span<std::byte> bytes) = 0;
};

/// yoke with its defaults, on all of the machine's devices.
[[nodiscard]] std::unique_ptr<Host> make_yoke_host(const Machine& machine,
                                                   const std::string& source);

/// OpenCL on the lead device, as a tutorial would write it.
[[nodiscard]] std::unique_ptr<Host> make_plain_host(const Machine& machine,
                                                    const std::string& source);

/// The same with an expert's changes: buffers are reused, and large transfers cross pinned chunks,
/// which up to eight threads fill if the build has OpenMP.
[[nodiscard]] std::unique_ptr<Host> make_tuned_host(const Machine& machine,
                                                    const std::string& source);

}  // namespace yoke::bench
