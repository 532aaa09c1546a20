// Which MPI call was made, and from where.
#pragma once

#include "util/hash.hpp"
#include "util/relaxed.hpp"

#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace exeunt {

// Any of an engine's handles.
using Handle = std::uintptr_t;

// What src/pmpi/calls.txt says of a call, for code that treats some calls differently.
enum class CallClass : std::uint8_t {
    frees,             // a communicator, window or file, so it is the last collective on it
    waits_to_free,     // such a free that may wait for the other members
    only_synchronizes, // a collective that moves no data and needs every member
    rooted,            // a collective in which one member has a part of its own
    completes,         // a wait or test, which may run the callbacks of a generalized request
    on_window,         // it may block on a window
    on_file,           // it may block on a file
    ends_instance,     // it finalizes the world model or a session
    ends_world,        // it finalizes the world model
    begins_exchange,   // its one request stands for a receive and a send
    reads_attribute,
    raises,           // its job is to call an error handler
    on_any_thread,    // the thread level does not restrict it
    may_buffer,       // a send that may be complete before its receive has begun
    may_return_early, // a collective that need not wait for every member
};

struct CallInfo {
    constexpr explicit CallInfo(std::string_view call_name) : CallInfo(call_name, call_name) {}
    constexpr CallInfo(std::string_view call_name, std::string_view family_name,
                       std::initializer_list<CallClass> listed = {}, const char *described = "")
        : name(call_name), family(family_name), hash(hash_text(family_name)),
          parameters(described) {
        for (const CallClass each : listed) classes |= 1U << static_cast<unsigned>(each);
    }

    [[nodiscard]] constexpr bool is(CallClass wanted) const {
        return (classes >> static_cast<unsigned>(wanted) & 1U) != 0;
    }

    std::string_view name;
    std::string_view family; // calls of one family match each other: MPI_Bcast and MPI_Bcast_c
    std::uint64_t hash;      // of the family
    const char *parameters;  // their names and types, for pmpi/errors/arguments.cpp
    std::uint32_t classes = 0;
};

struct Site {
    const CallInfo *call = nullptr;
    const void *return_address = nullptr; // or what stands for one: see symbolize/place.hpp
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
