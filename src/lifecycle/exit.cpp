#include "lifecycle/exit.hpp"

#include "lifecycle/errors/last_error.hpp"
#include "lifecycle/finalize/leftovers.hpp"
#include "lifecycle/notices.hpp"
#include "lifecycle/state.hpp"
#include "lifecycle/suppress.hpp"
#include "lifecycle/watching.hpp"
#include "report/first_stderr.hpp"
#include "symbolize/source.hpp"
#include "util/exit_status.hpp"
#include "util/job.hpp"
#include "util/process/modules.hpp"
#include "util/settings.hpp"
#include "watch/track/tracker.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

namespace exeunt::lifecycle {
namespace {

constinit Relaxed<bool> mpi_was_used{false};
constinit Relaxed<bool> destructor_has_run{false};
constinit Relaxed<bool> has_exit_hook{false};
constinit std::atomic<int> handlers_to_run{0};

// An engine ends the process with exit() on a fatal error, and has said why.
bool exits_by_itself() {
    const bool in_engine = watch::this_slot != nullptr && watch::this_slot->frame.call != nullptr;
    return mpi_was_used && !state.is_disowned() && getpid() == job().process && !in_engine;
}

void warn_of_missing_finalize() {
    if (job().ranks_may_fail) return; // to exit is then a way to fail
    if (hide_warning("no-finalize", {job().began.get()})) return;
    const std::string missing = state.world_is_open() ? "MPI_Finalize" : "MPI_Session_finalize";
    report::publish(make_notice(report::Severity::warning, "no-finalize",
                                "the process is exiting without " + missing,
                                {"MPI was started by " + call_at(job().began.get())}));
}

void fail_if_warned() {
    if (!settings().report_leaks && !state.usable()) {
        Notices notices;
        note_leaks(objects::all_leak_groups(), job().ended.get(), notices);
        for (const report::Notice &notice : notices) report::publish(notice);
    }
    if (!job().had_warning && !report::anything_warned() &&
        !any_leak_is_unsuppressed(objects::all_leak_groups()))
        return;
    static_cast<void>(std::fflush(nullptr));
    _exit(exit_status::strict);
}

// A handler that a library's constructor gave to on_exit runs after every destructor, and may run
// after ours. One that it gave to atexit runs with that library's destructor.
bool none_can_run_later() {
    return !any_library_imports("on_exit");
}

// Its destructor runs after every other library's, and before those of the libraries that it needs:
// the engine, and UCX if that is loaded. So the watch can still reach other nodes, and abort.
void load_exit_hook() {
    const auto is_ucx = [](const Module &module) { return module.name.starts_with("libucp."); };
    const std::string path = private_file(
        std::ranges::any_of(Modules().all(), is_ucx) ? "exit_hook_ucx.so" : "exit_hook.so");
    void *hook = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    void *callback = hook == nullptr ? nullptr : dlsym(hook, "exeunt_on_unload");
    if (callback == nullptr) return;
    has_exit_hook = true;
    *static_cast<void (**)()>(callback) = [] {
        if (exits_by_itself() && state.usable()) tell_watch_of_exit(none_can_run_later());
    };
}

void at_exit(int status, void * /*unused*/) {
    const bool is_last = --handlers_to_run == 0 && destructor_has_run;
    if (!exits_by_itself()) return;
    if (status != 0) report_last_error(status);
    if (!destructor_has_run && !has_exit_hook && state.usable()) load_exit_hook();
    if (!is_last || (state.usable() && !none_can_run_later())) return;
    if (state.usable()) {
        warn_of_missing_finalize();
        tell_watch_of_exit(true);
    }
    if (status == 0 && settings().strict) fail_if_warned();
}

void add_exit_handler() {
    if (on_exit(at_exit, nullptr) == 0) handlers_to_run++;
}

} // namespace

// Handlers run in reverse, and the destructors of all libraries run as one that was added just
// before main. So this one follows them, unless the core came by dlopen.
void after_load() {
    add_exit_handler();
    report::note_first_stderr();
}

void before_unload() {
    destructor_has_run = true;
    if (!exits_by_itself() || (!state.usable() && !settings().strict)) return;
    if (handlers_to_run == 0) add_exit_handler();
    // Our exit handler may need the plugin. To load it then would run the constructors of the
    // libraries that it needs a second time, after their destructors.
    symbolize::locate(job().began.return_address);
    if (state.usable() && !has_exit_hook) tell_watch_of_exit(false);
}

void prepare_for_fork_and_exit() {
    if (mpi_was_used) return;
    mpi_was_used = true;
    add_exit_handler(); // this one precedes the destructors
    report::keep_first_stderr();
    pthread_atfork(nullptr, nullptr, [] {
        // A child of a process that is done with MPI may start its own session.
        if (state.usable()) state.disown();
        watch::tracker.slots.unshare_sequences_after_fork();
    });
}

} // namespace exeunt::lifecycle
