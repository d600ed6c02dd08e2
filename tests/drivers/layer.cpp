#include "drivers/layer.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <string_view>

#include <CL/cl_layer.h>

namespace yoke::test {
namespace {

const cl_icd_dispatch* real = nullptr;
cl_icd_dispatch hooks{};
std::mutex mutex;  // Guards the drivers' records.

/// Their addresses are the simulated platforms.
std::array<char, 2> platform_handles{};

const std::vector<cl_device_id>& pocl_devices() {
    static const std::vector<cl_device_id> devices = [] {
        std::array<cl_platform_id, 16> platforms{};
        cl_uint count = 0;
        real->clGetPlatformIDs(platforms.size(), platforms.data(), &count);
        for (cl_uint p = 0; p < std::min<std::size_t>(count, platforms.size()); ++p) {
            std::array<char, 256> name{};
            real->clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, name.size(), name.data(),
                                    nullptr);
            if (name.data() != SimulatedDriver().platform) continue;
            std::vector<cl_device_id> found(platform_handles.size());
            real->clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_CPU, platform_handles.size(),
                                 found.data(), &count);
            std::erase(found, nullptr);
            return found;
        }
        return std::vector<cl_device_id>();
    }();
    return devices;
}

std::size_t index_of(cl_platform_id platform) {
    return reinterpret_cast<char*>(platform) - platform_handles.data();
}

std::size_t index_of(cl_device_id device) {
    return std::ranges::find(pocl_devices(), device) - pocl_devices().begin();
}

template <class Handle, class Query>
cl_device_id device_of(Query query, Handle handle, cl_uint what) {
    cl_device_id device = nullptr;
    query(handle, what, sizeof(cl_device_id), static_cast<void*>(&device), nullptr);
    return device;
}

std::size_t index_of(cl_context context) {
    return index_of(device_of(real->clGetContextInfo, context, CL_CONTEXT_DEVICES));
}

std::size_t index_of(cl_command_queue queue) {
    return index_of(device_of(real->clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE));
}

template <class Handle>
SimulatedDriver& driver_of(Handle handle) {
    return simulation().drivers.at(index_of(handle));
}

/// The last three arguments of a query.
struct Answer {
    Answer(std::size_t size, void* out, std::size_t* size_out)
        : room(size), value(out), used(size_out) {}

    std::size_t room;
    void* value;
    std::size_t* used;

    cl_int bytes(const void* data, std::size_t size) const {
        if (value != nullptr && room < size) return CL_INVALID_VALUE;
        if (value != nullptr) std::memcpy(value, data, size);
        if (used != nullptr) *used = size;
        return CL_SUCCESS;
    }
    cl_int text(const std::string& text) const { return bytes(text.c_str(), text.size() + 1); }
    template <class T>
    cl_int of(const T& plain) const {
        return bytes(&plain, sizeof(T));
    }
};

cl_int platform_ids(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
    const auto all = static_cast<cl_uint>(simulation().drivers.size());
    for (cl_uint p = 0; p < std::min(room, all); ++p)
        platforms[p] = reinterpret_cast<cl_platform_id>(&platform_handles.at(p));
    if (count != nullptr) *count = all;
    return CL_SUCCESS;
}

cl_int platform_info(cl_platform_id platform, cl_platform_info what, std::size_t room, void* value,
                     std::size_t* used) {
    return Answer{room, value, used}.text(what == CL_PLATFORM_NAME ? driver_of(platform).platform
                                                                   : "OpenCL 3.0 ");
}

cl_int device_ids(cl_platform_id platform, cl_device_type /*type*/, cl_uint room,
                  cl_device_id* devices, cl_uint* count) {
    const bool has_one = driver_of(platform).lists_device;
    if (count != nullptr) *count = has_one ? 1 : 0;
    if (has_one && room > 0) devices[0] = pocl_devices().at(index_of(platform));
    return has_one ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int device_info(cl_device_id device, cl_device_info what, std::size_t room, void* value,
                   std::size_t* used) {
    const SimulatedDriver& driver = driver_of(device);
    const Answer answer{room, value, used};
    if (what == CL_DEVICE_NAME && !driver.device.empty()) return answer.text(driver.device);
    if (what == CL_DRIVER_VERSION && !driver.version.empty()) return answer.text(driver.version);
    if (what == CL_DEVICE_TYPE && driver.is_gpu)
        return answer.of<cl_device_type>(CL_DEVICE_TYPE_GPU);
    if (what == CL_DEVICE_HOST_UNIFIED_MEMORY && driver.is_discrete)
        return answer.of<cl_bool>(CL_FALSE);
    if (what == CL_DEVICE_EXTENSIONS && !driver.has_double) return answer.text("cl_khr_icd");
    if (what == CL_DEVICE_SINGLE_FP_CONFIG && !driver.rounds_correctly)
        return answer.of<cl_device_fp_config>(CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN);
    if (what == CL_DEVICE_PARTITION_PROPERTIES && !driver.can_be_cut)
        return answer.of<cl_device_partition_property>(0);
    if (what == CL_DEVICE_UUID_KHR) {
        std::array<std::uint8_t, CL_UUID_SIZE_KHR> uuid{};
        uuid.fill(driver.uuid);
        return driver.uuid != 0 ? answer.of(uuid) : CL_INVALID_VALUE;
    }
    if (what == CL_DEVICE_TOPOLOGY_AMD && driver.pci_bus != 0) {
        std::array<std::uint8_t, 24> topology{1};
        topology[21] = driver.pci_bus;
        return answer.of(topology);
    }
    return real->clGetDeviceInfo(device, what, room, value, used);
}

cl_program create_program(cl_context context, cl_uint /*count*/, const char** strings,
                          const std::size_t* lengths, cl_int* code) {
    SimulatedDriver& driver = driver_of(context);
    const std::string source(strings[0], lengths[0]);
    std::string text = driver.predefined;
    if (!driver.has_double) text += "#undef cl_khr_fp64\n";
    if (driver.sub_group_size != 0)
        text += "#define sub_group_reduce_add(x) ((x) * " + std::to_string(driver.sub_group_size) +
                ")\n";
    if (driver.needs_a_parameter &&
        (source.find("() {") != std::string::npos || source.find("(void) {") != std::string::npos))
        text += "#error a kernel has no parameters\n";
    text += source;
    {
        const std::lock_guard lock(mutex);
        driver.sources.push_back(source);
    }
    const char* whole = text.c_str();
    return real->clCreateProgramWithSource(context, 1, &whole, nullptr, code);
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices,
                     const char* options, void(CL_CALLBACK* notify)(cl_program, void*),
                     void* data) {
    SimulatedDriver& driver = driver_of(devices[0]);
    std::string flags = options;
    {
        const std::lock_guard lock(mutex);
        driver.flags.push_back(flags);
        if (driver.lost_builds > 0) return CL_BUILD_PROGRAM_FAILURE;
    }
    if (!driver.rounds_correctly && flags.find("correctly-rounded") != std::string::npos)
        return CL_INVALID_BUILD_OPTIONS;
    if (!driver.has_double) flags += " -cl-single-precision-constant";
    // PoCL aborts if two devices run one program at once, and yoke may not know that it is PoCL.
    flags += " -DSIMULATED_DRIVER=" + std::to_string(index_of(devices[0]));
    return real->clBuildProgram(program, count, devices, flags.c_str(), notify, data);
}

cl_program link_program(cl_context context, cl_uint count, const cl_device_id* devices,
                        const char* options, cl_uint input_count, const cl_program* inputs,
                        void(CL_CALLBACK* notify)(cl_program, void*), void* data, cl_int* code) {
    cl_program linked = real->clLinkProgram(context, count, devices, options, input_count, inputs,
                                            notify, data, code);
    if (driver_of(devices[0]).lost_builds > 0) *code = CL_LINK_PROGRAM_FAILURE;
    return linked;
}

cl_int build_info(cl_program program, cl_device_id device, cl_program_build_info what,
                  std::size_t room, void* value, std::size_t* used) {
    int& lost = driver_of(device).lost_builds;
    if (what != CL_PROGRAM_BUILD_LOG || lost == 0)
        return real->clGetProgramBuildInfo(program, device, what, room, value, used);
    if (value != nullptr) --lost;
    return Answer{room, value, used}.text("Device cpu failed to build the program\n");
}

cl_int group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what,
                  std::size_t room, void* value, std::size_t* used) {
    const std::size_t stated = driver_of(device).stated_group_size;
    if (what == CL_KERNEL_WORK_GROUP_SIZE && stated != 0)
        return Answer{room, value, used}.of(stated);
    return real->clGetKernelWorkGroupInfo(kernel, device, what, room, value, used);
}

cl_int sub_group_info(cl_kernel /*kernel*/, cl_device_id device, cl_kernel_sub_group_info what,
                      std::size_t /*input_size*/, const void* /*input*/, std::size_t room,
                      void* value, std::size_t* used) {
    const std::size_t size = driver_of(device).sub_group_size;
    if (what != CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE || size == 0) return CL_INVALID_OPERATION;
    return Answer{room, value, used}.of(size);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host,
                     cl_int* code) {
    const bool is_shared =
        (reinterpret_cast<std::uintptr_t>(host) | size) % driver_of(context).in_place_multiple == 0;
    if (host != nullptr && !is_shared) flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
    return real->clCreateBuffer(context, flags, size, host, code);
}

void* map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                 std::size_t offset, std::size_t size, cl_uint waits, const cl_event* after,
                 cl_event* event, cl_int* code) {
    {
        const std::lock_guard lock(mutex);
        driver_of(queue).mapped_bytes.push_back(size);
    }
    return real->clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size, waits, after, event,
                                    code);
}

cl_int unmap_buffer(cl_command_queue queue, cl_mem buffer, void* mapping, cl_uint waits,
                    const cl_event* after, cl_event* event) {
    if (const auto& hook = driver_of(queue).before_unmap) hook();
    return real->clEnqueueUnmapMemObject(queue, buffer, mapping, waits, after, event);
}

cl_int run_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                  const std::size_t* offset, const std::size_t* size, const std::size_t* group,
                  cl_uint waits, const cl_event* after, cl_event* event) {
    SimulatedDriver& driver = driver_of(queue);
    SimulatedDriver::Command command;
    if (offset != nullptr) std::copy_n(offset, dimensions, command.offset.begin());
    std::copy_n(size, dimensions, command.size.begin());
    std::copy_n(group, dimensions, command.group.begin());
    {
        const std::lock_guard lock(mutex);
        driver.commands.push_back(command);
    }
    if (driver.skips_kernels) return real->clEnqueueMarkerWithWaitList(queue, waits, after, event);
    for (std::size_t& each : command.offset)
        each &= driver.truncates_offsets ? 0xffffffff : SIZE_MAX;
    return real->clEnqueueNDRangeKernel(queue, kernel, dimensions, command.offset.data(), size,
                                        group, waits, after, event);
}

cl_int profiling_info(cl_event event, cl_profiling_info what, std::size_t room, void* value,
                      std::size_t* used) {
    cl_command_queue queue = nullptr;
    real->clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue),
                         static_cast<void*>(&queue), nullptr);
    if (!driver_of(queue).has_dead_clock)
        return real->clGetEventProfilingInfo(event, what, room, value, used);
    return Answer{room, value, used}.of<cl_ulong>(what - CL_PROFILING_COMMAND_QUEUED);
}

void install_hooks() {
    hooks.clGetPlatformIDs = platform_ids;
    hooks.clGetPlatformInfo = platform_info;
    hooks.clGetDeviceIDs = device_ids;
    hooks.clGetDeviceInfo = device_info;
    hooks.clCreateProgramWithSource = create_program;
    hooks.clBuildProgram = build_program;
    hooks.clLinkProgram = link_program;
    hooks.clGetProgramBuildInfo = build_info;
    hooks.clGetKernelWorkGroupInfo = group_info;
    hooks.clGetKernelSubGroupInfo = sub_group_info;
    hooks.clCreateBuffer = create_buffer;
    hooks.clEnqueueMapBuffer = map_buffer;
    hooks.clEnqueueUnmapMemObject = unmap_buffer;
    hooks.clEnqueueNDRangeKernel = run_kernel;
    hooks.clGetEventProfilingInfo = profiling_info;
}

}  // namespace

Simulation& simulation() {
    static Simulation only;
    return only;
}

std::size_t simulation_capacity() {
    return pocl_devices().size();
}

}  // namespace yoke::test

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
cl_int clGetLayerInfo(cl_layer_info what, std::size_t size, void* value, std::size_t* used) {
    if (what != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    return yoke::test::Answer{size, value, used}.of<cl_layer_api_version>(CL_LAYER_API_VERSION_100);
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                   const cl_icd_dispatch** own) {
    yoke::test::real = target;
    yoke::test::install_hooks();
    *own_entries = std::min<cl_uint>(entries, sizeof(cl_icd_dispatch) / sizeof(void*));
    *own = &yoke::test::hooks;
    yoke::test::simulation().is_loaded = true;
    return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
