// Check runs each test in a process of its own, so these may redirect stderr and change settings.
#include "report/viewer/load.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "report/support.hpp"

using namespace exeunt::report;
using namespace exeunt::unit;

namespace {

Notice warning() {
    return {Severity::warning, "late-free", "too late", {"made here"}};
}

// Returns the end to read from.
int pipe_for_stderr(int flags = 0) {
    std::array<int, 2> ends{};
    ck_assert_int_eq(pipe(ends.data()), 0);
    dup2(ends[1], STDERR_FILENO);
    close(ends[1]);
    fcntl(STDERR_FILENO, F_SETFL, flags);
    return ends[0];
}

std::string drain(int descriptor) {
    std::string text;
    std::array<char, 4096> block{};
    for (ssize_t size = 0; (size = read(descriptor, block.data(), block.size())) > 0;)
        text.append(block.data(), size);
    return text;
}

std::string stderr_of(const std::vector<Notice> &notices) {
    const int reader = pipe_for_stderr();
    for (const Notice &notice : notices) publish(notice);
    close(STDERR_FILENO);
    return drain(reader);
}

} // namespace

UNIT_TEST(publish, a_report_is_one_write) {
    std::array<int, 2> ends{};
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()), 0);
    dup2(ends[1], STDERR_FILENO);
    publish(full_report());
    std::array<char, 8192> packet{};
    ck_assert_int_gt(read(ends[0], packet.data(), packet.size() - 1), 0);
    ASSERT_TEXT(packet.data(), to_text(full_report()));
}

UNIT_TEST(publish, only_a_note_is_no_warning) {
    stderr_of({{Severity::note, "topic", "fine"}});
    ck_assert(!anything_warned());
    publish(warning());
    ck_assert(anything_warned());
}

UNIT_TEST(publish, a_broken_pipe_leaves_no_trace) {
    std::signal(SIGPIPE, SIG_DFL);
    close(pipe_for_stderr());
    errno = EDOM;
    publish(warning());
    ck_assert_int_eq(errno, EDOM);
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    ck_assert_int_eq(sigismember(&blocked, SIGPIPE), 0);
}

UNIT_TEST(publish, a_signal_that_the_user_has_pending_stays) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    raise(SIGPIPE);
    close(pipe_for_stderr());
    publish(warning());
    sigpending(&signals);
    ck_assert_int_eq(sigismember(&signals, SIGPIPE), 1);
}

UNIT_TEST(publish, a_file_that_took_the_number_of_a_closed_stderr_is_left_alone) {
    const ScratchFolder scratch;
    close(STDERR_FILENO);
    publish(warning());
    const int file = open((scratch / "data").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file != STDERR_FILENO) dup3(file, STDERR_FILENO, O_CLOEXEC);
    publish(warning());
    ASSERT_TEXT(read_file(scratch / "data"), "");
}

UNIT_TEST(publish, a_nonblocking_pipe_gets_all_of_a_long_report) {
    Notice notice = warning();
    notice.details.assign(20'000, "one of many details");
    const int reader = pipe_for_stderr(O_NONBLOCK);
    std::string received;
    std::thread launcher([&] { received = drain(reader); });
    publish(notice);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    launcher.join();
    ck_assert(received == to_text(to_report(notice)));
}

UNIT_TEST(publish, saves_private_files_in_a_folder_that_it_makes) {
    const ScratchFolder scratch;
    setenv("EXEUNT_REPORT_DIR", (scratch / "a/b/").c_str(), 1);
    umask(0);
    Notice notice = warning();
    notice.topic = "../late-free";
    ASSERT_LACKS(stderr_of({notice, notice, notice}), "cannot");
    const std::vector<std::string> paths = scratch.paths_in("a/b");
    ck_assert_uint_eq(paths.size(), 3);
    for (const std::string &path : paths) {
        struct stat facts {};
        ck_assert_int_eq(stat(path.c_str(), &facts), 0);
        ck_assert_uint_eq(facts.st_mode & 0777U, 0600);
        ck_assert(path.starts_with(scratch / "a/b/late-free-") && path.ends_with(".json"));
        ASSERT_TEXT(from_json(read_file(path)).headline, "too late");
    }
}

UNIT_TEST(publish, an_unwritable_folder_is_mentioned_once) {
    const ScratchFolder scratch;
    write_file(scratch / "file", "");
    setenv("EXEUNT_REPORT_DIR", (scratch / "file/reports").c_str(), 1);
    const std::string text = to_text(to_report(warning()));
    ASSERT_TEXT(stderr_of({warning(), warning()}),
                text + "exeunt: note: cannot save reports in EXEUNT_REPORT_DIR=" +
                    scratch / "file/reports" + ": Not a directory\n" + text);
}

UNIT_TEST(publish, a_save_that_fails_halfway_leaves_no_file) {
    const ScratchFolder scratch;
    setenv("EXEUNT_REPORT_DIR", (scratch / "").c_str(), 1);
    const int reader = pipe_for_stderr();
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    // An emulator makes files of its own for /proc, which must fit.
    const rlimit small = {4096, usual.rlim_max};
    Notice large = warning();
    large.details.assign(1000, "made here");
    setrlimit(RLIMIT_FSIZE, &small);
    publish(large);
    setrlimit(RLIMIT_FSIZE, &usual);
    close(STDERR_FILENO);
    ASSERT_HOLDS(drain(reader), "File too large");
    ck_assert(scratch.paths_in("").empty());
}
