#include "report/output.hpp"
#include "report/first_stderr.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <thread>

namespace exeunt::report {
namespace {

// Long enough for a busy launcher to drain its pipe, and short enough to still end a hung job.
constexpr int clogged_after_ms = 2000;

// A failed write raises one of these in the writing thread, and by default it ends the process.
// Handlers belong to the user, so they are blocked here, and those that we raised are taken back.
class WriteSignalsHeld {
public:
    WriteSignalsHeld() {
        sigset_t pending;
        sigpending(&pending);
        sigemptyset(&held_);
        for (const int signal : {SIGPIPE, SIGXFSZ})
            if (sigismember(&pending, signal) == 0) sigaddset(&held_, signal);
        pthread_sigmask(SIG_BLOCK, &held_, &before_);
    }

    ~WriteSignalsHeld() {
        const timespec no_wait{};
        while (sigtimedwait(&held_, nullptr, &no_wait) > 0) continue;
        pthread_sigmask(SIG_SETMASK, &before_, nullptr);
    }

    WriteSignalsHeld(const WriteSignalsHeld &) = delete;
    WriteSignalsHeld &operator=(const WriteSignalsHeld &) = delete;

private:
    sigset_t held_{};
    sigset_t before_{};
};

// Returns 0, or the error number.
int write_all(int descriptor, std::string_view text) noexcept {
    const WriteSignalsHeld held;
    while (!text.empty()) {
        pollfd writable = {descriptor, POLLOUT, 0};
        if (poll(&writable, 1, clogged_after_ms) == 0) return ETIMEDOUT;
        const ssize_t written = write(descriptor, text.data(), text.size());
        if (written > 0)
            text.remove_prefix(static_cast<std::size_t>(written));
        else if (written == 0)
            return EIO;
        else if (errno != EINTR && errno != EAGAIN)
            return errno;
    }
    return 0;
}

bool unread_in_pipe(int descriptor) {
    struct stat file {};
    int unread = 0;
    return fstat(descriptor, &file) == 0 && S_ISFIFO(file.st_mode) &&
           ioctl(descriptor, FIONREAD, &unread) == 0 && unread > 0;
}

// Ranks race to do this, so only the later attempt to make a file there counts as failure.
void make_folders(const std::string &path) {
    for (std::size_t end = 0; end != std::string::npos;) {
        end = path.find('/', end + 1);
        mkdir(path.substr(0, end).c_str(), S_IRWXU);
    }
}

std::string file_name_part(std::string_view text) {
    constexpr std::size_t longest = 40;
    std::string part;
    for (const char letter : text.substr(0, longest))
        if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') || letter == '-')
            part += letter;
        else if (letter == 'T')
            part += '-';
    return part;
}

} // namespace

void write_to_stderr(std::string_view text) noexcept {
    if (const int first = first_stderr_if_redirected(); first >= 0) write_all(first, text);
    // If stderr was closed, a library may have been given its number for a socket or a file.
    // Such a descriptor is usually close-on-exec, which an inherited or redirected one is not.
    if (fcntl(STDERR_FILENO, F_GETFD) == 0) write_all(STDERR_FILENO, text);
}

void let_launcher_read() noexcept {
    using namespace std::chrono_literals;
    constexpr auto longest_wait = 1500ms; // less than the deputy agent waits for a silent root
    constexpr auto forwarding_time = 20ms;
    const auto deadline = std::chrono::steady_clock::now() + longest_wait;
    while ((unread_in_pipe(STDOUT_FILENO) || unread_in_pipe(STDERR_FILENO) ||
            unread_in_pipe(first_stderr_if_redirected())) &&
           std::chrono::steady_clock::now() < deadline)
        std::this_thread::sleep_for(1ms);
    std::this_thread::sleep_for(forwarding_time);
}

std::string save(const Report &report, const std::string &folder) {
    const std::string json = to_json(report);
    const std::string name = file_name_part(report.topic) + "-" +
                             file_name_part(report.origin.time) + "-" +
                             std::to_string(report.origin.pid) + "-";
    constexpr std::string_view unique = "XXXXXX";
    std::string draft = folder + "/." + name + std::string(unique);
    make_folders(folder);
    const int file = mkostemp(draft.data(), O_CLOEXEC);
    if (file < 0) throw std::system_error(errno, std::generic_category());
    int error = write_all(file, json);
    if (close(file) != 0 && error == 0) error = errno;
    std::string path = folder + "/" + name + draft.substr(draft.size() - unique.size()) + ".json";
    if (error == 0 && std::rename(draft.c_str(), path.c_str()) != 0) error = errno;
    if (error == 0) return path;
    unlink(draft.c_str());
    throw std::system_error(error, std::generic_category());
}

} // namespace exeunt::report
