// The part of OpenclBackend that builds programs.

#include <sstream>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "device/compiler_lifetime.hpp"
#include "device/opencl/backend.hpp"
#include "support/text.hpp"

// It is of OpenCL 2.1, which the headers are not asked for, and which an old loader lacks.
extern "C" [[gnu::weak]] cl_int clGetKernelSubGroupInfo(cl_kernel, cl_device_id, cl_uint,
                                                        std::size_t, const void*, std::size_t,
                                                        void*, std::size_t*);

namespace yoke::detail::opencl {
namespace {

using SubGroupQuery = decltype(&clGetKernelSubGroupInfo);

/// Null if there is none. The loader would jump through an older driver's table without looking.
SubGroupQuery sub_group_query(const cl::Device& device, const DeviceInfo& info) {
    if (info.version >= "OpenCL 2.1") return clGetKernelSubGroupInfo;
    if (device.getInfo<CL_DEVICE_EXTENSIONS>().find("_subgroups") == std::string::npos)
        return nullptr;
    cl_platform_id platform = nullptr;
    clGetDeviceInfo(device(), CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                    static_cast<void*>(&platform), nullptr);
    return reinterpret_cast<SubGroupQuery>(
        clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelSubGroupInfoKHR"));
}

std::string driver_flags(std::string flags, const Quirks& quirks) {
    if (const std::size_t at = flags.find(exact_rounding_flag); at != std::string::npos)
        flags.replace(at, exact_rounding_flag.size(), quirks.exact_rounding_flags);
    const std::string_view rest = trim(flags);
    return rest.empty() ? quirks.flags : fmt::format("{} {}", quirks.flags, rest);
}

std::string driver_text(std::string_view text, std::string_view flags, const Quirks& quirks) {
    const bool needs_prelude = flags.find("-cl-std=CL1.") != std::string_view::npos &&
                               text.find("wait_group_events") != std::string_view::npos;
    return fmt::format("{}{}", needs_prelude ? quirks.group_wait_prelude : "", text);
}

/// Gives what `build()` does, and calls it again after a failure that may be no fault of the text.
template <class Function>
std::unique_ptr<Module> despite_cache_races(const Quirks& quirks, Function build) {
    constexpr int max_tries = 4;
    for (int tries = 1;; ++tries) {
        try {
            return build();
        } catch (const BuildError& failure) {
            // Such a log is one line, which says that the device failed.
            const std::string_view log = failure.what();
            if (!quirks.races_on_its_cache || tries == max_tries || !log.starts_with("Device "))
                throw;
        }
    }
}

/// CL_KERNEL_ARG_TYPE_PIPE, which is of OpenCL 2.0.
constexpr cl_bitfield pipe_qualifier = 1 << 3;

ImageParameter::Access access_of(cl_kernel_arg_access_qualifier qualifier) {
    using enum ImageParameter::Access;
    if (qualifier == CL_KERNEL_ARG_ACCESS_WRITE_ONLY) return write_only;
    return qualifier == CL_KERNEL_ARG_ACCESS_READ_WRITE ? read_write : read_only;
}

AddressSpace space_of(cl_kernel_arg_address_qualifier qualifier) {
    switch (qualifier) {
        case CL_KERNEL_ARG_ADDRESS_GLOBAL:
            return AddressSpace::global;
        case CL_KERNEL_ARG_ADDRESS_CONSTANT:
            return AddressSpace::constant;
        case CL_KERNEL_ARG_ADDRESS_LOCAL:
            return AddressSpace::local;
        default:
            return AddressSpace::value;
    }
}

RawParameter read_parameter(const cl::Kernel& kernel, cl_uint index, std::string_view device) {
    const auto query = [&](cl_kernel_arg_info name, auto value) {
        check(kernel.getArgInfo(index, name, &value), "clGetKernelArgInfo", device);
        return value;
    };
    RawParameter parameter;
    parameter.name = original_name(query(CL_KERNEL_ARG_NAME, std::string()));
    parameter.type_name = query(CL_KERNEL_ARG_TYPE_NAME, std::string());
    parameter.space = space_of(query(CL_KERNEL_ARG_ADDRESS_QUALIFIER, cl_uint()));
    const cl_uint access = query(CL_KERNEL_ARG_ACCESS_QUALIFIER, cl_uint());
    parameter.has_access = access != CL_KERNEL_ARG_ACCESS_NONE;
    parameter.access = access_of(access);
    parameter.qualifiers = query(CL_KERNEL_ARG_TYPE_QUALIFIER, cl_bitfield());
    if (parameter.has_access || parameter.type_name == "sampler_t") {
        // Drivers place these in global or constant memory, but they are no pointers.
        parameter.space = AddressSpace::value;
        if ((parameter.qualifiers & pipe_qualifier) != 0) parameter.type_name.insert(0, "pipe ");
    } else if (parameter.space != AddressSpace::value) {
        parameter.is_const = parameter.space == AddressSpace::constant ||
                             (parameter.qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
        if (parameter.type_name.ends_with('*')) parameter.type_name.pop_back();
        while (parameter.type_name.ends_with(' ')) parameter.type_name.pop_back();
    }
    return parameter;
}

BuiltKernel describe(const cl::Kernel& kernel, const cl::Device& device, std::string_view name,
                     bool from_source) {
    const auto query = [&](cl_kernel_work_group_info what, auto value) {
        check(kernel.getWorkGroupInfo(device, what, &value), "clGetKernelWorkGroupInfo", name);
        return value;
    };
    BuiltKernel built;
    built.name = original_name(kernel.getInfo<CL_KERNEL_FUNCTION_NAME>());
    built.max_group_size = query(CL_KERNEL_WORK_GROUP_SIZE, std::size_t());
    built.reported_group_size = built.max_group_size;
    built.preferred_group_multiple =
        query(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, std::size_t());
    built.private_memory = query(CL_KERNEL_PRIVATE_MEM_SIZE, cl_ulong());
    if (from_source) built.attributes = kernel.getInfo<CL_KERNEL_ATTRIBUTES>();
    built.local_memory = query(CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong());
    const auto required = query(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, std::array<std::size_t, 3>());
    std::ranges::copy(required, built.required_group.begin());
    const cl_uint count = from_source ? kernel.getInfo<CL_KERNEL_NUM_ARGS>() : 0;
    for (cl_uint i = 0; i < count; ++i) built.parameters.push_back(read_parameter(kernel, i, name));
    if (count == 1 && built.parameters[0].name == filler_parameter) built.parameters.clear();
    return built;
}

}  // namespace

class OpenclBackend::OpenclModule final : public Module {
public:
    OpenclModule(OpenclBackend& backend, cl::Program program)
        : backend_(backend), program_(std::move(program)) {}

    ~OpenclModule() override {
        const auto driver = backend_.enter_driver();
        for (const BuiltKernel& kernel : kernels_) backend_.kernels_.remove(kernel.id);
        program_ = {};
    }

    void add(cl::Kernel handle, BuiltKernel built) {
        auto kernel = std::make_unique<Kernel>();
        kernel->parameters = handle.getInfo<CL_KERNEL_NUM_ARGS>();
        kernel->handle = std::move(handle);
        if (backend_.quirks_.serialises_shapes) {
            const std::lock_guard lock(backend_.serialisers_mutex_);
            kernel->serialiser = &backend_.serialisers_[built.name];
        }
        built.id = backend_.kernels_.add(std::move(kernel));
        kernels_.push_back(std::move(built));
    }

    [[nodiscard]] const std::vector<BuiltKernel>& kernels() const override { return kernels_; }

    [[nodiscard]] std::string binary() const override {
        const auto driver = backend_.enter_driver();
        cl::Program::Binaries binaries;
        check(program_.getInfo(CL_PROGRAM_BINARIES, &binaries), "fetching a binary",
              backend_.info_.name);
        return binaries.empty() ? std::string()
                                : std::string(binaries[0].begin(), binaries[0].end());
    }

    [[nodiscard]] std::string log() const override {
        const auto driver = backend_.enter_driver();
        const std::string_view ignored = backend_.quirks_.ignored_warning;
        std::istringstream lines(program_.getBuildInfo<CL_PROGRAM_BUILD_LOG>(backend_.device_));
        std::string log;
        for (std::string line; std::getline(lines, line);) {
            if (ignored.empty() || line.find(ignored) == std::string::npos) log += line + '\n';
        }
        return log;
    }

    [[nodiscard]] std::uint64_t sub_group_size(KernelId id, std::size_t dimensions,
                                               const Sizes& group) const override {
        constexpr cl_uint max_sub_group_size_for_ndrange = 0x2033;
        const auto driver = backend_.enter_driver();
        const SubGroupQuery query = sub_group_query(backend_.device_, backend_.info_);
        const std::array<std::size_t, 3> local{group[0], group[1], group[2]};
        std::size_t size = 0;
        const bool is_told = query != nullptr &&
                             query(backend_.kernels_[id].handle(), backend_.device_(),
                                   max_sub_group_size_for_ndrange, dimensions * sizeof(std::size_t),
                                   local.data(), sizeof(size), &size, nullptr) == CL_SUCCESS;
        return is_told ? size : 0;
    }

private:
    OpenclBackend& backend_;
    cl::Program program_;
    std::vector<BuiltKernel> kernels_;
};

void OpenclBackend::check_build(cl_int code, std::string_view call, const cl::Program& program,
                                std::string_view flags) const {
    if (code == CL_INVALID_BUILD_OPTIONS || code == CL_INVALID_COMPILER_OPTIONS ||
        code == CL_INVALID_LINKER_OPTIONS)
        throw BuildError(fmt::format("{} '{}'", bad_flags_preface, flags));
    if (code == CL_BUILD_PROGRAM_FAILURE || code == CL_COMPILE_PROGRAM_FAILURE ||
        code == CL_LINK_PROGRAM_FAILURE) {
        throw BuildError(program() != nullptr
                             ? program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_)
                             : "the units do not link, and the driver gives no log");
    }
    check(code, call, info_.name);
}

std::unique_ptr<Module> OpenclBackend::finish_build(const cl::Program& program,
                                                    std::string_view flags, bool from_source) {
    const std::string options = driver_flags(std::string(flags), quirks_);
    check_build(clBuildProgram(program(), 1, &device_(), options.c_str(), nullptr, nullptr),
                "clBuildProgram", program, flags);
    return module_of(program, from_source);
}

std::unique_ptr<Module> OpenclBackend::module_of(const cl::Program& program, bool from_source) {
    auto module = std::make_unique<OpenclModule>(*this, program);
    std::size_t count = 0;
    check(program.getInfo(CL_PROGRAM_NUM_KERNELS, &count), "counting kernels", info_.name);
    std::vector<cl::Kernel> kernels;
    if (count > 0)
        check(cl::Program(program).createKernels(&kernels), "making kernels", info_.name);
    for (const cl::Kernel& kernel : kernels) {
        BuiltKernel built = describe(kernel, device_, info_.name, from_source);
        if (quirks_.understates_group_size) built.max_group_size = info_.max_group_size;
        module->add(kernel, std::move(built));
    }
    return module;
}

std::unique_ptr<Module> OpenclBackend::build(std::string_view source, std::string_view flags) {
    require_compiler(info_.name);
    const auto entered = enter_driver();
    return despite_cache_races(quirks_, [&] {
        cl_int code = CL_SUCCESS;
        const cl::Program program(context_, driver_text(source, flags, quirks_), false, &code);
        check(code, "clCreateProgramWithSource", info_.name);
        return finish_build(program, flags, true);
    });
}

std::unique_ptr<Module> OpenclBackend::link(std::span<const TranslationUnit> units,
                                            std::string_view flags, LinkStage stage) {
    require_compiler(info_.name);
    const auto entered = enter_driver();
    return despite_cache_races(quirks_, [&] { return link_once(units, flags, stage); });
}

std::unique_ptr<Module> OpenclBackend::link_once(std::span<const TranslationUnit> units,
                                                 std::string_view flags, LinkStage stage) {
    cl_int code = CL_SUCCESS;
    std::vector<cl::Program> objects;
    std::vector<cl_program> handles;
    for (const TranslationUnit& unit : units) {
        const cl::Program& object = objects.emplace_back(
            context_, driver_text(unit.text, unit.flags, quirks_), false, &code);
        check(code, "clCreateProgramWithSource", info_.name);
        const std::string own = driver_flags(unit.flags, quirks_);
        code = clCompileProgram(object(), 1, &device_(), own.c_str(), 0, nullptr, nullptr, nullptr,
                                nullptr);
        check_build(code, "clCompileProgram", object, unit.flags);
        handles.push_back(object());
    }
    if (stage == LinkStage::objects) return std::make_unique<OpenclModule>(*this, objects.back());
    const std::string options(trim(fmt::format("{} {}", quirks_.link_flags, flags)));
    const cl::Program linked(clLinkProgram(context_(), 1, &device_(), options.c_str(),
                                           static_cast<cl_uint>(handles.size()), handles.data(),
                                           nullptr, nullptr, &code));
    check_build(code, "clLinkProgram", linked, flags);
    return module_of(linked, true);
}

std::unique_ptr<Module> OpenclBackend::load(std::string_view binary, std::string_view flags) {
    require_compiler(info_.name);
    const auto entered = enter_driver();
    cl_int code = CL_SUCCESS;
    const cl::Program::Binaries binaries{{binary.begin(), binary.end()}};
    const cl::Program program(context_, {device_}, binaries, nullptr, &code);
    check(code, "clCreateProgramWithBinary", info_.name);
    return finish_build(program, flags, false);
}

}  // namespace yoke::detail::opencl
