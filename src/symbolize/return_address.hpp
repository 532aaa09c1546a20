// Return addresses as a frame saves them.
#pragma once

#include <cstdint>

namespace exeunt::symbolize {

// AArch64's pointer authentication keeps a signature in an address's high bits. XPACLRI clears
// it, and is written as the hint that older processors ignore.
inline std::uintptr_t without_signature(std::uintptr_t saved) {
#if defined(__aarch64__)
    asm("mov x30, %0\n\thint #7\n\tmov %0, x30" : "+r"(saved) : : "x30");
#endif
    return saved;
}

} // namespace exeunt::symbolize
