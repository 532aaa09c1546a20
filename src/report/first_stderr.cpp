#include "report/first_stderr.hpp"

#include "util/process/proc.hpp"
#include "util/relaxed.hpp"

#include <algorithm>
#include <fcntl.h>
#include <optional>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace exeunt::report {

namespace {

// Above the numbers that programs and scripts choose for themselves.
constexpr int lowest_descriptor = 50;

using FileId = std::pair<dev_t, ino_t>;

constinit std::optional<FileId> first_file;
constinit Relaxed<int> kept{-1};

std::optional<FileId> file_of(int descriptor) {
    struct stat file {};
    if (fstat(descriptor, &file) != 0) return std::nullopt;
    return FileId{file.st_dev, file.st_ino};
}

// A program that closes every descriptor may since have opened another file under our number.
bool writes_to_first_file(int descriptor) {
    return first_file && file_of(descriptor) == first_file &&
           (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

// The launcher waits for the end of the stream, which a daemon must not put off.
void close_in_child() {
    if (writes_to_first_file(kept)) close(kept);
    kept = -1;
}

} // namespace

void note_first_stderr() noexcept {
    first_file = file_of(STDERR_FILENO);
}

// pytest redirects stderr before it imports the tests, and keeps the first under another number.
void keep_first_stderr() {
    const std::vector<int> open = writes_to_first_file(STDERR_FILENO)
                                      ? std::vector{STDERR_FILENO}
                                      : proc::numbered_entries("/proc/self/fd");
    const auto found = std::ranges::find_if(open, writes_to_first_file);
    if (found != open.end() && pthread_atfork(nullptr, nullptr, close_in_child) == 0)
        kept = fcntl(*found, F_DUPFD_CLOEXEC, lowest_descriptor);
}

int first_stderr_if_redirected() noexcept {
    return !writes_to_first_file(STDERR_FILENO) && writes_to_first_file(kept) ? kept.get() : -1;
}

} // namespace exeunt::report
