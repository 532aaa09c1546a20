#include "watch/agent/status_client.hpp"

#include "util/process/proc.hpp"
#include "watch/agent/node/node_shm.hpp"
#include "watch/agent/worker.hpp"

#include <algorithm>
#include <cstring>
#include <sys/stat.h>
#include <unistd.h>

namespace exeunt::watch {

namespace {

using namespace agent;
using namespace std::chrono_literals;

// Ranks may have to read debug information, and silent nodes must be waited for.
constexpr std::chrono::seconds answer_timeout = 20s;
// A request can be lost while the deputy takes over from the root.
constexpr Time retry_interval = 5s;
constexpr Time check_interval = 100ms;

std::string folder_of(int pid) {
    return "/proc/" + std::to_string(pid);
}

std::unique_ptr<NodeShm> shm_of(int pid) {
    struct stat process {};
    if (stat(folder_of(pid).c_str(), &process) != 0 || process.st_uid != geteuid()) return nullptr;
    for (const int descriptor : proc::numbered_entries(folder_of(pid) + "/fd")) {
        if (!NodeShm::is_node_shm(pid, descriptor)) continue;
        auto shm = NodeShm::open(pid, descriptor);
        // Another `exeunt status` holds the node memory too.
        if (std::ranges::count(shm->rank_shms(), process_id_of(pid), &RankShm::process) > 0)
            return shm;
    }
    return nullptr;
}

std::string program_of(int pid) {
    const std::string command = proc::read_file(folder_of(pid) + "/cmdline");
    const std::string path = command.substr(0, command.find('\0'));
    return path.substr(path.rfind('/') + 1);
}

std::string text_of(std::span<const char> field) {
    return {field.data(), strnlen(field.data(), field.size())};
}

// The id that /proc has for the process, which may be in a container. Zero if it has none.
int find_process(const ProcessId &wanted) {
    if (pid_is_valid_here(wanted)) return wanted.pid;
    for (const int pid : proc::numbered_entries("/proc"))
        if (process_id_of(pid) == wanted) return pid;
    return 0;
}

// From inside another rank's container, the agent's process cannot be seen.
void require_agent(const NodeShm &shm, int rank_pid, const std::string &job) {
    if (shm.header().faulted)
        throw std::runtime_error("the watch has switched itself off in " + job);
    const int agent = find_process(shm.agent_host().process());
    const auto stat = proc::read_stat(folder_of(agent != 0 ? agent : rank_pid) + "/stat");
    if (shm.header().agent_pid == 0 || !stat || stat->state == 'Z')
        throw std::runtime_error(job + " has ended on this node");
    if (agent != 0 && stat->state == 'T')
        throw std::runtime_error(job + " cannot answer while process " + std::to_string(agent) +
                                 " is stopped");
}

} // namespace

std::vector<RunningJob> running_jobs() {
    std::vector<int> pids = proc::numbered_entries("/proc");
    std::ranges::sort(pids);
    std::vector<RunningJob> jobs;
    std::vector<Token> tokens; // a job may have several "nodes" on one host
    for (const int pid : pids) {
        std::unique_ptr<NodeShm> shm;
        try {
            shm = shm_of(pid);
        } catch (const std::runtime_error &) {
            continue; // it has just ended, or runs another version
        }
        if (!shm || shm->header().agent_pid == 0 ||
            shm->agent_host().process() != process_id_of(pid))
            continue;
        const Header &header = shm->header();
        const auto known = std::ranges::find(tokens, header.token);
        if (known != tokens.end()) {
            jobs[static_cast<std::size_t>(known - tokens.begin())].local_ranks +=
                header.layout.local_ranks;
            continue;
        }
        tokens.push_back(header.token);
        jobs.push_back({pid,
                        program_of(pid),
                        header.layout.ranks,
                        header.layout.nodes,
                        header.layout.local_ranks,
                        std::chrono::seconds(seconds_since_boot() - header.started),
                        {text_of(header.batch_id), text_of(header.batch_step),
                         text_of(header.batch_array_task)}});
    }
    return jobs;
}

bool is_watched_rank(int pid) {
    return shm_of(pid) != nullptr;
}

// Several clients may ask at once. Each takes any reply to its own request or a later one.
std::string request_status(int pid) {
    const std::unique_ptr<NodeShm> shm = shm_of(pid);
    if (!shm)
        throw std::runtime_error("process " + std::to_string(pid) +
                                 " is not a rank of a watched job of yours on this node");
    Header &header = shm->header();
    const std::string job = "the job of process " + std::to_string(pid);
    const Time began = steady_time();
    const std::uint64_t first = header.status_asked + 1;
    for (Time next_request = began; steady_time() < began + answer_timeout;) {
        const std::uint32_t wakes = header.status_futex.count();
        if (const std::uint64_t serial = header.status.serial(); serial >= first) {
            const auto json = shm->read(shm->status(), serial);
            if (json && json->empty())
                throw std::runtime_error("the status of " + job + " does not fit in shared memory");
            if (json) return *json;
        }
        require_agent(*shm, pid, job);
        if (steady_time() >= next_request) {
            header.status_asked++;
            header.agent_futex.wake();
            next_request += retry_interval;
        }
        header.status_futex.wait(wakes, check_interval);
    }
    throw std::runtime_error(job + " gave no answer in " + std::to_string(answer_timeout.count()) +
                             " s");
}

} // namespace exeunt::watch
