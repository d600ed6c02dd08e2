#include "platform/kernel.hpp"

#include <algorithm>
#include <array>

#include "platform/answer.hpp"
#include "platform/device.hpp"
#include "platform/entry.hpp"
#include "platform/sampler.hpp"
#include "support/scalar.hpp"

namespace yoke::detail::platform {
namespace {

/// One argument, on its way to a parameter.
struct GivenArgument {
    const KernelObject& kernel;
    const Parameter& parameter;
    std::size_t size;
    const void* value;

    template <class... Values>
    void require(bool holds, cl_int code, fmt::format_string<Values...> cause,
                 Values&&... values) const {
        if (holds) return;
        fail(code, "kernel '{}', argument '{}': {}", kernel.built.name, describe(parameter),
             fmt::format(cause, std::forward<Values>(values)...));
    }

    void require_size(std::size_t wanted) const {
        require(size == wanted, CL_INVALID_ARG_SIZE, "it takes {} bytes, but was given {}", wanted,
                size);
    }

    template <class Pointer>
    [[nodiscard]] Pointer handle() const {
        require_size(sizeof(void*));
        Pointer given = nullptr;
        if (value != nullptr) std::memcpy(static_cast<void*>(&given), value, sizeof(void*));
        return given;
    }

    [[nodiscard]] KernelObject::Value as_local() const {
        require(value == nullptr, CL_INVALID_ARG_VALUE,
                "local memory takes a size, and a null value");
        require(size > 0, CL_INVALID_ARG_SIZE, "the size is 0");
        return KernelArgument(LocalBytes{size});
    }

    [[nodiscard]] KernelObject::Value as_buffer() const {
        auto* const given = handle<cl_mem>();
        if (given == nullptr) return KernelObject::NullBuffer();
        Memory& buffer = buffer_from(given);
        require(buffer.context() == kernel.context(), CL_INVALID_MEM_OBJECT,
                "the buffer belongs to another context");
        return buffer.shared();
    }

    [[nodiscard]] KernelObject::Value as_image() const {
        require(value != nullptr, CL_INVALID_ARG_VALUE, "the value is null");
        Memory& image = image_from(handle<cl_mem>());
        require(image.context() == kernel.context(), CL_INVALID_MEM_OBJECT,
                "the image belongs to another context");
        if (image.pixels->shape.kind != parameter.image->kind)
            require(false, CL_INVALID_ARG_VALUE, "it was given an {}",
                    describe(image.pixels->shape));
        const cl_mem_flags forbidding = parameter.is_const ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY;
        require((image.flags & forbidding) == 0, CL_INVALID_ARG_VALUE,
                "the image's flags forbid that access");
        return image.shared();
    }

    [[nodiscard]] KernelObject::Value as_sampler() const {
        require(value != nullptr, CL_INVALID_ARG_VALUE, "the value is null");
        const SamplerObject& sampler = SamplerObject::from(handle<cl_sampler>());
        require(sampler.context() == kernel.context(), CL_INVALID_SAMPLER,
                "the sampler belongs to another context");
        return KernelArgument(bytes_of(sampler_bits(sampler.value)));
    }

    [[nodiscard]] KernelObject::Value as_value() const {
        require(value != nullptr, CL_INVALID_ARG_VALUE, "the value is null");
        require_size(parameter.type.size);
        const auto* const first = static_cast<const std::byte*>(value);
        return KernelArgument(Bytes(first, first + size));
    }

    [[nodiscard]] KernelObject::Value converted() const {
        if (parameter.image) return as_image();
        if (parameter.is_sampler) return as_sampler();
        if (parameter.space == AddressSpace::local) return as_local();
        return parameter.space == AddressSpace::value ? as_value() : as_buffer();
    }
};

const Parameter& parameter_at(const KernelObject& kernel, cl_uint index) {
    const std::vector<Parameter>& all = kernel.signature.parameters;
    require(index < all.size(), CL_INVALID_ARG_INDEX,
            "kernel '{}' has {} parameters, so none has the index {}", kernel.built.name,
            all.size(), index);
    return all[index];
}

void set_kernel_arg(cl_kernel handle, cl_uint index, std::size_t size, const void* value) {
    KernelObject& kernel = KernelObject::from(handle);
    const GivenArgument given{kernel, parameter_at(kernel, index), size, value};
    kernel.arguments[index] = given.converted();
}

cl_kernel create_kernel(cl_program handle, const char* name) {
    ProgramObject& program = ProgramObject::from(handle);
    const auto executable = program.executable();
    require(name != nullptr, CL_INVALID_VALUE, "the name is null");
    require(executable->lead_build().kernel(name) != nullptr, CL_INVALID_KERNEL_NAME,
            "the program has no kernel '{}'", name);
    return std::make_shared<KernelObject>(program.shared(), executable, name)->publish();
}

void create_all_kernels(cl_program handle, cl_uint room, cl_kernel* kernels, cl_uint* count) {
    const auto executable = ProgramObject::from(handle).executable();
    const std::vector<BuiltKernel>& all = executable->lead_build().module->kernels();
    require(kernels == nullptr || room >= all.size(), CL_INVALID_VALUE,
            "the program has {} kernels, but there is room for {}", all.size(), room);
    for (std::size_t k = 0; kernels != nullptr && k < all.size(); ++k)
        kernels[k] = create_kernel(handle, all[k].name.c_str());
    if (count != nullptr) *count = static_cast<cl_uint>(all.size());
}

void get_kernel_info(cl_kernel handle, cl_kernel_info name, std::size_t room, void* value,
                     std::size_t* size) {
    const KernelObject& kernel = KernelObject::from(handle);
    const Answer answer(room, value, size);
    switch (name) {
        case CL_KERNEL_FUNCTION_NAME:
            return answer.text(kernel.built.name);
        case CL_KERNEL_NUM_ARGS:
            return answer.as<cl_uint>(static_cast<cl_uint>(kernel.arguments.size()));
        case CL_KERNEL_REFERENCE_COUNT:
            return answer.as<cl_uint>(kernel.count());
        case CL_KERNEL_CONTEXT:
            return answer.as<cl_context>(kernel.context()->handle());
        case CL_KERNEL_PROGRAM:
            return answer.as<cl_program>(kernel.program->handle());
        case CL_KERNEL_ATTRIBUTES:
            return answer.text(kernel.signature.attributes);
        default:
            refuse_query(name);
    }
}

void get_work_group_info(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name,
                         std::size_t room, void* value, std::size_t* size) {
    const KernelObject& kernel = KernelObject::from(handle);
    if (device != nullptr) require_device(device);
    const BuiltKernel& built = kernel.built;
    const Answer answer(room, value, size);
    switch (name) {
        case CL_KERNEL_WORK_GROUP_SIZE:
            return answer.as<std::size_t>(built.reported_group_size);
        case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
            return answer.list(
                std::vector<std::size_t>(built.required_group.begin(), built.required_group.end()));
        case CL_KERNEL_LOCAL_MEM_SIZE:
            return answer.as<cl_ulong>(kernel.local_bytes());
        case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
            return answer.as<std::size_t>(built.preferred_group_multiple);
        case CL_KERNEL_PRIVATE_MEM_SIZE:
            return answer.as<cl_ulong>(built.private_memory);
        default:
            refuse_query(name);
    }
}

void get_argument_info(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, std::size_t room,
                       void* value, std::size_t* size) {
    // These are in the order of yoke's own enumerations.
    constexpr std::array<cl_uint, 4> spaces{
        CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ADDRESS_CONSTANT,
        CL_KERNEL_ARG_ADDRESS_LOCAL};
    constexpr std::array<cl_uint, 3> accesses{CL_KERNEL_ARG_ACCESS_READ_ONLY,
                                              CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
                                              CL_KERNEL_ARG_ACCESS_READ_WRITE};
    const KernelObject& kernel = KernelObject::from(handle);
    const Parameter& parameter = parameter_at(kernel, index);
    require(kernel.program->has_argument_info(), CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            "the program was built without -cl-kernel-arg-info");
    const bool is_pointer = parameter.space != AddressSpace::value && !parameter.image;
    const Answer answer(room, value, size);
    switch (name) {
        case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
            return answer.as<cl_uint>(spaces[static_cast<std::size_t>(parameter.space)]);
        case CL_KERNEL_ARG_ACCESS_QUALIFIER:
            return answer.as<cl_uint>(
                parameter.image ? accesses[static_cast<std::size_t>(parameter.image->access)]
                                : CL_KERNEL_ARG_ACCESS_NONE);
        case CL_KERNEL_ARG_TYPE_NAME:
            return answer.text(parameter.type_name + (is_pointer ? "*" : ""));
        case CL_KERNEL_ARG_TYPE_QUALIFIER:
            return answer.as<cl_kernel_arg_type_qualifier>(kernel.signature.qualifiers[index]);
        case CL_KERNEL_ARG_NAME:
            return answer.text(parameter.name);
        default:
            refuse_query(name);
    }
}

}  // namespace

KernelObject::KernelObject(std::shared_ptr<ProgramObject> of,
                           std::shared_ptr<BackgroundProgram> from, const std::string& name)
    : ObjectOf(of->context()),
      program(std::move(of)),
      executable(std::move(from)),
      built(*executable->lead_build().kernel(name)),
      signature(executable->lead_build().signatures.at(name)),
      arguments(signature.parameters.size()) {
    ++program->kernels;
}

const std::shared_ptr<KernelState>& KernelObject::state() {
    const std::lock_guard lock(mutex_);
    if (!state_) {
        const std::shared_ptr<ProgramState>& owner = executable->state();
        state_ = {owner, &owner->kernel(built.name)};
    }
    return state_;
}

std::uint64_t KernelObject::local_bytes() const {
    std::uint64_t bytes = built.local_memory;
    for (const Value& argument : arguments) {
        if (const auto* local = std::get_if<LocalBytes>(std::get_if<KernelArgument>(&argument)))
            bytes += local->size;
    }
    return bytes;
}

void add_kernel_entries(cl_icd_dispatch& table) {
    YOKE_ENTRY(table, clCreateKernel, create_kernel);
    YOKE_ENTRY(table, clCreateKernelsInProgram, create_all_kernels);
    YOKE_ENTRY(table, clRetainKernel, KernelObject::retain_handle);
    YOKE_ENTRY(table, clReleaseKernel, KernelObject::release_handle);
    YOKE_ENTRY(table, clSetKernelArg, set_kernel_arg);
    YOKE_ENTRY(table, clGetKernelInfo, get_kernel_info);
    YOKE_ENTRY(table, clGetKernelWorkGroupInfo, get_work_group_info);
    YOKE_ENTRY(table, clGetKernelArgInfo, get_argument_info);
}

}  // namespace yoke::detail::platform
