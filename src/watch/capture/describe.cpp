#include "watch/capture/describe.hpp"

#include "objects/leak_groups.hpp"
#include "objects/registry.hpp"
#include "symbolize/thread.hpp"
#include "util/job.hpp"
#include "watch/capture/dependencies.hpp"
#include "watch/capture/polls.hpp"
#include "watch/track/request_rules.hpp"
#include "watch/track/tracker.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

namespace exeunt::watch {
namespace {

using objects::Facts;

// Enough for any report that fits a screen.
constexpr std::size_t most_objects = 32;
constexpr std::size_t most_leak_groups = 20;
constexpr std::size_t most_request_sites = 32;

CallAt located(Site site) {
    if (site.call == nullptr) return {};
    return {std::string(site.call->name), symbolize::locate(site.return_address)};
}

class Describer {
public:
    explicit Describer(ObjectId of_interest) : awaited_{of_interest} {
        detail_.rank = job().rank;
        detail_.pid = getpid();
        for (Slot *slot : tracker.slots.all())
            if (slot->read_sequence() % 2 == 1) blocked_.push_back(slot);
    }

    RankDetail describe() {
        detail_.locality = symbolize::locality_of(blocked_.empty() ? job().main_thread.get()
                                                                   : blocked_[0]->thread_id.get());
        add_waits();
        add_requests();
        add_objects();
        add_last_calls();
        for (const RankLimits::Entry &limit : tracker.limits.entries())
            addresses_.insert(limit.cause.return_address);
        add_sites();
        for (const objects::LeakGroup &group : objects::all_leak_groups())
            if (detail_.live.size() < most_leak_groups)
                detail_.live.push_back({group.kind, located(group.made), group.count});
        return std::move(detail_);
    }

private:
    void add_waits() {
        const DependencyReader reader(tracker, process_, blocked_);
        for (Slot *slot : blocked_) {
            const CallFrame frame = slot->frame;
            for (const Dependency &dependency : reader.wait_of(*slot).dependencies)
                awaited_.insert(dependency.object);
            addresses_.insert(frame.return_address);
            symbolize::CallStack stack = symbolize::stack_of_call(
                slot->thread_id, frame.return_address, frame.stack_pointer, frame.frame_pointer);
            detail_.waits.push_back(
                {std::move(stack.frames), located(slot->outer_site()), std::move(stack.exception)});
        }
        for (const PolledSite &polled : read_polling(tracker.slots.all(), process_).sites) {
            for (const Dependency &dependency : reader.wait_of(polled).dependencies)
                awaited_.insert(dependency.object);
            polled_requests_.insert(polled.requests.begin(), polled.requests.end());
            addresses_.insert(polled.site.return_address);
            detail_.waits.push_back({symbolize::users_frames(polled.stack), {}});
        }
    }

    void add_requests() {
        std::set<const void *> sites;
        std::map<ObjectId, Site> collectives;
        std::set<const Request *> in_calls;
        for (const Slot *slot : tracker.slots.all())
            for (const Request *request : awaited_requests(tracker, *slot))
                in_calls.insert(request);
        tracker.requests.visit([&](const Request &request) {
            const bool awaited =
                in_calls.contains(&request) || polled_requests_.contains(request.sequence);
            if (!awaited || sites.size() == most_request_sites) return;
            sites.insert(request.begun.return_address);
            if (request.members > 0) collectives.emplace(request.wait.object, request.begun.get());
        });
        addresses_.merge(sites);
        for (const auto &[id, made] : collectives)
            if (detail_.objects.size() < most_objects)
                detail_.objects.push_back({id, "a persistent collective", located(made)});
    }

    void add_objects() {
        struct Listed {
            ObjectId id;
            Facts facts;
            std::uint64_t entered;
            std::vector<Site> sites;
        };
        std::vector<Listed> awaited;
        std::vector<Listed> others;
        objects::registry.visit_comm_states([&](const objects::Object &object) {
            auto &list = awaited_.contains(object.comm_state->id) ? awaited : others;
            if (object.comm_state->foreign || list.size() == most_objects) return;
            const CollectiveLog::View view = object.comm_state->log.view();
            list.push_back({object.comm_state->id, objects::Registry::facts_while_visiting(object),
                            view.entered, object.comm_state->log.sites(view.entered)});
            addresses_.insert(object.comm_state->log.limit.cause.return_address);
            for (const auto &entry : view.recent) addresses_.insert(entry.return_address);
        });
        for (const auto *list : {&awaited, &others})
            for (const auto &[id, facts, entered, sites] : *list)
                detail_.objects.push_back(
                    {id, facts.label, located(facts.made), entered, past_calls(sites)});
    }

    std::vector<PastCall> past_calls(const std::vector<Site> &sites) {
        std::vector<PastCall> calls;
        for (const Site &site : sites) {
            calls.push_back({site.call->family, process_.key_of(site.return_address)});
            addresses_.insert(site.return_address);
        }
        return calls;
    }

    void add_last_calls() {
        const std::vector<Slot *> slots = blocked_.empty() ? tracker.slots.all() : blocked_;
        if (slots.empty()) return;
        for (std::size_t age = CallSequence::remembered; age-- > 0;) {
            const Site site = slots[0]->sequence.load()->blocking_call(age);
            if (site.call != nullptr) detail_.last_calls.push_back(located(site));
        }
    }

    void add_sites() {
        for (const void *place : addresses_)
            if (place != nullptr)
                detail_.sites.push_back({process_.key_of(place), symbolize::locate(place)});
    }

    const ThisProcess process_;
    std::vector<Slot *> blocked_;
    std::set<ObjectId> awaited_;
    std::set<std::uint64_t> polled_requests_;
    std::set<const void *> addresses_;
    RankDetail detail_;
};

} // namespace

RankDetail describe_rank(ObjectId of_interest) {
    return Describer(of_interest).describe();
}

} // namespace exeunt::watch
