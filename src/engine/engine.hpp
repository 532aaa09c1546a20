// The engine: its entry points, and all that differs between engines.
#pragma once

#include "engine/entry_point.hpp"
#include "engine/header.hpp"
#include "util/object_kind.hpp"
#include "util/site.hpp"

#include <string_view>
#include <type_traits>
#include <vector>

#if defined(OPEN_MPI)
#include "engine/openmpi/traits.hpp"
#else
#include "engine/mpich/traits.hpp"
#endif

#include "generated/api.hpp"

namespace exeunt::engine {

// With sessions came the other rules of MPI 4.0 on lifetimes. Open MPI 5 has those, and yet calls
// itself MPI 3.1.
#if defined(MPI_SESSION_NULL)
constexpr bool has_sessions = true;
#else
constexpr bool has_sessions = false;
#endif

// Filled by load(). The core has no link to the engine, so that it can be preloaded anywhere.
inline constinit Api api{};

// Ends the process, with a reason, if the engine cannot be had.
void load();

// Looks a symbol up in the engine, skipping our own of the same name. Null if there is none.
void *symbol(const char *name);

// Whether the engine, one of its plugins, or Exeunt made the call that returns there. MPI-IO
// layers call MPI by its public names.
bool calls_itself(const void *return_address);

struct Predefined {
    Kind kind;
    Handle handle;
    const char *name;
};
std::vector<Predefined> predefined_handles();

template <class Native>
Handle to_handle(Native native) {
    if constexpr (std::is_pointer_v<Native>)
        return reinterpret_cast<Handle>(native);
    else
        return static_cast<std::make_unsigned_t<Native>>(native);
}

template <class Native>
Native from_handle(Handle handle) {
    if constexpr (std::is_pointer_v<Native>)
        return reinterpret_cast<Native>(handle); // NOLINT(performance-no-int-to-ptr)
    else
        return static_cast<Native>(handle);
}

inline bool is_marked_built_in(Handle handle) {
    return marks_built_in_handles && handle >> 30 == 1;
}

// MPICH 4 has 8 requests, and then 256 blocks of 1024 that it hands out in order. In such a handle
// the two top bits are set, bits 12 to 19 are the block, and the lowest are the index. MPICH 5 has
// far more, and numbers them straight through.
constexpr std::size_t small_request_pool = 8 + 256 * 1024;

// The last 128, since the engine may take some of them for its own use.
inline bool is_among_last_requests(Handle request) {
    return marks_built_in_handles && (request & 0xc00f'ff80) == 0xc00f'f380;
}

// Engines give one request to every send that completes at once. It needs no record.
void find_shared_request();
inline constinit Relaxed<Handle> shared_request;

inline bool is_shared_request(Handle request) {
    return marks_built_in_handles ? is_marked_built_in(request) : request == shared_request;
}

// What follows has one definition for each family of engines.

// For a predefined handle that mpi.h has no name for, such as the C++ binding's error handler.
bool is_built_in(Kind kind, Handle handle);

// The predefined callbacks need no call, and in the standard ABI are not even functions.
bool is_dup_callback(void (*function)());
bool is_null_callback(void (*function)());

// Around the engine's start. An environment variable that it sets is restored afterwards.
class Workarounds {
public:
    Workarounds();
    ~Workarounds();
    Workarounds(const Workarounds &) = delete;
    Workarounds &operator=(const Workarounds &) = delete;

private:
    const char *variable_ = nullptr;
};

// Raises MPI_ERR_FILE.
void call_null_files_handler();

// The last thing that a job of one rank does, if MPI_Abort has made it exit.
void after_lone_abort(int status);

// Called when the last instance of MPI has ended.
void after_last_finalize();

// Whether the job goes on after a rank has died, and calls that need that rank return errors.
bool tolerates_faults();
// Whether MPI_Win_lock returns only once it has the lock.
bool locks_eagerly();

// Whether a session can start after the last instance has ended.
bool can_restart();

// Whether MPI_COMM_WORLD exists while only sessions are open.
bool has_world_without_init();

} // namespace exeunt::engine
