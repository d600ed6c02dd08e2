#include "typed/process_memory.hpp"

#include <fcntl.h>
#include <link.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <string>
#include <unordered_map>
#include <utility>

namespace yoke::detail {
namespace {

iovec iovec_of(MemoryRange range) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): only the kernel follows it.
    return {reinterpret_cast<void*>(range.begin), range.end - range.begin};
}

/// Gives the bytes that it copied before the first that is not mapped. The kernel does the copy, so
/// a bad address is no crash, and a race with another thread is none that a sanitizer sees.
std::size_t read_until_unmapped(std::span<const iovec> from, std::span<Word> to) {
    const iovec target{to.data(), to.size_bytes()};
    const ssize_t bytes = ::process_vm_readv(::getpid(), &target, 1, from.data(), from.size(), 0);
    if (bytes >= 0 || errno == EFAULT) return std::max<ssize_t>(bytes, 0);

    // Some sandboxes forbid that call.
    const int memory = ::open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    std::size_t done = 0;
    for (const iovec& part : from) {
        const ssize_t got = ::pread(memory, to.subspan(done / sizeof(Word)).data(), part.iov_len,
                                    reinterpret_cast<off_t>(part.iov_base));
        done += std::max<ssize_t>(got, 0);
        if (got != static_cast<ssize_t>(part.iov_len)) break;
    }
    if (memory >= 0) ::close(memory);
    return done;
}

/// The end of the table in which the dynamic linker notes each function at its first call.
Word end_of_linkage_table(const dl_phdr_info& module, const ElfW(Phdr) & dynamic) {
    constexpr std::size_t reserved_entries = 3;
    Word table = 0;
    std::size_t entries = reserved_entries;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(module.dlpi_addr + dynamic.p_vaddr);
    for (; entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == DT_PLTGOT) table = entry->d_un.d_ptr;
        if (entry->d_tag == DT_PLTRELSZ) entries += entry->d_un.d_val / sizeof(ElfW(Rela));
    }
    // Only some C libraries relocate the address.
    return table + (table < module.dlpi_addr ? module.dlpi_addr : 0) + entries * sizeof(Word);
}

void add_variables(const dl_phdr_info& module, std::vector<MemoryRange>& ranges) {
    const std::span headers(module.dlpi_phdr, module.dlpi_phnum);
    Word first_variable = 0;
    for (const auto& header : headers) {
        if (header.p_type == PT_DYNAMIC)
            first_variable = std::max(first_variable, end_of_linkage_table(module, header));
    }
    for (const auto& header : headers) {
        if (header.p_type == PT_TLS && module.dlpi_tls_data != nullptr) {
            ranges.insert(
                ranges.begin(),
                MemoryRange::of(reinterpret_cast<Word>(module.dlpi_tls_data), header.p_memsz));
        } else if (header.p_type == PT_LOAD && (header.p_flags & PF_W) != 0) {
            MemoryRange range = MemoryRange::of(module.dlpi_addr + header.p_vaddr, header.p_memsz);
            range.begin = std::clamp(first_variable, range.begin, range.end);
            ranges.push_back(range);
        }
    }
}

bool holds_address(const dl_phdr_info& module, Word address) {
    return std::ranges::any_of(
        std::span(module.dlpi_phdr, module.dlpi_phnum), [&](const auto& header) {
            return header.p_type == PT_LOAD &&
                   MemoryRange::of(module.dlpi_addr + header.p_vaddr, header.p_memsz)
                       .contains(address);
        });
}

bool may_be_pointer(Word word) {
    return word >= 0x10000 && std::uint64_t{word} < std::uint64_t{1} << 48;
}

/// Empty if it does not start in a mapping.
MemoryRange clipped_to(std::span<const MemoryRange> mappings, MemoryRange range) {
    if (mappings.empty()) return range;
    const auto mapping = std::ranges::upper_bound(mappings, range.begin, {}, &MemoryRange::end);
    if (mapping == mappings.end() || !mapping->contains(range.begin)) return {};
    return {range.begin, std::min(range.end, mapping->end)};
}

/// The bytes that a pointer may own, from the words beside it: a vector has its end after it, and a
/// span or a string has its count.
std::size_t owned_bytes(std::span<const Word> words, std::size_t otherwise) {
    constexpr Word max_owned_bytes = Word{1} << 32;
    constexpr Word max_count = Word{1} << 22;
    if (words.size() < 2) return otherwise;
    if (words[1] > words[0] && words[1] - words[0] < max_owned_bytes) {
        // A vector's capacity follows its end. Two captured references have none.
        const bool is_vector = words.size() > 2 && words[2] >= words[1] &&
                               words[2] - words[1] <= 4 * (words[1] - words[0]);
        return is_vector ? words[1] - words[0] : otherwise;
    }
    return words[1] < max_count ? std::max<std::size_t>(words[1] * sizeof(Word), otherwise)
                                : otherwise;
}

}  // namespace

void read_memory(std::span<const MemoryRange> ranges, std::span<Word> words) {
    std::array<iovec, 64> batch;
    while (!ranges.empty()) {
        const std::size_t count = std::min(ranges.size(), batch.size());
        std::ranges::transform(ranges.first(count), batch.begin(), iovec_of);
        std::size_t copied =
            read_until_unmapped(std::span(batch).first(count), words) / sizeof(Word);
        // It goes on after the first range that it could not finish.
        for (std::size_t k = 0; k < count; ++k) {
            const std::span<Word> own = words.first(ranges.front().words());
            words = words.subspan(own.size());
            ranges = ranges.subspan(1);
            if (copied < own.size()) {
                std::ranges::fill(own.subspan(copied), 0);
                break;
            }
            copied -= own.size();
        }
    }
}

void write_memory(Word address, Word value) {
    // A read from a pipe is a copy by the kernel that every sandbox allows.
    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0) return;
    if (::write(ends[1], &value, sizeof value) > 0)
        ::syscall(SYS_read, ends[0], address, sizeof value);
    for (const int end : ends) ::close(end);
}

std::vector<MemoryRange> global_variables(const void* code) {
    struct Search {
        Word code = 0;
        bool is_program = true;  ///< It is the first module.
        std::vector<MemoryRange> ranges{};
    } search{reinterpret_cast<Word>(code)};
    ::dl_iterate_phdr(
        [](dl_phdr_info* module, std::size_t, void* context) {
            Search& own = *static_cast<Search*>(context);
            const bool has_code = holds_address(*module, own.code);
            if (std::exchange(own.is_program, false) || has_code)
                add_variables(*module, own.ranges);
            return has_code ? 1 : 0;
        },
        &search);
    return search.ranges;
}

std::vector<MemoryRange> anonymous_mappings() {
    std::vector<MemoryRange> mappings;
    std::ifstream list("/proc/self/maps");
    MemoryRange range;
    char dash = 0;
    for (std::string rest;
         std::getline(list >> std::hex >> range.begin >> dash >> range.end, rest);) {
        if (!rest.starts_with(" rw") || rest.find('/') != std::string::npos) continue;
        if (!mappings.empty() && mappings.back().end == range.begin)
            mappings.back().end = range.end;
        else
            mappings.push_back(range);
    }
    return mappings;
}

std::vector<MemoryRange> reachable_memory(std::span<const MemoryRange> roots,
                                          const SearchLimits& reach,
                                          std::span<const MemoryRange> mappings) {
    // Each range costs the kernel about as much as this many bytes do.
    constexpr std::size_t range_cost = 1024;
    std::vector<MemoryRange> found;
    // The ends, by their starts, of the ranges whose pointers have all been followed, and of those
    // that were found at this depth. One that the budget left unsearched may be found again.
    std::unordered_map<Word, Word> searched;
    std::unordered_map<Word, Word> added;
    // Stray pointers near the roots must leave a part of the bytes for each deeper level.
    const std::size_t reserve =
        reach.max_bytes / (4 * std::max<std::size_t>(reach.max_pointers, 1));
    std::size_t left = reach.max_bytes - reach.max_pointers * reserve;
    const auto add = [&](MemoryRange range) {
        // One large array must leave room for what comes after it.
        range.end = std::min<Word>(range.end, range.begin + left / 2 / sizeof(Word) * sizeof(Word));
        if (left < range_cost || range.words() == 0 ||
            range.end <= std::max(searched[range.begin], added[range.begin]))
            return;
        added[range.begin] = range.end;
        left -= std::max(range.end - range.begin, range_cost);
        found.push_back(range);
    };
    constexpr Word max_root_bytes = Word{32} << 20;
    for (const MemoryRange& root : roots) {
        if (root.words() > 0)
            found.push_back({root.begin, std::min(root.end, root.begin + max_root_bytes)});
    }

    std::vector<Word> words;
    std::size_t next = 0;
    for (std::size_t pointers = 0; pointers < reach.max_pointers; ++pointers) {
        left += reserve;
        added.clear();
        const std::size_t window = pointers == 0 ? reach.near_bytes : reach.far_bytes;
        const std::size_t end = found.size();
        for (; next < end && left >= range_cost; ++next) {
            words.resize(found[next].words());
            read_memory({&found[next], 1}, words);
            for (std::span<const Word> rest = words; !rest.empty(); rest = rest.subspan(1)) {
                if (may_be_pointer(rest[0]))
                    add(clipped_to(mappings, MemoryRange::of(rest[0], owned_bytes(rest, window))));
            }
            if (left >= range_cost) searched[found[next].begin] = found[next].end;
        }
        next = end;
    }
    return found;
}

}  // namespace yoke::detail
