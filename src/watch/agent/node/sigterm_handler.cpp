#include "watch/agent/node/sigterm_handler.hpp"

#include "util/process/proc.hpp"
#include "watch/agent/worker.hpp"
#include "watch/capture/threads/thread_stack.hpp"

#include <csignal>
#include <unistd.h>

namespace exeunt::watch::agent {

namespace {

// For the snapshot, the descriptions and the launcher's reading. It runs out only if the node that
// leads has been stopped or killed.
constexpr Time longest_delay = std::chrono::milliseconds(2500);

// It stays mapped. It holds zeros in a forked child, and once the watch has stopped.
constinit std::atomic<Header *> node_header = nullptr;
constinit std::atomic<bool> was_removed = false;

void on_sigterm(int signal, siginfo_t *info, void *context);

struct sigaction current_action() {
    struct sigaction action {};
    sigaction(SIGTERM, nullptr, &action);
    return action;
}

// Otherwise the program has installed a handler over ours, and calls the one that it found. It
// would have found none on the bare engine. The kernel may call ours just as it is being removed.
bool was_called_by_kernel() {
    const struct sigaction action = current_action();
    return action.sa_sigaction == on_sigterm || (action.sa_handler == SIG_DFL && was_removed);
}

void await_report(Header &header) {
    const Time deadline = steady_time() + longest_delay;
    header.terminating = true;
    header.agent_futex.wake();
    for (;;) {
        const std::uint32_t wakes = header.exit_futex.count();
        const Time left = deadline - steady_time();
        if (!header.catches_sigterm || header.ending || header.faulted || header.agent_pid == 0 ||
            left <= Time(0))
            return;
        header.exit_futex.wait(wakes, left);
    }
}

void on_sigterm(int /*signal*/, siginfo_t * /*info*/, void *context) {
    if (!was_called_by_kernel()) return;
    note_interrupted_thread(context);
    await_report(*node_header);
    sigset_t only_sigterm{};
    sigemptyset(&only_sigterm);
    sigaddset(&only_sigterm, SIGTERM);
    static_cast<void>(std::signal(SIGTERM, SIG_DFL));
    pthread_sigmask(SIG_UNBLOCK, &only_sigterm, nullptr);
    static_cast<void>(raise(SIGTERM));
}

// A program that blocks it takes it with sigwait or a signalfd. The first process of a PID
// namespace does not get a signal that it has no handler for.
bool sigterm_would_kill() {
    const std::uint64_t blocked =
        proc::number_after(proc::read_file("/proc/self/status"), "SigBlk:\t", 16);
    return current_action().sa_handler == SIG_DFL && (blocked >> (SIGTERM - 1) & 1) == 0 &&
           getpid() != 1;
}

// No call compares and swaps, so a handler that the program has installed just now is put back.
void replace(const struct sigaction &expected, const struct sigaction &wanted) {
    struct sigaction found {};
    sigaction(SIGTERM, &wanted, &found);
    if (found.sa_handler != expected.sa_handler) sigaction(SIGTERM, &found, nullptr);
}

} // namespace

void SigtermHandler::set(bool wanted) {
    if (std::exchange(wanted_, wanted) == wanted) return;
    const struct sigaction by_default {};
    struct sigaction ours {};
    ours.sa_sigaction = on_sigterm;
    ours.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
    sigfillset(&ours.sa_mask);
    if (wanted && sigterm_would_kill()) {
        node_header = &header_;
        replace(by_default, ours);
        was_removed = false;
    } else if (!wanted && current_action().sa_sigaction == on_sigterm) {
        was_removed = true;
        replace(ours, by_default);
    }
}

} // namespace exeunt::watch::agent
