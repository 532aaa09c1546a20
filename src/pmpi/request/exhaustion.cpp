#include "pmpi/request/exhaustion.hpp"

#include "engine/engine.hpp"
#include "lifecycle/finalize/leftovers.hpp"
#include "lifecycle/notices.hpp"
#include "report/output.hpp"
#include "watch/track/tracker.hpp"

#include <atomic>

namespace exeunt::pmpi {

namespace {

constexpr std::size_t most_sites_shown = 8;

// It speaks while there is time, since MPICH then fails an assertion and runs no error handler.
void warn_if_among_last(Handle request, Site call) {
    static std::atomic<bool> seen{false};
    if (!engine::is_among_last_requests(request) || seen.exchange(true)) return;
    std::vector<std::string> details;
    std::uint64_t held = 0;
    for (const objects::LeakGroup &group : objects::leak_groups({Kind::request})) {
        held += group.count;
        if (details.size() < most_sites_shown) details.push_back(lifecycle::describe(group));
    }
    if (held > engine::small_request_pool) return; // this engine has a larger one
    report::publish(lifecycle::make_notice(
        report::Severity::warning, "out-of-requests",
        lifecycle::call_at(call) + " took one of the engine's last requests; " +
            std::to_string(held) + " are neither completed nor freed",
        details,
        {"The engine has " + std::to_string(engine::small_request_pool) +
             " requests, and ends the job when it needs one more.",
         "Complete each one with a wait or a test, or give it to MPI_Request_free."}));
    report::let_launcher_read();
}

} // namespace

void watch_for_last_requests() {
    if (engine::marks_built_in_handles) watch::tracker.requests.on_new_handle = warn_if_among_last;
}

} // namespace exeunt::pmpi
