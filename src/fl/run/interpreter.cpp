#include "fl/run/interpreter.hpp"

#include <deque>
#include <utility>

#include <fmt/core.h>

#include "fl/run/scope.hpp"

namespace yoke::fl::detail {
namespace {

constexpr std::size_t max_depth = 100'000;
constexpr std::uint64_t max_instructions = 10'000'000;

using Kind = Operand::Kind;
using Opcode = Instruction::Opcode;

/// Loops are recursion, so calls are kept on a stack of its own.
class Interpreter {
public:
    /// With no builder it is a dry run: it follows the control flow, and makes no picture.
    Interpreter(const Kernels& kernels, GraphBuilder* builder, std::uint32_t seed,
                std::shared_ptr<ArrayFiles> files, std::function<void(std::string_view)> print)
        : kernels_(kernels),
          builder_(builder),
          streams_(seed),
          files_(std::move(files)),
          print_(std::move(print)) {}

    RunStatus run(const Program& program, Texture input) {
        active_ = std::make_shared<Texture>(std::move(input));
        const auto instance = std::make_shared<Instance>(program, active_, streams_, files_);
        begin_call(instance, *program.main);
        while (!frames_.empty()) {
            Frame& frame = frames_.back();
            const std::vector<Instruction>& body =
                frame.instance->program().functions[frame.function].body;
            if (frame.next == body.size()) {
                leave();
            } else {
                step(frame, body[frame.next]);
            }
        }
        return {instance, active_};
    }

private:
    struct Frame {
        std::shared_ptr<Instance> instance;
        std::size_t function = 0;
        std::size_t next = 0;
        std::vector<Value> arguments{};  ///< Of the next instruction, so far.

        // If it was entered as an argument.
        TexturePtr callers_active{};
        Mask callers_mask{};
        TexturePtr* keep_result = nullptr;
    };

    void begin_call(std::shared_ptr<Instance> instance, std::size_t function) {
        const bool loops = instance->open_calls(function)++ > 0;
        if (loops && builder_ != nullptr) builder_->begin_iteration();
        frames_.push_back({std::move(instance), function});
    }

    void enter(const Frame& caller, const Scope& scope, const Operand& callable) {
        if (frames_.size() == max_depth) {
            scope.fail(callable, fmt::format("calls are nested {} deep, which is the limit; does "
                                             "the recursion through '{}' ever end?",
                                             max_depth, callable.word));
        }
        if (callable.kind == Kind::function) return begin_call(caller.instance, callable.index);
        const Program& script = *caller.instance->program().defines[callable.index].script;
        begin_call(std::make_shared<Instance>(script, active_, streams_, files_), *script.main);
    }

    /// False if the result is yet to be made, by a frame that has been entered.
    bool call(Frame& caller, const Scope& scope, const Operand& callable) {
        const Program& program = caller.instance->program();
        const bool is_once =
            (callable.kind == Kind::function ? program.functions[callable.index].modifiers
                                             : program.defines[callable.index].modifiers)
                .once;
        TexturePtr* const kept = is_once ? &caller.instance->kept_result(callable) : nullptr;
        if (kept != nullptr && *kept) {
            caller.arguments.emplace_back(std::make_shared<Texture>(**kept));
            return true;
        }
        TexturePtr before = std::exchange(
            active_, std::make_shared<Texture>(builder_ != nullptr ? blank_texture() : Texture()));
        enter(caller, scope, callable);
        Frame& callee = frames_.back();
        callee.callers_active = std::move(before);
        callee.callers_mask = std::exchange(mask_, Mask().set());
        callee.keep_result = kept;
        return false;
    }

    void leave() {
        const Frame frame = std::move(frames_.back());
        frames_.pop_back();
        --frame.instance->open_calls(frame.function);
        if (!frame.callers_active) return;
        TexturePtr result = std::exchange(active_, frame.callers_active);
        mask_ = frame.callers_mask;
        if (frame.keep_result != nullptr) {
            *frame.keep_result = std::make_shared<Texture>(*result);
            result = std::make_shared<Texture>(*result);
        }
        frames_.back().arguments.emplace_back(std::move(result));
    }

    /// Goes on from where it left off. False if it has had to enter a function.
    bool evaluate_arguments(Frame& frame, const Scope& scope, const Instruction& instruction) {
        while (frame.arguments.size() < instruction.operands.size()) {
            const Operand& operand = instruction.operands[frame.arguments.size()];
            Instance& instance = *frame.instance;
            if (operand.is_callable()) {
                if (!call(frame, scope, operand)) return false;
            } else if (operand.is_number()) {
                frame.arguments.emplace_back(scope.number(operand));
            } else if (operand.kind == Kind::array) {
                // A dry run runs no kernel, so it need not fill the array.
                frame.arguments.emplace_back(
                    builder_ != nullptr ? &instance.own_array(operand.index) : nullptr);
            } else if (operand.kind == Kind::texture) {
                frame.arguments.emplace_back(instance.texture(operand.index, builder_));
            } else {
                frame.arguments.emplace_back(operand.kind == Kind::input ? instance.input()
                                                                         : active_);
            }
        }
        return true;
    }

    void step(Frame& frame, const Instruction& instruction) {
        const Scope scope(*frame.instance, frame.function, instruction);
        const Opcode opcode = instruction.opcode;
        const bool changes_texture = opcode == Opcode::kernel || opcode == Opcode::setactive ||
                                     opcode == Opcode::rnd || opcode == Opcode::urnd ||
                                     opcode == Opcode::arrange;
        if (changes_texture && !evaluate_arguments(frame, scope, instruction)) return;
        if (++executed_ > max_instructions) {
            fail_at(instruction.place,
                    fmt::format("the script has run {} instructions, which is the limit",
                                max_instructions));
        }
        ++frame.next;
        switch (opcode) {
            case Opcode::jmp:
                return enter(frame, scope, instruction.operands[0]);
            case Opcode::blt:
            case Opcode::ble:
            case Opcode::bgt:
            case Opcode::bge:
                if (scope.branches()) enter(frame, scope, instruction.operands[2]);
                return;
            case Opcode::def:
            case Opcode::gdef:
                return scope.define();
            case Opcode::inc:
            case Opcode::dec:
            case Opcode::multiply:
            case Opcode::divide:
                return scope.update();
            case Opcode::arrset:
                return scope.arrset();
            case Opcode::print:
                if (const std::string line = scope.print(); print_) print_(line);
                return;
            default:
                change_texture(scope, instruction, std::exchange(frame.arguments, {}));
        }
    }

    void change_texture(const Scope& scope, const Instruction& instruction,
                        const std::vector<Value>& arguments) try {
        const TexturePtr* const named =
            arguments.empty() ? nullptr : std::get_if<TexturePtr>(arguments.data());
        const auto channel = [&](std::size_t a) {
            return scope.channel(instruction.operands[a], std::get<Decimal>(arguments[a]));
        };
        if (instruction.opcode == Opcode::kernel) {
            run_kernel(scope, instruction, arguments);
        } else if (instruction.opcode == Opcode::setactive) {
            if (named != nullptr) active_ = *named;
            mask_.reset();
            for (std::size_t a = named != nullptr ? 1 : 0; a < arguments.size(); ++a)
                mask_.set(channel(a));
        } else if (instruction.opcode == Opcode::arrange) {
            const Texture old = *active_;
            for (std::size_t a = 0; a < arguments.size(); ++a)
                active_->channels[a] = old.channels[channel(a)];
            if (builder_ != nullptr) builder_->compute_if_due(*active_);
        } else if (const Stream stream = streams_.next(); builder_ != nullptr) {
            builder_->fill_randomly(named != nullptr ? **named : *active_, mask_,
                                    instruction.opcode == Opcode::urnd, stream.key);
        }
    } catch (const ArgumentError& error) {
        fail_at(instruction.place, error.what());
    }

    void run_kernel(const Scope& scope, const Instruction& instruction,
                    const std::vector<Value>& arguments) {
        const Dialect dialect = scope.instance().program().dialect;
        const auto custom = kernels_.custom(instruction.name);
        const Builtin* const builtin =
            custom ? nullptr : Kernels::builtin(instruction.name, arguments.size(), dialect);
        const std::vector<Slot>& slots = custom ? custom->slots() : builtin->slots;
        if (slots.size() != arguments.size())
            fail_at(instruction.place, "another thread replaced this kernel during the run");
        for (std::size_t s = 0; s < slots.size(); ++s) {
            if (builder_ == nullptr && custom && custom->may_write(s) &&
                std::holds_alternative<ByteString*>(arguments[s]))
                scope.instance().forget_elements(instruction.operands[s].index);
            if (slots[s].kind != Slot::Kind::integer) continue;
            const std::int64_t value = std::get<Decimal>(arguments[s]).rounded();
            if (value >= slots[s].min && value <= slots[s].max) continue;
            scope.fail(instruction.operands[s],
                       fmt::format("{} is out of range: '{}' takes {} to {} here", value,
                                   instruction.name, slots[s].min, slots[s].max));
        }
        if (builder_ == nullptr) return;
        if (custom) return custom->run(*builder_, *active_, mask_, arguments);
        builder_->apply(*builtin, *active_, mask_, arguments);
    }

    const Kernels& kernels_;
    GraphBuilder* builder_;
    Streams streams_;
    std::shared_ptr<ArrayFiles> files_;
    std::function<void(std::string_view)> print_;
    std::deque<Frame> frames_;
    TexturePtr active_;
    Mask mask_ = Mask().set();
    std::uint64_t executed_ = 0;
};

}  // namespace

RunStatus interpret(const Program& program, const Kernels& kernels, GraphBuilder& builder,
                    Texture input, std::uint32_t seed,
                    const std::function<void(std::string_view)>& print) {
    const auto files = std::make_shared<ArrayFiles>();
    // No pixel affects a script's control flow, so a dry run finds runaway recursion before any
    // device has work.
    try {
        (void)Interpreter(kernels, nullptr, seed, files, {}).run(program, {});
    } catch (const UnknownElement&) {
        // What a custom kernel wrote may affect the control flow, so the run itself must find its
        // faults.
    } catch (const ScriptError&) {
        // Its lines are what a user would debug it by.
        if (print) (void)Interpreter(kernels, nullptr, seed, files, print).run(program, {});
        throw;
    }
    return Interpreter(kernels, &builder, seed, files, print).run(program, std::move(input));
}

}  // namespace yoke::fl::detail
