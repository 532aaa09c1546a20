#include "pmpi/errors/abort_signal.hpp"

#include "lifecycle/errors/last_error.hpp"
#include "lifecycle/notices.hpp"
#include "pmpi/errors/engine_errors.hpp"
#include "util/out_of_memory.hpp"

#include <unistd.h>

#include <csignal>
#include <ctime>

namespace exeunt::pmpi {
namespace {

// Longer than a rank waits for another's report.
constexpr itimerspec longest_delay{.it_interval = {}, .it_value = {.tv_sec = 15, .tv_nsec = 0}};

constinit struct sigaction replaced {};

void mask_sigabrt(int how) {
    sigset_t only_sigabrt{};
    sigemptyset(&only_sigabrt);
    sigaddset(&only_sigabrt, SIGABRT);
    pthread_sigmask(how, &only_sigabrt, nullptr);
}

// A report is not safe in a signal handler. If the C library has aborted with a lock held, this
// timer ends the process.
bool raise_again_later() {
    mask_sigabrt(SIG_UNBLOCK);
    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = SIGABRT;
    timer_t timer{};
    return timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
           timer_settime(timer, 0, &longest_delay, nullptr) == 0;
}

void report_last_error() {
    std::optional<lifecycle::FailedCall> failed = lifecycle::recent_error();
    if (!failed) return;
    report_end_of_job(&*failed, [&] {
        return lifecycle::make_notice(report::Severity::error, "abort",
                                      "the program has raised SIGABRT",
                                      lifecycle::earlier_error_lines(*failed, "its"));
    });
}

void on_sigabrt(int signal, siginfo_t *info, void *context) {
    struct sigaction current {};
    sigaction(SIGABRT, nullptr, &current);
    if (current.sa_sigaction != on_sigabrt) {
        // The program has installed a handler over ours, and calls the one that it found.
        if (replaced.sa_handler != SIG_DFL) replaced.sa_sigaction(signal, info, context);
        return;
    }
    sigaction(SIGABRT, &replaced, nullptr);
    if (info->si_pid == getpid() && state.usable() && watch::this_slot != nullptr &&
        watch::this_slot->frame.call == nullptr && raise_again_later())
        if_there_is_memory(report_last_error);

    // It comes when this handler has returned, so a core file has the program's own stack.
    mask_sigabrt(SIG_BLOCK);
    static_cast<void>(raise(SIGABRT));
}

} // namespace

void explain_last_error_at_sigabrt() {
    static constinit std::atomic<bool> has_tried{false};
    if (has_tried.exchange(true)) return;
    sigaction(SIGABRT, nullptr, &replaced);
    const bool is_engines = (replaced.sa_flags & SA_SIGINFO) != 0 &&
                            engine::calls_itself(reinterpret_cast<void *>(replaced.sa_sigaction));
    if (replaced.sa_handler != SIG_DFL && !is_engines) return;
    struct sigaction ours {};
    ours.sa_sigaction = on_sigabrt;
    ours.sa_flags = SA_SIGINFO; // with SA_NODEFER, the watch could not tell when it is not running
    sigaction(SIGABRT, &ours, nullptr);
}

} // namespace exeunt::pmpi
