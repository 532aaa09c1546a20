#include "watch/agent/node/dead_ranks.hpp"

#include "util/process/modules.hpp"
#include "util/process/proc.hpp"

#include <algorithm>
#include <csignal>
#include <unistd.h>

namespace exeunt::watch::agent {

namespace {

// The executable gets its path, since the programs of an MPMD job must be told apart.
std::vector<Module> own_modules() {
    std::vector<Module> modules = Modules().all();
    for (Module &module : modules)
        if (module.path.empty()) module.path = executable_path();
    return modules;
}

class AddressMap {
public:
    explicit AddressMap(std::vector<Module> theirs) : theirs_(std::move(theirs)) {}

    [[nodiscard]] const Module *module_of(const void *address) const {
        const auto found = std::ranges::find_if(
            theirs_, [&](const Module &module) { return module.range.holds(address); });
        return found == theirs_.end() ? nullptr : &*found;
    }

    // The same place in this process, or null if it has not loaded that file.
    [[nodiscard]] const void *translate(const void *address) const {
        const Module *theirs = module_of(address);
        if (theirs == nullptr) return nullptr;
        const auto ours = std::ranges::find(ours_, theirs->path, &Module::path);
        if (ours == ours_.end() || ours->range.end - ours->bias != theirs->range.end - theirs->bias)
            return nullptr;
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        return reinterpret_cast<const void *>(reinterpret_cast<std::uintptr_t>(address) -
                                              theirs->bias + ours->bias);
    }

    // The stack is gone, so a call through a language binding has no line of the user's.
    [[nodiscard]] symbolize::SourceFrame locate(const void *address) const {
        const Module *module = module_of(address);
        if (module == nullptr || symbolize::is_language_binding(module->name)) return {};
        if (const void *own = translate(address)) return symbolize::locate(own);
        symbolize::SourceFrame frame;
        frame.module = module->path;
        frame.offset = reinterpret_cast<std::uintptr_t>(address) - module->bias;
        return frame;
    }

private:
    std::vector<Module> theirs_;
    std::vector<Module> ours_ = own_modules();
};

} // namespace

bool has_vanished(RankShm &rank_shm) {
    Presence presence = rank_shm.presence;
    if ((presence == Presence::present || presence == Presence::lingering) &&
        rank_shm.process_lock.was_abandoned())
        rank_shm.presence.compare_exchange_strong(presence, Presence::vanished);
    presence = rank_shm.presence;
    return presence == Presence::vanished || presence == Presence::dead;
}

std::uint64_t start_time_of(int pid) {
    const auto stat = proc::read_stat("/proc/" + std::to_string(pid) + "/stat");
    return stat && (stat->state != 'Z' || stat->threads > 1) ? stat->started : 0;
}

bool process_has_ended(NodeShm &shm, const RankShm &rank_shm) {
    const ProcessId process = rank_shm.process();
    if (const std::optional<bool> ended = shm.socket().has_ended(process)) return *ended;
    if (!pid_is_valid_here(process)) return false;
    // With hidepid, /proc leaves out a live process of another user namespace.
    if (access(("/proc/" + std::to_string(process.pid) + "/stat").c_str(), R_OK) != 0)
        return kill(process.pid, 0) != 0 && errno == ESRCH;
    return start_time_of(process.pid) != rank_shm.start_time;
}

void publish_modules(const NodeShm &shm, RankShm &own) {
    static_cast<void>(shm.write(shm.modules(own), fixed_serial, encode(own_modules())));
}

RankDetail describe_dead_rank(const NodeShm &shm, RankShm &rank_shm) {
    const std::string table = shm.read(shm.modules(rank_shm), fixed_serial).value_or("");
    const AddressMap addresses(decode<std::vector<Module>>(table).value_or(std::vector<Module>()));
    // The thread that was in a call, or else the one that has made the most.
    const CallSequence &thread =
        *std::ranges::max_element(rank_shm.sequences, {}, [](const CallSequence &one) {
            return std::pair(SlotLock::is_stable(one.count()), one.count());
        });
    RankDetail detail;
    detail.pid = rank_shm.pid;
    detail.locality.pid_namespace = rank_shm.pid_namespace;
    detail.locality.host = symbolize::locality_of(gettid()).host;
    for (std::size_t age = CallSequence::remembered; age-- > 0;) {
        const Site site = thread.blocking_call(age);
        if (const auto *call = static_cast<const CallInfo *>(addresses.translate(site.call)))
            detail.last_calls.push_back(
                {std::string(call->name), addresses.locate(site.return_address)});
    }
    return detail;
}

} // namespace exeunt::watch::agent
