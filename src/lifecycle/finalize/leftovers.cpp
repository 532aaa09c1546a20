#include "lifecycle/finalize/leftovers.hpp"

#include "lifecycle/notices.hpp"
#include "lifecycle/suppress.hpp"
#include "util/settings.hpp"
#include "watch/track/tracker.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace exeunt::lifecycle {
namespace {

using objects::Object;
using objects::registry;
using report::Severity;

constexpr std::size_t most_lines = 20;
constexpr std::size_t most_notices_of_a_topic = 3;

std::string counted(std::uint64_t count, std::string_view what) {
    return std::to_string(count) + " " + std::string(what) + (count == 1 ? "" : "s");
}

template <class Describe>
std::vector<std::string> first_lines(const std::vector<objects::LeakGroup> &all,
                                     Describe describe_one) {
    std::vector<std::string> lines;
    for (std::size_t index = 0; index < std::min(all.size(), most_lines); index++)
        lines.push_back(describe_one(all[index]));
    if (all.size() > most_lines)
        lines.push_back("and more, from " + counted(all.size() - most_lines, "other place"));
    return lines;
}

bool has_room(const Notices &notices, std::string_view topic) {
    return static_cast<std::size_t>(std::ranges::count(notices, topic, &report::Notice::topic)) <
           most_notices_of_a_topic;
}

// A rule for the leak of an object also covers the warning that the same object gets.
bool hide_warning_of_leak(std::string_view topic, Kind kind, Site made) {
    return leak_is_suppressed(kind, made) || hide_warning(topic, {made});
}

bool in_world_model(objects::InstanceId instance) {
    return instance == objects::world_instance;
}

} // namespace

std::string describe(const objects::LeakGroup &group) {
    return counted(group.count, noun(group.kind)) + " made by " + call_at(group.made);
}

void note_leaks(std::vector<objects::LeakGroup> leaks, Site finalize, Notices &notices) {
    hide_leaks(leaks);
    std::uint64_t total = 0;
    for (const objects::LeakGroup &group : leaks) total += group.count;
    if (total == 0) return;
    notices.push_back(
        make_notice(Severity::note, "leaks",
                    counted(total, "object") + " not freed before " + call_at(finalize),
                    first_lines(leaks, describe)));
}

void note_open_files(Site finalize, Notices &notices) {
    std::vector<objects::Facts> files;
    registry.visit_living(Kind::file, [&](const Object &file) {
        if (file.is_live() && in_world_model(file.instance))
            files.push_back(objects::Registry::facts_while_visiting(file));
    });
    std::erase_if(files, [](const objects::Facts &file) {
        return hide_warning_of_leak("open-file", Kind::file, file.made);
    });
    if (files.empty()) return;
    files.resize(std::min(files.size(), most_lines));
    std::vector<std::string> details;
    for (const objects::Facts &file : files) details.push_back(origin(file).at(0));
    notices.push_back(make_notice(
        Severity::warning, "open-file", call_at(finalize) + " found a file still open", details,
        {settings().cleanup ? "Finalize closes it, which keeps its data. Call MPI_File_close first."
                            : "Its data may be lost. Call MPI_File_close first."}));
}

void note_unreceived_messages(EngineOps &ops, Site finalize, Notices &notices) {
    std::set<const Object *> unfinished; // may not be used yet (MPI-4.1, 7.4.2)
    watch::tracker.requests.visit([&](const watch::Request &request) {
        if (request.wait.kind() == watch::DependencyKind::collective)
            unfinished.insert(request.about);
    });
    for (const objects::Reference &reference : registry.newest_first(Kind::comm)) {
        Object *comm = reference.get();
        if (comm == nullptr || !in_world_model(comm->instance) || comm->comm_state->foreign ||
            unfinished.contains(comm))
            continue;
        const auto message = ops.unreceived_on(*comm);
        if (!message || !has_room(notices, "unreceived-message")) continue;
        const objects::Facts facts = registry.facts(*comm);
        if (hide_warning("unreceived-message", {facts.made, finalize})) continue;
        std::vector<std::string> details = origin(facts);
        details.insert(details.begin(), "the first is from rank " +
                                            std::to_string(message->source) + " of " + facts.label +
                                            ", with tag " + std::to_string(message->tag));
        notices.push_back(
            make_notice(Severity::warning, "unreceived-message",
                        call_at(finalize) + " found messages that were never received", details,
                        {"Every send needs its receive before MPI_Finalize."}));
    }
}

void note_incomplete_requests(Site finalize, Notices &notices) {
    objects::LeakCount count;
    watch::tracker.requests.visit([&](const watch::Request &request) {
        if (request.state == watch::Request::State::active && !request.in_doubt)
            count.add(Kind::request, request.begun.get());
    });
    std::vector<objects::LeakGroup> sites = count.largest_first();
    std::erase_if(sites, [](const objects::LeakGroup &site) {
        return hide_warning_of_leak("incomplete-request", site.kind, site.made);
    });
    if (sites.empty()) return;
    notices.push_back(make_notice(
        Severity::warning, "incomplete-request",
        call_at(finalize) + " found requests that were never completed",
        first_lines(sites,
                    [](const objects::LeakGroup &site) {
                        return counted(site.count, "request") + " from " + call_at(site.made);
                    }),
        {"Wait for each request, or cancel or free it, before MPI_Finalize."}));
}

void note_open_lock(const Object &window, Site opened, Site finalize, Notices &notices) {
    if (!has_room(notices, "open-lock")) return;
    const objects::Facts facts = registry.facts(window);
    if (hide_warning("open-lock", {opened, facts.made})) return;
    std::vector<std::string> details = origin(facts);
    details.insert(details.begin(), "the lock was taken by " + call_at(opened));
    report::Notice notice = make_notice(
        Severity::warning, "open-lock",
        call_at(finalize) + " found " + facts.label + " still locked", details,
        {settings().cleanup ? "Finalize unlocks it, since a peer may be waiting. Unlock it first."
                            : "A peer may be waiting for the lock. Unlock it first."});
    if (notices.empty() || notices.back().details != notice.details)
        notices.push_back(std::move(notice));
}

} // namespace exeunt::lifecycle
