#include "tools/launcher/process.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace exeunt::launcher {
namespace {

bool is_regular_file(const std::string &path) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

bool is_executable_file(const std::string &path) {
    return is_regular_file(path) && access(path.c_str(), X_OK) == 0;
}

} // namespace

std::string variable(const std::string &name) {
    const char *value = std::getenv(name.c_str());
    return value != nullptr ? value : "";
}

void set_variable(const std::string &name, const std::string &value) {
    setenv(name.c_str(), value.c_str(), 1);
}

Words settings_in_environment() {
    Words settings;
    for (char **entry = environ; *entry != nullptr; entry++)
        if (std::string_view(*entry).starts_with("EXEUNT_")) settings.emplace_back(*entry);
    return settings;
}

std::string read_all(int descriptor) {
    std::string text;
    std::array<char, 4096> buffer{};
    ssize_t count = 0;
    while ((count = TEMP_FAILURE_RETRY(read(descriptor, buffer.data(), buffer.size()))) > 0)
        text.append(buffer.data(), count);
    return text;
}

std::string read_file(const std::string &path) {
    const int descriptor = is_regular_file(path) ? open(path.c_str(), O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0) return {};
    std::string text = read_all(descriptor);
    close(descriptor);
    return text;
}

bool is_same_file(const std::string &one, const std::string &other) {
    struct stat first {};
    struct stat second {};
    return stat(one.c_str(), &first) == 0 && stat(other.c_str(), &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

std::optional<std::string> find_program(const std::string &name, const std::string &search_path) {
    if (name.find('/') != std::string::npos)
        return is_executable_file(name) ? std::optional(name) : std::nullopt;
    for (std::size_t start = 0; start <= search_path.size();) {
        const std::size_t end = std::min(search_path.find(':', start), search_path.size());
        // An empty entry means the working directory.
        std::string path = end > start ? search_path.substr(start, end - start) : ".";
        if (is_executable_file(path.append("/").append(name))) return path;
        start = end + 1;
    }
    return std::nullopt;
}

std::string program_search_path() {
    const char *path = std::getenv("PATH");
    return path != nullptr ? path : "/bin:/usr/bin";
}

std::vector<char *> as_argv(const Words &words) {
    std::vector<char *> pointers;
    for (const std::string &word : words) pointers.push_back(const_cast<char *>(word.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

void print_error(const std::string &message) {
    std::fprintf(stderr, "exeunt: %s\n", message.c_str());
}

void exit_with_error(int status, const std::string &message) {
    print_error(message);
    _exit(status);
}

void execute(const std::string &path, const Words &arguments) {
    // Unlike execv, this hands a script that has no #! line to the shell.
    execvp(path.c_str(), as_argv(arguments).data());
    const int error = errno;
    exit_with_error(error == ENOENT ? not_found : cannot_run,
                    "cannot run " + path + ": " + std::strerror(error));
}

} // namespace exeunt::launcher
