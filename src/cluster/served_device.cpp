#include "cluster/served_device.hpp"

#include <type_traits>
#include <utility>

#include "cluster/environment.hpp"

namespace yoke::detail::cluster {

ServedDevice::ServedDevice(DeviceId id, std::shared_ptr<Backend> backend, Transport& transport)
    : works_in_place_(
          backend->info().kind == DeviceKind::cpu && backend->driver().in_place_alignment != 0 &&
          options_from_variable("zero_copy", "YOKE_ZERO_COPY").zero_copy.value_or(true)) {
    shared_.id = id;
    shared_.backend = std::move(backend);
    shared_.transport = &transport;
    while (queues_.size() < Backend::max_queues) queues_.emplace_back(shared_, queues_.size());
}

ServedDevice::~ServedDevice() {
    queues_.clear();
    while (!buffers_.empty()) take(Release{buffers_.begin()->first});
}

void ServedDevice::take(const Allocate& allocate) {
    Buffer& buffer = buffers_[allocate.buffer];
    try {
        if (works_in_place_) buffer.memory = std::make_unique<PageBuffer>(allocate.bytes);
        const std::size_t multiple = shared_.backend->driver().in_place_size_multiple;
        const std::size_t padded = divide_up(allocate.bytes, multiple) * multiple;
        buffer.own = works_in_place_ ? shared_.backend->adopt({buffer.memory->data(), padded})
                                     : shared_.backend->allocate(allocate.bytes);
    } catch (...) {
        buffer = {.fault = Fault::caught()};
    }
}

void ServedDevice::take(const AllocateImage& allocate) {
    Buffer& buffer = buffers_[allocate.buffer];
    try {
        buffer.own = shared_.backend->allocate_image(allocate.image);
    } catch (...) {
        buffer.fault = Fault::caught();
    }
}

void ServedDevice::take(const Release& release) {
    const auto entry = buffers_.extract(release.buffer);
    if (!entry.mapped().fault) shared_.backend->release(entry.mapped().own);
}

void ServedDevice::take(const DropModule& drop) {
    const std::lock_guard lock(modules_mutex_);
    modules_.erase(drop.module);
}

std::byte* ServedDevice::translate(BufferId& buffer, Fault& fault) const {
    if (buffer == BufferId::none) return nullptr;
    const Buffer& entry = buffers_.at(buffer);
    buffer = entry.own;
    if (entry.fault) fault = entry.fault;
    return entry.memory ? entry.memory->data() : nullptr;
}

void ServedDevice::take(RemoteCommand remote) {
    Fault fault;
    std::byte* memory = nullptr;
    std::visit(
        [&]<class Which>(Which& command) {
            if constexpr (std::is_same_v<Which, Run>) {
                for (KernelArgument& argument : command.arguments) {
                    if (auto* buffer = std::get_if<BufferId>(&argument)) translate(*buffer, fault);
                    if (auto* on = std::get_if<ImageOnBuffer>(&argument))
                        translate(on->buffer, fault);
                    if (auto* part = std::get_if<SubBuffer>(&argument))
                        translate(part->buffer, fault);
                }
            } else if constexpr (std::is_same_v<Which, Copy>) {
                translate(command.from, fault);
                translate(command.to, fault);
            } else {
                memory = translate(command.buffer, fault);
            }
        },
        remote.command);
    ServedQueue& queue = queues_.at(remote.queue);
    queue.accept(std::move(remote), memory, std::move(fault));
}

Result ServedDevice::keep_module(ModuleId id, const std::shared_ptr<Module>& module) {
    const std::lock_guard lock(modules_mutex_);
    modules_[id] = module;
    return module->kernels();
}

Result ServedDevice::reply_to(const MakeModule& make) {
    return keep_module(make.module, make.is_binary ? shared_.backend->load(make.text, make.flags)
                                                   : shared_.backend->build(make.text, make.flags));
}

Result ServedDevice::reply_to(const LinkModule& link) {
    return keep_module(link.module, shared_.backend->link(link.units, link.flags, link.stage));
}

std::shared_ptr<Module> ServedDevice::find_module(ModuleId id) {
    const std::lock_guard lock(modules_mutex_);
    return modules_.at(id);
}

Result ServedDevice::reply_to(const FetchBinary& fetch) {
    return find_module(fetch.module)->binary();
}

Result ServedDevice::reply_to(const FetchLog& fetch) {
    return find_module(fetch.module)->log();
}

Result ServedDevice::reply_to(const FetchSubGroupSize& fetch) {
    return find_module(fetch.module)->sub_group_size(fetch.kernel, fetch.dimensions, fetch.group);
}

}  // namespace yoke::detail::cluster
