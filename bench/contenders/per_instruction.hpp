#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <yoke/fl/image.hpp>
#include <yoke/fl/script.hpp>

#include "contenders/plain_program.hpp"

namespace yoke::bench {

/// An FL script in plain OpenCL, with a launch for each instruction and a work-item for each byte.
/// Buffers, masks and arguments are all set up beforehand, and nothing waits between launches.
/// It takes `setactive`, empty textures, function arguments and the kernels of per_instruction.cl.
class PerInstruction {
public:
    PerInstruction(const Device& device, const fl::Script& script, fl::Image input);

    /// Runs the script, and returns the seconds that it took once its input was in place.
    [[nodiscard]] double run_round() const;

    [[nodiscard]] fl::Image result() const;
    [[nodiscard]] std::size_t launches() const { return launches_; }

private:
    struct State {
        cl::Buffer active;
        cl::Buffer mask;
    };

    /// Each adds to `commands_`. A function gives the buffer that is active at its end.
    cl::Buffer add_function(const std::string& name, const cl::Buffer& start);
    void add_launch(const fl::Statement& statement, const State& state);
    cl::Buffer add_operand(const std::string& word);

    [[nodiscard]] cl::Buffer make_texture() const;
    [[nodiscard]] cl::Buffer make_mask(const std::vector<std::string>& channels) const;

    fl::Size size_;
    std::vector<fl::Statement> statements_;
    PlainProgram program_;
    cl::CommandQueue queue_;
    cl::Buffer input_;
    std::map<std::string, cl::Buffer> named_;
    std::vector<std::function<void(const cl::CommandQueue&)>> commands_;
    cl::Buffer result_;
    std::size_t launches_ = 0;
    cl_uint streams_ = 0;
};

}  // namespace yoke::bench
