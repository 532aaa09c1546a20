#include "watch/capture/threads/wake_sources.hpp"

#include "util/process/proc.hpp"
#include "util/relaxed.hpp"
#include "watch/capture/threads/engine_threads.hpp"

#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

namespace exeunt::watch {
namespace {

constinit std::array<Relaxed<const void *>, NSIG> handlers_before_init{};

// Not among them: faults, resource limits, and what a terminal sends, which interpreters all catch.
bool is_waking(int signal) {
    constexpr std::array signals = {SIGUSR1, SIGUSR2, SIGIO,  SIGURG,
                                    SIGALRM, SIGTERM, SIGHUP, SIGCONT};
    return signal >= SIGRTMIN || std::ranges::count(signals, signal) > 0;
}

// Null if the signal is not caught.
const void *handler_of(int signal) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return nullptr;
    return reinterpret_cast<const void *>(action.sa_handler);
}

bool is_programs(const void *handler, const Modules &modules) {
    if (handler == nullptr) return false;
    const Module *module = modules.holding(handler);
    return module == nullptr || !(is_engine_library(*module) || module->is_among(julia_runtime) ||
                                  module->range.holds(&handlers_before_init));
}

bool has_armed_posix_timer() {
    constexpr const char *path = "/proc/self/timers";
    constexpr std::string_view label = "ID: ";
    constexpr std::size_t longest_whole = 3072; // the file is read only up to a page
    const std::string list = proc::read_file(path);
    if (list.empty()) return access(path, R_OK) != 0 || proc::read_file("/proc/self/stat").empty();
    for (std::size_t at = 0; at != std::string::npos; at = list.find("\nID: ", at + 1)) {
        const auto id =
            static_cast<int>(proc::number_after(std::string_view(list).substr(at), label));
        itimerspec left{};
        if (syscall(SYS_timer_gettime, id, &left) != 0 || left.it_value.tv_sec != 0 ||
            left.it_value.tv_nsec != 0 || left.it_interval.tv_sec != 0 ||
            left.it_interval.tv_nsec != 0)
            return true;
    }
    return list.size() > longest_whole;
}

} // namespace

bool has_armed_timer() {
    for (const auto which : {ITIMER_REAL, ITIMER_VIRTUAL, ITIMER_PROF}) {
        itimerval left{};
        if (getitimer(which, &left) != 0 || timerisset(&left.it_value) ||
            timerisset(&left.it_interval))
            return true;
    }
    return has_armed_posix_timer();
}

// This reaps nothing. Without WEXITED, a child that has ended counts as none.
bool has_live_child() {
    siginfo_t child{};
    return waitid(P_ALL, 0, &child, WSTOPPED | WNOHANG | WNOWAIT | __WALL) == 0 || errno != ECHILD;
}

bool catches_waking_signal(const Modules &modules) {
    for (int signal = 1; signal < NSIG; signal++) {
        const void *handler = is_waking(signal) ? handler_of(signal) : nullptr;
        if (handler != nullptr && (is_programs(handler, modules) ||
                                   is_programs(handlers_before_init.at(signal), modules)))
            return true;
    }
    return false;
}

void note_signal_handlers() {
    for (int signal = 1; signal < NSIG; signal++)
        if (is_waking(signal) && handlers_before_init.at(signal) == nullptr)
            handlers_before_init.at(signal) = handler_of(signal);
}

} // namespace exeunt::watch
