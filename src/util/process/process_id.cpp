#include "util/process/process_id.hpp"

#include "util/process/proc.hpp"

#include <array>
#include <sys/stat.h>
#include <unistd.h>

namespace exeunt {

namespace {

std::uint64_t pid_namespace_of(const std::string &folder) {
    constexpr ino_t initial = 0xeffffffc; // the kernel's PROC_PID_INIT_INO
    struct stat file {};
    if (stat((folder + "/ns/pid").c_str(), &file) != 0 || file.st_ino == initial) return 0;
    return file.st_ino;
}

} // namespace

ProcessId own_process_id() {
    return {pid_namespace_of("/proc/self"), getpid()};
}

// proc(5): NSpid lists the process's id in each namespace, the innermost last.
ProcessId process_id_of(int pid) {
    const std::string folder = "/proc/" + std::to_string(pid);
    const std::string status = proc::read_file(folder + "/status");
    if (const std::size_t line = status.find("\nNSpid:\t"); line != std::string::npos) {
        const std::size_t last = status.rfind('\t', status.find('\n', line + 1)) + 1;
        pid = static_cast<int>(proc::leading_number(std::string_view(status).substr(last)));
    }
    return {pid_namespace_of(folder), pid};
}

bool proc_shows_own_namespace() {
    std::array<char, 16> self{};
    return readlink("/proc/self", self.data(), self.size() - 1) > 0 &&
           self.data() == std::to_string(getpid());
}

bool pid_is_valid_here(const ProcessId &process) {
    return process.pid_namespace == own_process_id().pid_namespace && proc_shows_own_namespace();
}

} // namespace exeunt
