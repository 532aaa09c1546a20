#include "unit.hpp"
#include "util/process/proc.hpp"
#include "watch/agent/status_client.hpp"
#include "watch/agent/threaded_job.hpp"

#include <csignal>
#include <functional>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace exeunt;
using namespace exeunt::watch;
using namespace exeunt::watch::agent;
using namespace std::chrono_literals;

namespace {

Settings quick() {
    Settings settings;
    settings.on_deadlock = OnDeadlock::report;
    settings.watch_delay = 10ms;
    settings.net_devices = "lo";
    return settings;
}

// The suite's time limit ends a test whose condition never comes.
void await(const std::function<bool()> &condition) {
    while (!condition()) std::this_thread::sleep_for(1ms);
}

class CapturedStderr {
public:
    CapturedStderr() { dup2(fileno(file_.get()), STDERR_FILENO); }

    [[nodiscard]] std::size_t count(std::string_view words) const {
        const std::string text = proc::read_file("/proc/self/fd/2");
        std::size_t found = 0;
        for (std::size_t at = 0; (at = text.find(words, at)) != std::string::npos; at++) found++;
        return found;
    }
    void await_text(std::string_view words) const {
        await([&] { return count(words) > 0; });
    }

private:
    std::unique_ptr<FILE, int (*)(FILE *)> file_{tmpfile(), fclose};
};

void deadlock(ThreadedJob &job, int size, int one, int other) {
    job[one].set(receiving(size, other));
    job[other].set(receiving(size, one));
}

void set_limit(int resource, rlim_t value) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = value;
    ck_assert_int_eq(setrlimit(resource, &limit), 0);
}

} // namespace

UNIT_TEST(service, finds_a_deadlock_on_one_node) {
    const CapturedStderr errors;
    ThreadedJob job(1, 3, quick());
    deadlock(job, 3, 1, 2);
    errors.await_text("exeunt: deadlock");
}

UNIT_TEST(service, keeps_no_socket_on_one_node) {
    const auto sockets = [] {
        return std::ranges::count_if(proc::numbered_entries("/proc/self/fd"), [](int descriptor) {
            struct stat file {};
            return fstat(descriptor, &file) == 0 && S_ISSOCK(file.st_mode);
        });
    };
    const auto before = sockets();
    const ThreadedJob one_node(1, 2, quick());
    await([&] { return sockets() == before; }); // another thread closes the one of the start
    const ThreadedJob two_nodes(2, 1, quick());
    ck_assert_int_gt(sockets(), before);
}

UNIT_TEST(service, two_jobs_on_one_node_keep_apart) {
    const CapturedStderr errors;
    ThreadedJob healthy(1, 2, quick());
    ThreadedJob stuck(1, 2, quick());
    healthy[0].set(in_barrier(2));
    deadlock(stuck, 2, 0, 1);
    errors.await_text("exeunt: deadlock");
    for (const int rank : {0, 1}) healthy[rank].service.reset();
    ck_assert(errors.count("exeunt: deadlock") == 1 && errors.count("MPI_Barrier") == 0);
}

// Node 18 is the first on the fourth level.
UNIT_TEST(service, finds_a_deadlock_across_the_levels_of_the_tree) {
    const CapturedStderr errors;
    ThreadedJob job(19, 1, quick());
    deadlock(job, 19, 0, 18);
    errors.await_text("exeunt: deadlock");
}

UNIT_TEST(service, puts_off_a_free_across_nodes) {
    const CapturedStderr errors;
    Settings settings = quick();
    settings.on_deadlock = OnDeadlock::defer;
    settings.watch_delay = 1h;
    ThreadedJob job(2, 2, settings);
    for (int rank = 0; rank < 3; rank++) job[rank].set(in_barrier(4));
    job[3].set(freeing(4));
    await([&] {
        job[3].service->hurry();
        return job[3].has_left.load();
    });
    for (int rank = 0; rank < 3; rank++) ck_assert(job[rank].committed && !job[rank].has_left);
}

UNIT_TEST(service, another_rank_takes_over_from_a_leader_that_stops) {
    const CapturedStderr errors;
    ThreadedJob job(1, 3, quick());
    job[0].service.reset();
    deadlock(job, 3, 1, 2);
    errors.await_text("exeunt: deadlock");
}

// A proof needs an answer from every node, or for it.
UNIT_TEST(service, a_node_that_has_stopped_is_unwatched_and_not_unreachable) {
    for (const int stopped : {0, 1, 2}) {
        const CapturedStderr errors;
        ThreadedJob job(4, 1, quick());
        job[stopped].service.reset();
        deadlock(job, 4, 3, (stopped + 1) % 3);
        errors.await_text("exeunt: deadlock");
        ck_assert_uint_eq(errors.count("UCX"), 0);
    }
}

UNIT_TEST(service, a_rank_that_exited_long_ago_is_still_named) {
    for (const int nodes : {1, 2}) {
        const CapturedStderr errors;
        ThreadedJob job(nodes, 2 / nodes, quick());
        job[0].service->on_exit_without_finalize(true);
        job[1].set(receiving(2, 0));
        errors.await_text("exeunt: deadlock");
        ck_assert_uint_gt(errors.count("exited"), 0);
    }
}

UNIT_TEST(service, a_fault_switches_the_watch_off_with_one_line) {
    const CapturedStderr errors;
    ThreadedJob job(1, 2, quick());
    job[0].capture_fails = job[1].capture_fails = true;
    deadlock(job, 2, 0, 1);
    errors.await_text("hangs will not be reported");
    for (const int rank : {0, 1}) job[rank].service.reset();
    ck_assert_uint_eq(errors.count("\n"), 1);
}

UNIT_TEST(service, without_shared_memory_one_rank_says_so) {
    const CapturedStderr errors;
    set_limit(RLIMIT_FSIZE, 64 << 10);
    ThreadedJob job(2, 2, quick());
    for (int rank = 0; rank < 4; rank++) ck_assert(!job[rank].service);
    ck_assert(errors.count("\n") == 1 && errors.count("ulimit -f") == 1);
}

UNIT_TEST(service, without_a_channel_one_rank_says_so) {
    const CapturedStderr errors;
    Settings settings = quick();
    settings.net_devices = "no-such-device";
    ThreadedJob job(2, 2, settings);
    for (int rank = 0; rank < 4; rank++) ck_assert(!job[rank].service);
    ck_assert(errors.count("\n") == 1 && errors.count("EXEUNT_NET_DEVICES") == 1);
}

UNIT_TEST(service, can_start_again_and_leaves_no_descriptor_or_signal_handler) {
    const auto handler = [] {
        struct sigaction action {};
        sigaction(SIGHUP, nullptr, &action);
        return action.sa_handler;
    };
    const auto handler_before = handler();
    { const ThreadedJob first(2, 2, quick()); }
    const std::size_t descriptors = proc::numbered_entries("/proc/self/fd").size();
    for (int time = 0; time < 5; time++) ck_assert(ThreadedJob(2, 2, quick())[3].service);
    ck_assert_uint_eq(proc::numbered_entries("/proc/self/fd").size(), descriptors);
    ck_assert(handler() == handler_before);
}

UNIT_TEST(service, lists_the_job_and_gives_its_status) {
    ThreadedJob job(2, 2, quick());
    job[3].set(in_barrier(4));
    const std::vector<RunningJob> jobs = running_jobs();
    const auto own = std::ranges::find(jobs, getpid(), &RunningJob::pid);
    ck_assert(own != jobs.end() && own->ranks == 4 && own->nodes == 2);
    await([] { return request_status(getpid()).find("MPI_Barrier") != std::string::npos; });
}
