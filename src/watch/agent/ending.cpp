#include "watch/agent/ending.hpp"

#include "report/output.hpp"
#include "symbolize/python/shutdown.hpp"
#include "util/exit_status.hpp"
#include "util/process/batch_job.hpp"
#include "util/process/modules.hpp"
#include "util/process/proc.hpp"
#include "watch/agent/worker.hpp"
#include "watch/track/tracker.hpp"

#include <csignal>
#include <cstdio>
#include <dlfcn.h>
#include <thread>
#include <unistd.h>

namespace exeunt::watch::agent {

namespace {

using namespace std::chrono_literals;

// Launchers take up to a second to act on an abort.
constexpr auto abort_grace = 2s;
constexpr auto exit_grace = 500ms;

constinit std::atomic<bool> all_ranks_answer = true;

// Slurm answers an abort with SIGKILL to the whole step, and records that signal as its status.
bool ends_without_abort() {
    return batch_environment().started_by_srun && all_ranks_answer;
}

// Slurm also kills the step when a PMIx client exits without PMIx_Finalize. Each PMIx_Init in the
// process needs one.
void leave_pmix() {
    constexpr int most_users = 8;
    const Modules modules;
    for (const Module &module : modules.all()) {
        if (!module.name.starts_with("libpmix.so")) continue;
        void *library = dlopen(module.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
        auto *initialized = reinterpret_cast<int (*)()>(dlsym(library, "PMIx_Initialized"));
        auto *finalize =
            reinterpret_cast<int (*)(const void *, std::size_t)>(dlsym(library, "PMIx_Finalize"));
        if (initialized == nullptr || finalize == nullptr) continue;
        for (int user = 0; user < most_users && initialized() != 0; user++) finalize(nullptr, 0);
    }
}

// The thread is detached, so that a PMIx which does not return cannot keep the job.
void prepare_exit_under_srun() try {
    static constinit std::atomic<bool> prepared = false;
    if (!ends_without_abort() || prepared.exchange(true)) return;
    // With KillOnBadExit, the first rank's exit brings the others SIGTERM, which outranks a status.
    static_cast<void>(std::signal(SIGTERM, SIG_IGN));
    start_worker("exeunt-exit", leave_pmix, [](const char * /*fault*/) {});
} catch (const std::exception &) { // NOLINT(bugprone-empty-catch): only the status is lost
}

} // namespace

void flush_output() {
    for (FILE *stream : {stdout, stderr}) {
        if (ftrylockfile(stream) != 0) continue;
        static_cast<void>(fflush(stream));
        funlockfile(stream);
    }
    // A script that is still running might write the same output itself.
    if (std::ranges::any_of(tracker.slots.all(),
                            [](const Slot *slot) { return slot->read_sequence() % 2 == 1; }))
        symbolize::python::write_buffered_output();
    report::let_launcher_read();
}

void note_all_ranks_answer(bool all_answer) {
    all_ranks_answer = all_answer;
}

void abort_job(WatchedRank &subject) {
    if (!ends_without_abort()) subject.abort_job(exit_status::hang);
    await_end();
}

void await_end() {
    prepare_exit_under_srun();
    std::this_thread::sleep_for(abort_grace);
    _exit(exit_status::hang);
}

// Only a stopped process is killed: it cannot exit by itself, and neither can its id be reused.
void end_node(std::span<const int> pids) {
    prepare_exit_under_srun();
    std::this_thread::sleep_for(abort_grace - exit_grace);
    for (const int pid : pids) {
        const auto stat = proc::read_stat("/proc/" + std::to_string(pid) + "/stat");
        if (stat && stat->state == 'T') kill(pid, SIGKILL);
    }
    std::this_thread::sleep_for(exit_grace);
    _exit(exit_status::hang);
}

} // namespace exeunt::watch::agent
