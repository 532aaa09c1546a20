// Checks of Exeunt's own invariants, for builds that are configured with --enable-assertions.
#pragma once

namespace exeunt {

#ifdef EXEUNT_ENABLE_ASSERTIONS
constexpr bool assertions_enabled = true;
#else
constexpr bool assertions_enabled = false;
#endif

// Prints the condition and its place, and aborts.
[[noreturn, gnu::cold]] void fail_assertion(const char *condition, const char *file, int line);

} // namespace exeunt

// Only for what a fault in Exeunt alone can make false: never for a user's argument, a peer's
// message or the result of a system call. Other builds compile the condition but never evaluate it.
#define EXEUNT_ASSERT(...)                                                                         \
    (!::exeunt::assertions_enabled || (__VA_ARGS__)                                                \
         ? void()                                                                                  \
         : ::exeunt::fail_assertion(#__VA_ARGS__, __FILE__, __LINE__))
