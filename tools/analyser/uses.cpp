#include "uses.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include "assembly.hpp"
#include "frontend.hpp"
#include "ir.hpp"

namespace yoke::analyser {
namespace {

using detail::KernelUses;

constexpr unsigned group_memory_space = 3;

/// The starts of the symbols that clang gives to built-ins without mangling them.
constexpr auto unmangled_builtins = std::to_array<std::string_view>(
    {"__translate_sampler_initializer", "__to_global", "__to_private", "__read_pipe_",
     "__write_pipe_", "__reserve_", "__commit_", "__get_pipe_"});

bool is_program_state(const llvm::GlobalVariable& variable) {
    return variable.getAddressSpace() == global_space && !variable.isConstant();
}

/// Whether an address may be kept, and so reach a kernel that does not name its variable.
bool address_escapes(const llvm::Value& variable) {
    for (std::vector<const llvm::Value*> pending{&variable}; !pending.empty();) {
        const llvm::Value* const address = pending.back();
        pending.pop_back();
        for (const llvm::User* user : address->users()) {
            const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
            if (llvm::isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator>(user)) {
                pending.push_back(user);
            } else if (store != nullptr
                           ? store->getValueOperand() == address
                           : !llvm::isa<llvm::LoadInst>(user) &&
                                 (!called_builtin(*user) || user->getType()->isPointerTy())) {
                return true;
            }
        }
    }
    return false;
}

void note_builtin(std::string_view name, KernelUses& uses) {
    const bool is_linear_id = name == "get_global_linear_id";
    uses.global_size |= is_linear_id || name == "get_global_size" || name == "get_num_groups";
    uses.global_offset |= is_linear_id || name == "get_global_offset" || name == "get_group_id";
    for (const std::string_view part : {"group", "local", "barrier"})
        uses.groups |= name.find(part) != std::string_view::npos;
}

void note_declaration(const llvm::Function& function, KernelUses& uses) {
    const std::string_view symbol = function.getName();
    if (const std::optional<Builtin> builtin = demangle(symbol)) {
        note_builtin(builtin->name, uses);
        uses.driver_internals |= builtin->name.starts_with('_');
    } else if (symbol == "__to_local") {
        uses.groups = true;
    } else if (function.isIntrinsic()) {
        uses.driver_internals |= function.isTargetIntrinsic();
    } else if (symbol != "printf" && symbol != device_value_function &&
               !function.hasFnAttribute(assembly_attribute)) {
        uses.driver_internals |= std::ranges::none_of(
            unmangled_builtins, [&](std::string_view start) { return symbol.starts_with(start); });
    }
}

/// Whether it is an atomic or a fence that may hold for less than a device.
bool has_narrow_scope(const llvm::CallBase& call) {
    constexpr std::uint64_t device_scope = 2;
    constexpr std::uint64_t all_devices_scope = 3;
    if (!called_builtin(call) || !call.getCalledFunction()->getName().contains("memory_scope"))
        return false;
    const auto* scope = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(call.arg_size() - 1));
    return scope == nullptr ||
           (!scope->equalsInt(device_scope) && !scope->equalsInt(all_devices_scope));
}

void note_definition(const llvm::Function& function, KernelUses& uses) {
    uses.groups |= function.hasMetadata("reqd_work_group_size");
    for (const llvm::Argument& argument : function.args()) {
        const llvm::Type& type = *argument.getType();
        uses.groups |= type.isPointerTy() && type.getPointerAddressSpace() == group_memory_space;
    }
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
        const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        if (call == nullptr) continue;
        uses.driver_internals |= call->isInlineAsm();
        uses.groups |= has_narrow_scope(*call);
    }
}

}  // namespace

std::vector<const llvm::GlobalObject*> reached_from(const llvm::Function& function) {
    llvm::SetVector<const llvm::Constant*> constants;
    const auto add_operands = [&](const llvm::User& user) {
        for (const llvm::Value* operand : user.operand_values()) {
            if (const auto* constant = llvm::dyn_cast<llvm::Constant>(operand))
                constants.insert(constant);
        }
    };
    constants.insert(&function);
    std::vector<const llvm::GlobalObject*> reached;
    // NOLINTNEXTLINE(modernize-loop-convert): the set grows.
    for (std::size_t next = 0; next < constants.size(); ++next) {
        const llvm::Constant* const constant = constants[next];
        if (const auto* object = llvm::dyn_cast<llvm::GlobalObject>(constant))
            reached.push_back(object);
        add_operands(*constant);
        if (const auto* code = llvm::dyn_cast<llvm::Function>(constant))
            llvm::for_each(llvm::instructions(*code), add_operands);
    }
    return reached;
}

KernelUses uses_of(const llvm::Function& kernel) {
    KernelUses uses;
    uses.is_known = true;
    const llvm::Module& module = *kernel.getParent();
    uses.driver_internals = !module.getModuleInlineAsm().empty();
    uses.program_state = llvm::any_of(module.globals(), [](const llvm::GlobalVariable& variable) {
        return is_program_state(variable) && address_escapes(variable);
    });
    for (const llvm::GlobalObject* const object : reached_from(kernel)) {
        if (const auto* function = llvm::dyn_cast<llvm::Function>(object)) {
            (function->isDeclaration() ? note_declaration : note_definition)(*function, uses);
        } else if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(object)) {
            uses.program_state |= is_program_state(*variable);
            uses.groups |= variable->getAddressSpace() == group_memory_space;
            uses.driver_internals |= variable->isDeclaration();
        }
    }
    return uses;
}

}  // namespace yoke::analyser
