// Reading /proc.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace exeunt::proc {

// The first 4 KB. Empty on failure.
std::string read_file(const std::string &path);

// The names in a folder that are numbers. Empty on failure.
std::vector<int> numbered_entries(const std::string &folder);

std::uint64_t leading_number(std::string_view text, int base = 10);
// The number that follows `label`, or 0.
std::uint64_t number_after(std::string_view text, std::string_view label, int base = 10);

// Of this process, through the kernel, so that memory which has gone gives no fault. Returns the
// number of bytes read.
std::size_t read_memory(std::uintptr_t address, std::span<std::byte> into);

// Zero where the memory cannot be read.
template <class Value>
Value read_value(std::uintptr_t address) {
    Value value{};
    read_memory(address, std::as_writable_bytes(std::span(&value, 1)));
    return value;
}

struct Stat {
    char state = 0;
    std::uint64_t threads = 0; // of the whole process
    std::uint64_t started = 0; // clock ticks since boot
    std::uint64_t flags = 0;   // the kernel's PF_ bits
};

std::optional<Stat> read_stat(const std::string &path);

} // namespace exeunt::proc
