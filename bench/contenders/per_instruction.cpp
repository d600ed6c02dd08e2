#include "contenders/per_instruction.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "harness/timing.hpp"

namespace yoke::bench {
namespace {

constexpr const char* instruction_source =
#include "per_instruction.cl.inc"
    ;

/// Between an image's RGBA and the BGRA that FL's kernels see.
void swap_red_and_blue(std::vector<std::uint8_t>& bytes) {
    for (std::size_t i = 0; i < bytes.size(); i += 4) std::swap(bytes[i], bytes[i + 2]);
}

bool is_number(const std::string& word) {
    return std::isdigit(static_cast<unsigned char>(word.front())) != 0;
}

}  // namespace

PerInstruction::PerInstruction(const Device& device, const fl::Script& script, fl::Image input)
    : size_(input.size),
      statements_(script.statements()),
      program_(device, instruction_source, "-cl-fp32-correctly-rounded-divide-sqrt"),
      queue_(program_.make_queue()),
      input_(make_texture()),
      named_{{"in", make_texture()}} {
    swap_red_and_blue(input.rgba);
    queue_.enqueueWriteBuffer(input_, CL_TRUE, 0, size_.bytes(), input.rgba.data());
    result_ = add_function("Main", named_.at("in"));
}

double PerInstruction::run_round() const {
    for (const auto& [name, texture] : named_) {
        if (name == "in")
            queue_.enqueueCopyBuffer(input_, texture, 0, 0, size_.bytes());
        else
            queue_.enqueueFillBuffer(texture, cl_uint{0}, 0, size_.bytes());
    }
    queue_.finish();
    return seconds_of([&] {
        for (const auto& command : commands_) command(queue_);
        queue_.finish();
    });
}

fl::Image PerInstruction::result() const {
    fl::Image image{size_, std::vector<std::uint8_t>(size_.bytes())};
    queue_.enqueueReadBuffer(result_, CL_TRUE, 0, size_.bytes(), image.rgba.data());
    swap_red_and_blue(image.rgba);
    return image;
}

cl::Buffer PerInstruction::add_function(const std::string& name, const cl::Buffer& start) {
    State state{start, make_mask({"0", "1", "2", "3"})};
    for (const fl::Statement& statement : statements_) {
        if (statement.function != name) continue;
        if (statement.name != "setactive") {
            add_launch(statement, state);
            continue;
        }
        if (!is_number(statement.arguments.at(0)))
            state.active = add_operand(statement.arguments[0]);
        state.mask = make_mask(statement.arguments);
    }
    return state.active;
}

void PerInstruction::add_launch(const fl::Statement& statement, const State& state) {
    const std::size_t bytes = size_.bytes();
    cl::Kernel kernel = program_.make_kernel(statement.name);
    std::vector<cl::Buffer> held{state.active, state.mask};
    cl_uint position = 0;
    const auto pass = [&](const auto& value) { kernel.setArg(position++, value); };
    pass(state.active);
    pass(cl_int3{{static_cast<cl_int>(size_.width), static_cast<cl_int>(size_.height), 1, 0}});
    pass(4);
    pass(255.F);
    pass(state.mask);
    for (const std::string& word : statement.arguments) {
        if (is_number(word))
            pass(std::stof(word));
        else
            pass(held.emplace_back(add_operand(word)));
    }
    if (statement.name == "urnd") pass(++streams_);
    if (statement.name == "perlin") {
        pass(held.emplace_back(make_texture()));
        commands_.emplace_back([=, from = state.active](const cl::CommandQueue& queue) {
            queue.enqueueCopyBuffer(from, held.back(), 0, 0, bytes);
        });
    }
    // A kernel does not keep its buffers alive.
    commands_.emplace_back([kernel, bytes, held](const cl::CommandQueue& queue) {
        queue.enqueueNDRangeKernel(kernel, cl::NullRange, bytes);
    });
    ++launches_;
}

cl::Buffer PerInstruction::add_operand(const std::string& word) {
    if (std::ranges::count(statements_, word, &fl::Statement::function) == 0) {
        if (!named_.contains(word)) named_[word] = make_texture();
        return named_[word];
    }
    cl::Buffer blank = make_texture();
    commands_.emplace_back([blank, bytes = size_.bytes()](const cl::CommandQueue& queue) {
        queue.enqueueFillBuffer(blank, cl_uint{0}, 0, bytes);
    });
    return add_function(word, blank);
}

cl::Buffer PerInstruction::make_texture() const {
    return {program_.context(), CL_MEM_READ_WRITE, size_.bytes()};
}

cl::Buffer PerInstruction::make_mask(const std::vector<std::string>& channels) const {
    std::array<cl_uchar, 4> enabled{};
    for (const std::string& word : channels)
        if (is_number(word)) enabled.at(std::stoul(word)) = 1;
    return {program_.context(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, enabled.size(),
            enabled.data()};
}

}  // namespace yoke::bench
