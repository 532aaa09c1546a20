#include "watch/agent/ending.hpp"

#include "report/output.hpp"
#include "symbolize/python/shutdown.hpp"
#include "util/exit_status.hpp"
#include "util/process/proc.hpp"
#include "watch/track/tracker.hpp"

#include <csignal>
#include <cstdio>
#include <thread>
#include <unistd.h>

namespace exeunt::watch::agent {

namespace {

using namespace std::chrono_literals;

// Launchers take up to a second to act on an abort.
constexpr auto abort_grace = 2s;
constexpr auto exit_grace = 500ms;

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

void abort_job(WatchedRank &subject) {
    subject.abort_job(exit_status::hang);
    await_end();
}

void await_end() {
    std::this_thread::sleep_for(abort_grace);
    _exit(exit_status::hang);
}

// Only a stopped process is killed: it cannot exit by itself, and neither can its id be reused.
void end_node(std::span<const int> pids) {
    std::this_thread::sleep_for(abort_grace - exit_grace);
    for (const int pid : pids) {
        const auto stat = proc::read_stat("/proc/" + std::to_string(pid) + "/stat");
        if (stat && stat->state == 'T') kill(pid, SIGKILL);
    }
    std::this_thread::sleep_for(exit_grace);
    _exit(exit_status::hang);
}

} // namespace exeunt::watch::agent
