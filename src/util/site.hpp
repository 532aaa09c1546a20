// Which MPI call was made, and from where.
#pragma once

#include "util/hash.hpp"
#include "util/relaxed.hpp"

#include <cstdint>
#include <string_view>

namespace exeunt {

// Any of an engine's handles.
using Handle = std::uintptr_t;

struct CallInfo {
    constexpr explicit CallInfo(std::string_view call_name) : CallInfo(call_name, call_name) {}
    constexpr CallInfo(std::string_view call_name, std::string_view family_name)
        : name(call_name), family(family_name), hash(hash_text(family_name)) {}

    std::string_view name;
    std::string_view family; // calls of one family match each other: MPI_Bcast and MPI_Bcast_c
    std::uint64_t hash;      // of the family
};

struct Site {
    const CallInfo *call = nullptr;
    const void *return_address = nullptr;
};

// A Site that another thread may read.
struct SharedSite {
    Relaxed<const CallInfo *> call;
    Relaxed<const void *> return_address;

    void set(Site site) {
        call = site.call;
        return_address = site.return_address;
    }
    [[nodiscard]] Site get() const { return {call, return_address}; }
};

} // namespace exeunt
