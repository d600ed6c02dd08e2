#pragma once

// Reads this process's memory without knowing its types, as a conservative collector does.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace yoke::detail {

using Word = std::uintptr_t;

/// The addresses from `begin` up to `end`, which are multiples of a word.
struct MemoryRange {
    Word begin = 0;
    Word end = 0;

    /// The words that hold these bytes.
    [[nodiscard]] static MemoryRange of(Word address, std::size_t bytes) {
        constexpr Word low = sizeof(Word) - 1;
        return {address & ~low, bytes == 0 ? address & ~low : (address + bytes + low) & ~low};
    }
    [[nodiscard]] static MemoryRange of(std::span<const std::byte> bytes) {
        return of(reinterpret_cast<Word>(bytes.data()), bytes.size());
    }

    [[nodiscard]] std::size_t words() const { return (end - begin) / sizeof(Word); }
    [[nodiscard]] bool contains(Word address) const { return begin <= address && address < end; }
};

/// Copies the ranges one after another. What is not mapped reads as zeros. It allocates nothing.
void read_memory(std::span<const MemoryRange> ranges, std::span<Word> words);

/// Does nothing if the address cannot be written.
void write_memory(Word address, Word value);

/// The global variables, and this thread's thread-local ones, of the program and of the library
/// that holds this code.
[[nodiscard]] std::vector<MemoryRange> global_variables(const void* code);

/// How far pointers are followed.
struct SearchLimits {
    std::size_t max_bytes = 0;     ///< Beside the roots.
    std::size_t max_pointers = 0;  ///< In a row.
    /// What is taken to belong to a pointer, if no end comes with it: for one in a root, and for
    /// one that is further on.
    std::size_t near_bytes = 0;
    std::size_t far_bytes = 0;
};

/// The heaps and the stacks, in order: all that can be written and maps no file. Empty if they
/// cannot be listed.
[[nodiscard]] std::vector<MemoryRange> anonymous_mappings();

/// The roots, and the memory that their words may point to, nearest first. With `mappings`, it
/// keeps within those, and so wastes none of its reach on numbers that look like pointers.
[[nodiscard]] std::vector<MemoryRange> reachable_memory(std::span<const MemoryRange> roots,
                                                        const SearchLimits& reach,
                                                        std::span<const MemoryRange> mappings = {});

}  // namespace yoke::detail
