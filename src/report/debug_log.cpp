#include "report/debug_log.hpp"

#include "report/output.hpp"
#include "report/printable.hpp"
#include "util/job.hpp"
#include "util/settings.hpp"

#include <array>
#include <cerrno>
#include <cstdio>

namespace exeunt::report {
namespace {

// In UTC, since the C library allocates and takes a lock to find the local time.
std::string time_of_day() {
    using namespace std::chrono;
    const auto now = floor<milliseconds>(system_clock::now());
    const hh_mm_ss time(now - floor<days>(now));
    std::array<char, 64> text{};
    static_cast<void>(std::snprintf(
        text.data(), text.size(), "%02d:%02d:%02d.%03d", static_cast<int>(time.hours().count()),
        static_cast<int>(time.minutes().count()), static_cast<int>(time.seconds().count()),
        static_cast<int>(time.subseconds().count())));
    return text.data();
}

} // namespace

bool debug_log_enabled() {
    return settings().debug;
}

void write_debug_line(std::string_view text) {
    const int users_errno = errno;
    write_to_stderr("exeunt: debug: " + time_of_day() + " rank " + std::to_string(job().rank) +
                    ": " + printable(text) + "\n");
    errno = users_errno;
}

} // namespace exeunt::report
