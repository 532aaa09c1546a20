#include "objects/leak_groups.hpp"

#include "objects/registry.hpp"
#include "objects/shared_requests.hpp"
#include "util/job.hpp"
#include "watch/track/tracker.hpp"

namespace exeunt::objects {

namespace {

// A request that is in doubt may be over. After a rank's failure, a correct program has requests
// that it cannot end.
void count_requests(Kind kind, LeakCount &count) {
    if (job().ranks_may_fail) return;
    const watch::Requests &table =
        kind == Kind::request ? watch::tracker.requests : watch::tracker.matched_messages;
    table.visit([&](const watch::Request &request) {
        if (request.persistent || !request.in_doubt) count.add(kind, request.begun.get());
    });
}

LeakCount count_kinds(std::initializer_list<Kind> kinds, const InstanceFilter &wanted) {
    LeakCount count;
    for (const Kind kind : kinds) {
        if (kind == Kind::request || kind == Kind::message) {
            if (!wanted || wanted(no_instance)) count_requests(kind, count);
            continue;
        }
        if (kind == Kind::keyval && (!wanted || wanted(no_instance)))
            for (const auto &keyval : attr::keyvals.unfreed()) count.add(kind, keyval.made);
        registry.visit_living(kind, [&](const Object &object) {
            if (!object.predefined && object.is_live() && object.made.call != nullptr &&
                (!wanted || wanted(object.instance)))
                count.add(kind, object.made);
        });
    }
    return count;
}

} // namespace

std::vector<LeakGroup> leak_groups(std::initializer_list<Kind> kinds) {
    return count_kinds(kinds, {}).largest_first();
}

std::vector<LeakGroup> all_leak_groups(const InstanceFilter &wanted) {
    LeakCount count =
        count_kinds({Kind::comm, Kind::window, Kind::datatype, Kind::file, Kind::op, Kind::group,
                     Kind::info, Kind::errhandler, Kind::keyval, Kind::request, Kind::message},
                    wanted);
    if (counts_shared_requests && (!wanted || wanted(no_instance)))
        for (const auto &[site, open] : SharedRequests::of_process().open())
            count.add(Kind::request, site, open);
    return count.largest_first();
}

} // namespace exeunt::objects
