#include "engine/engine.hpp"
#include "util/process/proc.hpp"

#include <sys/socket.h>

#include <array>
#include <cstdlib>
#include <netinet/in.h>
#include <string>
#include <strings.h>

namespace exeunt::engine {
namespace {

std::string library_version() {
    std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
    int length = 0;
    api.Get_library_version(text.data(), &length);
    return text;
}

bool has_device(std::string_view device) {
    return library_version().find(device) != std::string::npos;
}

#if defined(MPICH_NUMVERSION) && !defined(I_MPI_VERSION)
constexpr bool is_before_4_1 = MPICH_NUMVERSION < 40100000;
#else
constexpr bool is_before_4_1 = false;
#endif

// Since UCX 1.13, ucp_mem_map has a cache that rounds regions to 16 bytes, and MPICH before 4.1
// takes the region's start for the window's. An unaligned window then serves the wrong bytes.
bool misplaces_unaligned_windows() {
    if (!is_before_4_1 || !has_device("ch4:ucx")) return false;
    using GetVersion = void(unsigned *, unsigned *, unsigned *);
    auto *get_version = reinterpret_cast<GetVersion *>(symbol("ucp_get_version"));
    unsigned major = 0;
    unsigned minor = 0;
    unsigned release = 0;
    if (get_version != nullptr) get_version(&major, &minor, &release);
    return major > 1 || minor >= 13;
}

#if defined(MPI_ABI_VERSION)
constexpr bool takes_leave_at_exit = true;
#elif defined(MPICH_NUMVERSION) && !defined(I_MPI_VERSION)
constexpr bool takes_leave_at_exit = MPICH_NUMVERSION >= 40200000;
#else
constexpr bool takes_leave_at_exit = false;
#endif

constinit Relaxed<bool> exit_handler_is_past{false};

// Hydra hands a rank its connection, or with -pmi-port the HOST:PORT to connect to. -1 for none.
int launchers_socket() {
    // NOLINTBEGIN(concurrency-mt-unsafe): the process is exiting
    if (const char *descriptor = std::getenv("PMI_FD"))
        return static_cast<int>(proc::leading_number(descriptor));
    const char *address = std::getenv("PMI_PORT");
    // NOLINTEND(concurrency-mt-unsafe)
    const char *colon = address == nullptr ? nullptr : std::strrchr(address, ':');
    if (colon == nullptr) return -1;
    for (const int descriptor : proc::numbered_entries("/proc/self/fd")) {
        sockaddr_in6 peer{}; // the port is at the same place for IPv4
        socklen_t size = sizeof peer;
        if (getpeername(descriptor, reinterpret_cast<sockaddr *>(&peer), &size) == 0 &&
            (peer.sin6_family == AF_INET || peer.sin6_family == AF_INET6) &&
            ntohs(peer.sin6_port) == proc::leading_number(colon + 1))
            return descriptor;
    }
    return -1;
}

bool is_under_hydra() {
    return std::getenv("MPI_LOCALRANKID") != nullptr; // NOLINT(concurrency-mt-unsafe)
}

// In version 1 of the PMI wire protocol. Returns once Hydra has answered, or closed the connection.
void tell_hydra(std::string_view request) {
    std::array<char, 64> answer{};
    const int launcher = launchers_socket();
    if (send(launcher, request.data(), request.size(), MSG_NOSIGNAL) > 0)
        recv(launcher, answer.data(), answer.size(), 0);
}

} // namespace

bool is_built_in(Kind kind, Handle handle) {
    return kind == Kind::errhandler && is_marked_built_in(handle);
}

bool is_dup_callback(void (*function)()) {
#if defined(MPI_ABI_VERSION)
    return function == reinterpret_cast<void (*)()>(MPI_COMM_DUP_FN);
#else
    static void *const dup = symbol("MPIR_Dup_fn");
    return function != nullptr && reinterpret_cast<void *>(function) == dup;
#endif
}

bool is_null_callback(void (*function)()) {
    return function == nullptr;
}

// NOLINTBEGIN(concurrency-mt-unsafe): the engine's start edits the environment too
Workarounds::Workarounds() {
    // Registered just before the engine's own handler, so it runs just after.
    static const int registered =
        takes_leave_at_exit ? std::atexit([] { exit_handler_is_past = true; }) : 0;
    static_cast<void>(registered);

    constexpr const char *cache = "UCX_RCACHE_ENABLE";
    if (std::getenv(cache) == nullptr && misplaces_unaligned_windows() &&
        setenv(cache, "n", 0) == 0)
        variable_ = cache;
}

Workarounds::~Workarounds() {
    if (variable_ != nullptr) unsetenv(variable_);
}

// Since 4.2 MPICH tells its launcher of finalize from an exit handler, which has run already if
// a static destructor finalizes. Hydra would take the first exit for a crash and kill the other
// ranks, so we tell it.
void after_last_finalize() {
    if (exit_handler_is_past && is_under_hydra()) tell_hydra("cmd=finalize\n");
}
// NOLINTEND(concurrency-mt-unsafe)

// With one rank, MPI_Abort only exits. If Hydra sees the connection close before it can reap the
// rank, it makes up a status. So we tell it the right one, and it kills the rank.
void after_lone_abort(int status) {
    if (is_under_hydra()) tell_hydra("cmd=abort exitcode=" + std::to_string(status) + "\n");
}

void call_null_files_handler() {
    api.File_call_errhandler(MPI_FILE_NULL, MPI_ERR_FILE);
}

// Only the ch3 device acts on this control variable.
bool tolerates_faults() {
    static const bool enabled = [] {
        const char *value = std::getenv("MPIR_CVAR_ENABLE_FT"); // NOLINT(concurrency-mt-unsafe)
        const auto is = [&](const char *word) { return strcasecmp(value, word) == 0; };
        return value != nullptr && std::ranges::any_of(std::array{"1", "yes", "true", "on"}, is);
    }();
    return enabled;
}

bool locks_eagerly() {
    static const bool eager = has_device("ch4:");
    return eager;
}

bool can_restart() {
    return !is_before_4_1;
}

bool has_world_without_init() {
    return is_before_4_1;
}

} // namespace exeunt::engine
