#include "report/report.hpp"

#include "config.h"
#include "util/job.hpp"
#include "util/process/proc.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <ctime>

namespace exeunt::report {

Origin Origin::here_and_now() {
    utsname system{};
    uname(&system);
    const std::time_t now = std::time(nullptr);
    std::tm parts{};
    std::array<char, 32> time{};
    const std::size_t length =
        std::strftime(time.data(), time.size(), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    return {PACKAGE_VERSION,
            program_invocation_short_name,
            std::data(system.nodename),
            getpid(),
            std::string(time.data(), length),
            batch_environment().job,
            job().ranks,
            proc::read_stat("/proc/self/stat").value_or(proc::Stat{}).started};
}

Report to_report(const Notice &notice) {
    return {.severity = notice.severity,
            .topic = notice.topic,
            .headline = notice.headline,
            .origin = Origin::here_and_now(),
            .ranks = RankSet::of(notice.ranks),
            .job = std::nullopt,
            .details = notice.details,
            .advice = notice.advice};
}

} // namespace exeunt::report
