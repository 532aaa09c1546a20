#include "report/printable.hpp"
#include "report/viewer/load.hpp"
#include "report/wording.hpp"
#include "tools/exeunt/commands.hpp"
#include "util/text.hpp"
#include "watch/agent/status_client.hpp"

#include <nlohmann/json.hpp>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <thread>

namespace exeunt::tool {
namespace {

using Json = nlohmann::ordered_json;
using watch::RunningJob;

constexpr std::string_view clear_screen = "\033[H\033[2J";

std::string_view base_name(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

// "4711", "4711.0", "4700_11" or "4700_11.0"
bool names_batch_job(const std::string &name, const BatchJob &batch) {
    return std::ranges::any_of(std::array{batch.id, batch.array_task}, [&](const std::string &id) {
        return !id.empty() && (name == id || name == id + "." + batch.step);
    });
}

// A number may be both a rank's pid and a batch job's id. It is then the pid, as it is in the list.
int pid_of(const std::string &typed) {
    const std::string job(trimmed(typed));
    int pid = 0;
    const char *end = job.data() + job.size();
    const auto read = std::from_chars(job.data(), end, pid);
    const bool is_number = read.ec == std::errc{} && read.ptr == end && pid > 0;
    if (is_number && watch::is_watched_rank(pid)) return pid;

    std::vector<RunningJob> named = watch::running_jobs();
    std::erase_if(named, [&](const RunningJob &each) {
        return !names_batch_job(job, each.batch) && base_name(each.program) != base_name(job);
    });
    if (named.size() == 1) return named.front().pid;
    const std::string fault = !named.empty() ? "several jobs are called "
                              : is_number
                                  ? "no watched job of yours on this node has the pid or batch id "
                                  : "no job of yours on this node is called ";
    throw std::runtime_error(fault + job + "; \"exeunt status\" lists their pids");
}

// The answer comes from another process, so it passes the same checks as a saved report.
report::Report ask(int pid) {
    try {
        return report::from_json(watch::request_status(pid));
    } catch (const report::BadReport &error) {
        throw std::runtime_error("cannot read the job's answer: " + std::string(error.what()));
    }
}

bool redraws(const StatusOptions &options) {
    return options.watch && !options.json && isatty(STDOUT_FILENO) == 1;
}

// Under --watch, one document a line.
std::string json_text(const Json &document, const StatusOptions &options) {
    return document.dump(options.watch ? -1 : 1, ' ', true) + "\n";
}

std::string job_view(int pid, const StatusOptions &options) {
    const report::Report status = ask(pid);
    if (options.json) return json_text(Json::parse(to_json(status)), options);
    return to_text(status, redraws(options) ? report::Length::screen : report::Length::whole);
}

std::string list_as_json(const std::vector<RunningJob> &jobs, const StatusOptions &options) {
    Json list = Json::array();
    for (const RunningJob &job : jobs)
        list.push_back({{"pid", job.pid},
                        {"program", report::printable(job.program)},
                        {"ranks", job.ranks},
                        {"nodes", job.nodes},
                        {"local_ranks", job.local_ranks},
                        {"age_s", job.age.count()},
                        {"batch",
                         {{"id", report::printable(job.batch.id)},
                          {"step", report::printable(job.batch.step)},
                          {"array_task", report::printable(job.batch.array_task)}}}});
    const Json status = jobs.size() == 1 ? Json::parse(to_json(ask(jobs[0].pid))) : Json();
    return json_text(
        {{"format", "exeunt-jobs"}, {"version", 1}, {"jobs", list}, {"status", status}}, options);
}

std::string list_as_text(const std::vector<RunningJob> &jobs) {
    if (jobs.empty()) return "You have no watched job on this node.\n";
    std::vector<std::vector<std::string>> rows = {
        {"JOB", "RANKS", "NODES", "HERE", "AGE", "PROGRAM"}};
    for (const RunningJob &job : jobs)
        rows.push_back({std::to_string(job.pid), std::to_string(job.ranks),
                        std::to_string(job.nodes), std::to_string(job.local_ranks),
                        report::duration_text(std::chrono::milliseconds(job.age).count()),
                        job.program});
    if (std::ranges::any_of(jobs, [](const RunningJob &job) { return !job.batch.id.empty(); })) {
        rows[0].emplace_back("BATCH");
        for (std::size_t i = 0; i < jobs.size(); i++)
            rows[i + 1].push_back(step_name(jobs[i].batch));
    }
    return as_columns(rows) +
           (jobs.size() > 1 ? "\n\"exeunt status JOB\" shows one of them.\n" : "\n");
}

// Of one job, or of all if `pid` is 0.
void show(int pid, const StatusOptions &options) {
    const std::string fresh(redraws(options) ? clear_screen : "");
    if (pid != 0) return print(fresh + job_view(pid, options));
    const std::vector<RunningJob> jobs = watch::running_jobs();
    if (options.json) return print(list_as_json(jobs, options));
    print(fresh + list_as_text(jobs));
    if (jobs.size() == 1) print(job_view(jobs[0].pid, options));
}

bool is_listed(int pid) {
    return std::ranges::count(watch::running_jobs(), pid, &RunningJob::pid) > 0;
}

// A process outlives its part in the watch, so a job that was listed must still be.
bool still_runs(int pid, bool was_listed) {
    if (was_listed) return is_listed(pid);
    return !watch::running_jobs().empty() && (pid == 0 || kill(pid, 0) == 0);
}

} // namespace

void status(const StatusOptions &options) {
    const int pid = options.job.empty() ? 0 : pid_of(options.job);
    const bool listed = is_listed(pid);
    show(pid, options);
    while (options.watch && still_runs(pid, listed)) {
        std::this_thread::sleep_for(std::chrono::duration<double>(options.interval));
        try {
            show(pid, options);
        } catch (const std::runtime_error &error) {
            if (std::ferror(stdout) != 0) throw;
            if (still_runs(pid, listed)) complain(error.what());
        }
    }
}

} // namespace exeunt::tool
