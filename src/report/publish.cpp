// Sends reports and notices to stderr and to EXEUNT_REPORT_DIR.
#include "report/folding.hpp"
#include "report/output.hpp"
#include "report/printable.hpp"
#include "util/settings.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <system_error>

namespace exeunt::report {
namespace {

constinit std::atomic<bool> warned = false;
constinit std::atomic<bool> told_of_folder = false;
constinit std::atomic<bool> told_of_lines = false;

// The text comes first: a folder on a file system that hangs must not swallow the report.
void deliver(const Report &report) {
    write_to_stderr(to_text(report));
    const std::string &folder = settings().report_dir;
    if (folder.empty()) return;
    try {
        const std::string path = save(report, folder);
        if (report.job) write_to_stderr("exeunt: Saved as " + printable(path) + "\n");
    } catch (const std::system_error &error) {
        if (!told_of_folder.exchange(true))
            write_to_stderr("exeunt: note: cannot save reports in EXEUNT_REPORT_DIR=" +
                            printable(folder) + ": " + printable(error.code().message()) + "\n");
    }
}

// A notice comes as text, in which a place with no line has an offset.
Report with_advice_on_lines(Report report) {
    const auto has_offset = [](const std::string &text) {
        return text.find("+0x") != std::string::npos;
    };
    if ((has_offset(report.headline) || std::ranges::any_of(report.details, has_offset)) &&
        !told_of_lines.exchange(true))
        report.advice.emplace_back(how_to_get_lines);
    return report;
}

template <class Action>
void harmlessly(Severity severity, const Action &action) noexcept {
    if (severity != Severity::note) warned = true;
    const int users_errno = errno;
    try {
        action();
    } catch (const std::exception &) {
        write_to_stderr("exeunt: note: there was no memory to finish a report\n");
    }
    errno = users_errno;
}

} // namespace

void publish(const Report &report) noexcept {
    harmlessly(report.severity, [&] { deliver(report); });
}

void publish(const Notice &notice) noexcept {
    harmlessly(notice.severity, [&] { deliver(with_advice_on_lines(to_report(notice))); });
}

bool anything_warned() noexcept {
    return warned;
}

} // namespace exeunt::report
