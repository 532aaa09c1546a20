// Hashing that gives the same value on every rank.
#pragma once

#include <cstdint>
#include <string_view>

namespace exeunt {

constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
constexpr std::uint32_t golden_ratio_32 = 0x9e3779b9;

// For a table of handles, in the low bits. The factor fits into an instruction.
constexpr std::uint64_t spread(std::uint64_t handle) {
    return handle * 0x61c88647 >> 23;
}

constexpr std::uint64_t mix(std::uint64_t seed, std::uint64_t value) {
    std::uint64_t bits = (seed ^ (seed >> 31)) * 0xbf58476d1ce4e5b9 + value;
    bits = (bits ^ (bits >> 29)) * golden_ratio;
    return bits ^ (bits >> 32);
}

constexpr std::uint64_t hash_text(std::string_view text) {
    std::uint64_t hash = golden_ratio;
    for (const char letter : text) hash = mix(hash, static_cast<unsigned char>(letter));
    return hash;
}

} // namespace exeunt
