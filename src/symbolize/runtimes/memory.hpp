// Reading another runtime's memory.
#pragma once

#include "util/process/proc.hpp"

#include <cstdint>
#include <cstring>
#include <span>
#include <string>

namespace exeunt::symbolize {

using Address = std::uintptr_t;

inline Address address_of(const void *pointer) {
    return reinterpret_cast<Address>(pointer);
}

// Only for the calling thread's own live frames, which cannot change under it.
template <class Value = Address>
Value load(Address address) {
    Value value;
    std::memcpy(&value, reinterpret_cast<const void *>(address), sizeof value);
    return value;
}

// The rest go through the kernel, so memory that has gone reads as zero or as empty.
template <class Value = Address>
Value peek(Address address) {
    Value value{};
    const auto bytes = std::as_writable_bytes(std::span(&value, 1));
    return proc::read_memory(address, bytes) == sizeof value ? value : Value{};
}

inline std::string peek_bytes(Address address, std::size_t size) {
    std::string bytes(size, '\0');
    bytes.resize(proc::read_memory(address, std::as_writable_bytes(std::span(bytes))));
    return bytes;
}

inline std::string peek_c_string(Address address) {
    constexpr std::size_t longest = 512;
    const std::string bytes = peek_bytes(address, longest);
    return bytes.substr(0, bytes.find('\0'));
}

} // namespace exeunt::symbolize
