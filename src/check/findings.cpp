#include "check/findings.hpp"

#include "lifecycle/suppress.hpp"
#include "pmpi/errors/errors.hpp"
#include "report/debug_log.hpp"
#include "util/exit_status.hpp"
#include "util/process/worker_thread.hpp"
#include "util/settings.hpp"

#include <pthread.h>
#include <unistd.h>

namespace exeunt::check {

namespace {

struct Places {
    struct Entry {
        CallSite place;
        bool may_return_early = false;
    };

    SpinLock lock;
    std::map<std::pair<const void *, const CallInfo *>, Entry> entries;
};

// Reading debug information takes up to 200 KB of stack, which a thread or a fiber may not have.
bool has_ample_stack() {
    constexpr std::size_t ample = 1 << 19;
    void *lowest = nullptr;
    std::size_t size = 0;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return false;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    const std::uintptr_t left =
        reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - to_handle(lowest);
    return left >= ample && left <= size;
}

symbolize::SourceFrame line_of(const void *place) try {
    if (has_ample_stack()) return symbolize::locate(place);
    symbolize::SourceFrame line;
    WorkerThread("exeunt-line", [&] { line = symbolize::locate(place); }).join();
    return line;
} catch (const std::system_error &) {
    return {"", "", 0, "", to_handle(place)};
}

const Places::Entry &entry_for(Site site) {
    auto &places = immortal<Places>();
    const std::pair key(site.return_address, site.call);
    std::unique_lock guard(places.lock);
    if (const auto found = places.entries.find(key); found != places.entries.end())
        return found->second;
    guard.unlock();
    Places::Entry entry{{std::string(site.call->name), line_of(site.return_address)}};
    entry.may_return_early = lifecycle::hide_finding("buffering", {&entry.place, 1});
    guard.lock();
    return places.entries.emplace(key, std::move(entry)).first->second;
}

} // namespace

const CallSite &located(Site site) {
    return entry_for(site).place;
}

bool may_return_early(Site site) {
    return !process_settings().suppressions.empty() && entry_for(site).may_return_early;
}

std::string text(const CallSite &place) {
    return symbolize::call_at(place.call, place.at);
}

std::string rank_text(int world_rank) {
    return "rank " + std::to_string(world_rank);
}

std::string label(const Object *object) {
    return object == nullptr ? "a communicator that has since been freed"
                             : objects::registry.facts(*object).label;
}

std::string_view mismatch_topic(const Contents &one, const Contents &other) {
    return one.outline.has_bytes != other.outline.has_bytes ? "untyped-bytes" : "type-mismatch";
}

bool is_suppressed(const Finding &finding) {
    const bool is_hidden = lifecycle::hide_finding(finding.topic, finding.places);
    if (is_hidden) report::debug_log("a finding is suppressed: ", finding.headline);
    return is_hidden;
}

void raise(const Finding &finding) {
    if (is_suppressed(finding)) return;
    end_job(lifecycle::make_notice(report::Severity::error, std::string(finding.topic),
                                   finding.headline, finding.details, {std::string(finding.rule)}));
}

void end_job(report::Notice notice) {
    notice.advice.push_back("EXEUNT_CHECK=on found this (" + notice.topic +
                            "). The job ends with status " + std::to_string(exit_status::check) +
                            ".");
    // The rank waits for nobody now, and must not be taken for part of a deadlock.
    watch::own_slot().unblock();
    pmpi::report_end_of_job(nullptr, [&] { return notice; });
    lifecycle::state.disown();
    pmpi::abort_in_engine(exit_status::check);
    _exit(exit_status::check);
}

int unless_refused(const Object *object, const Fault &fault, Forward action) {
    if (!fault) return action();
    const bool is_fatal = object != nullptr ? pmpi::is_fatal(object->kind, object->handle)
                                            : pmpi::defaults_are_fatal();
    if (is_fatal) raise(*fault);
    const int error = action();
    if (!is_fatal && error == MPI_SUCCESS) raise(*fault);
    return error;
}

} // namespace exeunt::check
