// The library that is preloaded into Hydra's proxy. See hydra.hpp.
//
// The proxy calls execvp only to start a rank, in a forked child that already has the rank's
// environment, folder and descriptors.
#include "tools/launcher/hydra.hpp"
#include "tools/launcher/injection.hpp"
#include "tools/launcher/process.hpp"

#include <dlfcn.h>
#include <netdb.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>

using namespace exeunt::launcher;

namespace {

// How long a refused rank waits for the proxy to read its message, and then to end the job.
constexpr unsigned patience_seconds = 10;

bool send_command(int proxy, const std::string &command) {
    const std::string line = "cmd=" + command + '\n';
    return send(proxy, line.data(), line.size(), MSG_NOSIGNAL) > 0;
}

// The proxy takes no command on a new connection until it has been told whose it is.
bool introduce_rank(int proxy) {
    char first_of_reply = 0;
    return send_command(proxy, "initack pmiid=" + variable("PMI_ID")) &&
           recv(proxy, &first_of_reply, 1, 0) == 1;
}

// The proxy gives a rank a socket, or under -pmi-port its own HOST:PORT. Negative on failure.
int open_pmi_socket() {
    const std::string address = variable("PMI_PORT");
    const std::size_t colon = address.rfind(':');
    if (colon == std::string::npos) {
        const std::string number = variable("PMI_FD");
        return number.empty() ? -1 : static_cast<int>(std::strtol(number.c_str(), nullptr, 10));
    }
    addrinfo wanted{};
    wanted.ai_family = AF_INET;
    wanted.ai_socktype = SOCK_STREAM;
    addrinfo *found = nullptr;
    if (getaddrinfo(address.substr(0, colon).c_str(), &address[colon + 1], &wanted, &found) != 0)
        return -1;
    const int proxy = socket(AF_INET, SOCK_STREAM, 0);
    const bool is_connected = connect(proxy, found->ai_addr, found->ai_addrlen) == 0;
    freeaddrinfo(found);
    return is_connected && introduce_rank(proxy) ? proxy : -1;
}

// Hydra drops the output that it has not read when a job aborts.
void wait_until_stderr_is_read() {
    for (unsigned milliseconds = 0; milliseconds < patience_seconds * 1000; milliseconds++) {
        int unread = 0;
        if (ioctl(STDERR_FILENO, FIONREAD, &unread) != 0 || unread == 0) return;
        usleep(1000);
    }
}

// Hydra lets a job go on when a process exits before it has spoken PMI, so the other ranks would
// wait in MPI_Init for ever. This asks it to end the job, in version 1 of the PMI wire protocol.
[[noreturn]] void abort_job(int status) {
    wait_until_stderr_is_read();
    if (send_command(open_pmi_socket(), "abort exitcode=" + std::to_string(status)))
        sleep(patience_seconds);
    _exit(status);
}

[[gnu::constructor]] void on_load() {
    remove_hydra_hook();
}

} // namespace

extern "C" [[gnu::visibility("default")]] int execvp(const char *file,
                                                     char *const argv[]) noexcept {
    Words command;
    for (char *const *word = argv; *word != nullptr; word++) command.emplace_back(*word);
    // If there is no such program, the exec fails, and the proxy says so in its own words.
    const auto program = find_program(file, program_search_path());
    if (program && !inject(*program, command)) abort_job(cannot_run);
    const auto next = reinterpret_cast<decltype(&execvp)>(dlsym(RTLD_NEXT, "execvp"));
    return next(file, as_argv(command).data());
}
