#include "watch/capture/senders.hpp"

#include "objects/registry.hpp"
#include "watch/track/errors/first_stacks.hpp"
#include "watch/track/tracker.hpp"

#include <algorithm>

namespace exeunt::watch {
namespace {

CallAt made_at(Site site, const SenderQuery &query) {
    return {std::string(site.call->name),
            query.with_lines ? symbolize::locate(site.return_address) : symbolize::SourceFrame{}};
}

void add_message(const SendLog::Entry &entry, const SenderQuery &query, std::vector<Sent> &all) {
    const auto overflows = [&](const SenderQuery::Receive &receive) {
        return (receive.object == no_object || receive.object == entry.object) &&
               (receive.tag == any_tag || receive.tag == entry.tag) &&
               entry.bytes > receive.capacity;
    };
    const auto is_listed = [&](const Sent &sent) {
        return sent.object == entry.object && sent.tag == entry.tag && sent.number == entry.number;
    };
    const Site site = entry.site.get();
    if (site.call != nullptr && entry.peer == query.receiver &&
        std::ranges::any_of(query.receives, overflows) && std::ranges::none_of(all, is_listed))
        all.push_back({entry.object, entry.tag, entry.number, entry.bytes, site.call->family,
                       made_at(site, query)});
}

// A send that still blocks is not in the log yet. It is read first, since it may return meanwhile.
void add_messages(const Slot &slot, const SenderQuery &query, std::vector<Sent> &all) {
    const WaitRecord &wait = slot.wait;
    if (SlotLock::is_stable(slot.read_sequence()) && slot.waiting == Waiting::single &&
        wait.kind() == DependencyKind::send)
        add_message({{slot.frame.call, slot.frame.return_address},
                     wait.object,
                     wait.peer,
                     wait.tag,
                     wait.ordinal,
                     wait.bytes},
                    query, all);
    for (const SendLog::Entry &entry : slot.sends.entries()) add_message(entry, query, all);
}

void add_collective(const SenderQuery &query, std::vector<Sent> &all) {
    std::optional<CollectiveLog::Entry> entry;
    int member = 0;
    objects::registry.visit_comm_states([&](const objects::Object &object) {
        if (object.comm_state->id != query.object) return;
        entry = object.comm_state->log.find(query.ordinal);
        member = object.comm_state->rank;
    });
    if (!entry) return;
    const LoggedArgs &args = entry->args;
    all.push_back({query.object, any_tag, query.ordinal, args.bytes, args.call->family,
                   made_at({args.call, entry->return_address}, query)});
    if (const auto shares = tracker.slots.shares_of(query.object, query.ordinal))
        if (const auto bytes = shares->sent.of(query.member))
            all.back().share = Share{member, *bytes};
    if (query.with_lines)
        all.back().stack =
            symbolize::users_frames(first_stacks.find(entry->return_address, args.bytes));
}

} // namespace

std::vector<Sent> find_sent(const SenderQuery &query) {
    std::vector<Sent> all;
    for (const Slot *slot : tracker.slots.all()) add_messages(*slot, query, all);
    if (query.object != no_object) add_collective(query, all);
    return all;
}

} // namespace exeunt::watch
