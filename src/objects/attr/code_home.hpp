// The library that a callback lies in, which the program may unload while the keyval lives.
#pragma once

#include "util/site.hpp"

namespace exeunt::attr {

class CodeHome {
public:
    CodeHome() = default;
    explicit CodeHome(void (*function)());

    // If not, it warns, once in a process. `made` is the making of the keyval.
    [[nodiscard]] bool is_loaded(Site made) const { return function_ == nullptr || check(made); }

private:
    [[nodiscard]] bool check(Site made) const;

    const void *function_ = nullptr; // null in the executable or in generated code, which stay
    std::uint32_t library_ = 0;      // a hash of its name and address
    mutable Relaxed<std::uint32_t> unloads_seen_;
};

} // namespace exeunt::attr
