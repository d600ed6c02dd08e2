#include "platform/program.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "platform/answer.hpp"
#include "platform/building.hpp"
#include "platform/compiler_options.hpp"
#include "platform/device.hpp"
#include "platform/entry.hpp"
#include "support/text.hpp"

namespace yoke::detail::platform {
namespace {

using ProgramCallback = void(CL_CALLBACK*)(cl_program, void*);
using Unit = ProgramRecord::Unit;

cl_program create_program_with_source(cl_context handle, cl_uint count, const char** texts,
                                      const std::size_t* lengths) {
    Context& context = Context::from(handle);
    require(count > 0 && texts != nullptr, CL_INVALID_VALUE, "there is no source");
    std::string source;
    for (cl_uint i = 0; i < count; ++i) {
        require(texts[i] != nullptr, CL_INVALID_VALUE, "string {} is null", i);
        // A length often counts the zero at the end.
        source.append(texts[i], lengths != nullptr && lengths[i] != 0
                                    ? strnlen(texts[i], lengths[i])
                                    : std::strlen(texts[i]));
    }
    return std::make_shared<ProgramObject>(context.shared(), std::move(source))->publish();
}

cl_program create_program_with_binary(cl_context handle, cl_uint count, const cl_device_id* devices,
                                      const std::size_t* lengths, const unsigned char** binaries,
                                      cl_int* statuses) {
    Context& context = Context::from(handle);
    require(count > 0, CL_INVALID_VALUE, "a binary needs a device");
    require_devices(count, devices);
    require(count == 1, CL_INVALID_DEVICE, "the device is listed {} times", count);
    const bool is_given =
        lengths != nullptr && binaries != nullptr && *lengths > 0 && *binaries != nullptr;
    if (statuses != nullptr) *statuses = CL_INVALID_VALUE;
    require(is_given, CL_INVALID_VALUE, "the binary is null or empty");
    std::optional<ProgramRecord> record =
        from_binary({reinterpret_cast<const char*>(*binaries), *lengths});
    if (statuses != nullptr) *statuses = record ? CL_SUCCESS : CL_INVALID_BINARY;
    require(record.has_value(), CL_INVALID_BINARY,
            "it is damaged, or was not made by this version of yoke; build from source");
    return std::make_shared<ProgramObject>(context.shared(), std::nullopt, std::move(*record))
        ->publish();
}

cl_program create_program_with_built_in_kernels(cl_context context, cl_uint count,
                                                const cl_device_id* devices,
                                                const char* /*names*/) {
    (void)Context::from(context);
    require_devices(count, devices);
    fail(CL_INVALID_VALUE, "the device has no built-in kernels");
}

/// Calls the client back once `work` has succeeded, or has failed with that code.
void with_callback(cl_program program, ProgramCallback callback, void* user_data, cl_int failed,
                   const std::function<void()>& work) {
    try {
        work();
    } catch (const ApiError& error) {
        if (callback != nullptr && error.code() == failed) callback(program, user_data);
        throw;
    }
    if (callback != nullptr) callback(program, user_data);
}

void build_program(cl_program handle, cl_uint count, const cl_device_id* devices,
                   const char* options, ProgramCallback callback, void* user_data) {
    ProgramObject& program = ProgramObject::from(handle);
    require_devices(count, devices);
    require_callback_for(user_data, callback);
    require(program.source || !program.state()->record.units.empty(), CL_INVALID_OPERATION,
            "the program is of a link that failed");
    const auto work = [&](ProgramObject::State& state) {
        if (program.source) {
            const auto attempt = [&](const Unit& unit) {
                state.executable = build_record({.units = {unit}});
            };
            state.record.units = {
                make_unit(*program.source, state.options.value_or(""), {}, attempt)};
        } else {
            state.executable = build_record(state.record);
        }
        state.record.type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    };
    with_callback(handle, callback, user_data, CL_BUILD_PROGRAM_FAILURE, [&] {
        program.rebuild(options, CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS, work);
    });
}

Headers checked_headers(cl_uint count, const cl_program* programs, const char** names) {
    require((count == 0) == (programs == nullptr) && (count == 0) == (names == nullptr),
            CL_INVALID_VALUE, "the headers, their names and their number {} disagree", count);
    Headers headers;
    for (cl_uint i = 0; i < count; ++i) {
        const ProgramObject& header = ProgramObject::from(programs[i]);
        require(names[i] != nullptr && header.source, CL_INVALID_VALUE,
                "header {} has no name or no source", i);
        headers.try_emplace(std::filesystem::path(names[i]).lexically_normal(), *header.source);
    }
    return headers;
}

void compile_program(cl_program handle, cl_uint count, const cl_device_id* devices,
                     const char* options, cl_uint header_count, const cl_program* header_programs,
                     const char** header_names, ProgramCallback callback, void* user_data) {
    ProgramObject& program = ProgramObject::from(handle);
    require_devices(count, devices);
    const Headers headers = checked_headers(header_count, header_programs, header_names);
    require_callback_for(user_data, callback);
    require(program.source.has_value(), CL_INVALID_OPERATION, "the program has no source");
    const auto work = [&](ProgramObject::State& state) {
        state.record = {
            CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            {make_unit(*program.source, state.options.value_or(""), headers, compile_unit)}};
    };
    with_callback(handle, callback, user_data, CL_COMPILE_PROGRAM_FAILURE, [&] {
        program.rebuild(options, CL_COMPILE_PROGRAM_FAILURE, CL_INVALID_COMPILER_OPTIONS, work);
    });
}

/// A library is only a list of units, so no driver sees its options.
ProgramRecord record_of_link(const std::string& options, std::span<const cl_program> inputs) {
    const auto words = split_options(options);
    require(words.has_value(), CL_INVALID_LINKER_OPTIONS, "a quote in the options is never closed");
    ProgramRecord record{CL_PROGRAM_BINARY_TYPE_EXECUTABLE};
    std::vector<std::string> flags = *words;
    if (std::erase(flags, "-create-library") > 0) record.type = CL_PROGRAM_BINARY_TYPE_LIBRARY;
    const bool is_library = record.type == CL_PROGRAM_BINARY_TYPE_LIBRARY;
    require(std::erase(flags, "-enable-link-options") == 0 || is_library, CL_INVALID_LINKER_OPTIONS,
            "-enable-link-options needs -create-library");
    for (const std::string& flag : flags)
        require(!is_library || flag.starts_with("-cl-"), CL_INVALID_LINKER_OPTIONS,
                "'{}' is no option of a library", flag);
    if (!is_library) record.link_flags = join(flags, " ");
    for (cl_program input : inputs) {
        const auto state = ProgramObject::from(input).state();
        const ProgramRecord& own = state->record;
        require(own.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                    own.type == CL_PROGRAM_BINARY_TYPE_LIBRARY,
                CL_INVALID_OPERATION, "an input is no compiled object and no library");
        record.units.insert(record.units.end(), own.units.begin(), own.units.end());
    }
    return record;
}

cl_program link_program(cl_context handle, cl_uint count, const cl_device_id* devices,
                        const char* options, cl_uint input_count, const cl_program* inputs,
                        ProgramCallback callback, void* user_data) {
    Context& context = Context::from(handle);
    require_devices(count, devices);
    require(input_count > 0 && inputs != nullptr, CL_INVALID_VALUE, "there is nothing to link");
    require_callback_for(user_data, callback);
    ProgramRecord record = record_of_link(options != nullptr ? options : "", {inputs, input_count});
    const auto program = std::make_shared<ProgramObject>(context.shared(), std::nullopt);
    try {
        program->rebuild(options, CL_LINK_PROGRAM_FAILURE, CL_INVALID_LINKER_OPTIONS,
                         [&](ProgramObject::State& state) {
                             if (record.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
                                 state.executable = build_record(record);
                             state.record = std::move(record);
                         });
    } catch (const ApiError& error) {
        // A client with a callback learns of the failure from the program.
        if (callback == nullptr || error.code() != CL_LINK_PROGRAM_FAILURE) throw;
        print_error(fmt::format("clLinkProgram: {}", error.what()));
    }
    cl_program linked = program->publish();
    if (callback != nullptr) callback(linked, user_data);
    return linked;
}

std::string binary_of(const ProgramObject& program) {
    const auto state = program.state();
    return state->record.units.empty() ? std::string() : to_binary(state->record);
}

/// The client gives a list of places for the binaries, and not room for one.
void give_binary(const ProgramObject& program, std::size_t room, void* value, std::size_t* size) {
    require(value == nullptr || room >= sizeof(char*), CL_INVALID_VALUE,
            "there is no room for a pointer");
    if (size != nullptr) *size = sizeof(char*);
    if (char* const place = value != nullptr ? *static_cast<char**>(value) : nullptr)
        std::ranges::copy(binary_of(program), place);
}

std::string kernel_names_of(const ProgramObject& program) {
    std::vector<std::string> names;
    const auto executable = program.executable();
    for (const BuiltKernel& kernel : executable->lead_build().module->kernels())
        names.push_back(kernel.name);
    return join(names, ";");
}

void get_program_info(cl_program handle, cl_program_info name, std::size_t room, void* value,
                      std::size_t* size) {
    const ProgramObject& program = ProgramObject::from(handle);
    const Answer answer(room, value, size);
    switch (name) {
        case CL_PROGRAM_REFERENCE_COUNT:
            return answer.as<cl_uint>(program.count());
        case CL_PROGRAM_CONTEXT:
            return answer.as<cl_context>(program.context()->handle());
        case CL_PROGRAM_NUM_DEVICES:
            return answer.as<cl_uint>(1);
        case CL_PROGRAM_DEVICES:
            return answer.as<cl_device_id>(the_device());
        case CL_PROGRAM_SOURCE:
            return answer.text(program.source.value_or(""));
        case CL_PROGRAM_BINARY_SIZES:
            return answer.as<std::size_t>(binary_of(program).size());
        case CL_PROGRAM_BINARIES:
            return give_binary(program, room, value, size);
        case CL_PROGRAM_NUM_KERNELS:
            return answer.as<std::size_t>(program.executable()->lead_build().kernels.size());
        case CL_PROGRAM_KERNEL_NAMES:
            return answer.text(kernel_names_of(program));
        default:
            refuse_query(name);
    }
}

void get_build_info(cl_program handle, cl_device_id device, cl_program_build_info name,
                    std::size_t room, void* value, std::size_t* size) {
    const auto state = ProgramObject::from(handle).state();
    require_device(device);
    const Answer answer(room, value, size);
    switch (name) {
        case CL_PROGRAM_BUILD_STATUS:
            return answer.as<cl_build_status>(state->status);
        case CL_PROGRAM_BUILD_OPTIONS:
            return answer.text(state->options.value_or(""));
        case CL_PROGRAM_BUILD_LOG:
            return answer.text(state->log);
        case CL_PROGRAM_BINARY_TYPE:
            return answer.as<cl_program_binary_type>(state->record.type);
        default:
            refuse_query(name);
    }
}

}  // namespace

std::shared_ptr<const ProgramObject::State> ProgramObject::state() const {
    const std::lock_guard lock(mutex_);
    return state_;
}

std::shared_ptr<BackgroundProgram> ProgramObject::executable() const {
    std::shared_ptr<BackgroundProgram> own = state()->executable;
    require(own != nullptr, CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
    return own;
}

bool ProgramObject::has_argument_info() const {
    const auto own = state();
    return !source || !own->options ||
           own->options->find("-cl-kernel-arg-info") != std::string::npos;
}

void ProgramObject::rebuild(const char* options, cl_int failed, cl_int bad_options,
                            const std::function<void(State&)>& work) {
    const auto set_state = [&](State next) {
        const std::lock_guard lock(mutex_);
        state_ = std::make_shared<State>(std::move(next));
    };
    State next{CL_BUILD_IN_PROGRESS};
    if (options != nullptr) next.options = options;
    {
        const std::lock_guard lock(mutex_);
        require(kernels == 0, CL_INVALID_OPERATION, "the program has kernels; release them first");
        require(state_->status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
                "the program is being built already");
        if (!source) next.record = state_->record;
        state_ = std::make_shared<State>(next);
    }
    try {
        work(next);
    } catch (const std::exception& error) {
        next.status = CL_BUILD_ERROR;
        next.log = error.what();
        set_state(next);
        throw ApiError(next.log.starts_with(bad_flags_preface) ? bad_options : failed,
                       std::string(trim(next.log)));
    }
    next.status = CL_BUILD_SUCCESS;
    set_state(std::move(next));
}

void add_program_entries(cl_icd_dispatch& table) {
    YOKE_ENTRY(table, clCreateProgramWithSource, create_program_with_source);
    YOKE_ENTRY(table, clCreateProgramWithBinary, create_program_with_binary);
    YOKE_ENTRY(table, clCreateProgramWithBuiltInKernels, create_program_with_built_in_kernels);
    YOKE_ENTRY(table, clRetainProgram, ProgramObject::retain_handle);
    YOKE_ENTRY(table, clReleaseProgram, ProgramObject::release_handle);
    YOKE_ENTRY(table, clBuildProgram, build_program);
    YOKE_ENTRY(table, clCompileProgram, compile_program);
    YOKE_ENTRY(table, clLinkProgram, link_program);
    YOKE_ENTRY(table, clGetProgramInfo, get_program_info);
    YOKE_ENTRY(table, clGetProgramBuildInfo, get_build_info);
}

}  // namespace yoke::detail::platform
