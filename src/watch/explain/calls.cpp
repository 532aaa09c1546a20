#include "watch/explain/calls.hpp"

#include "report/wording.hpp"
#include "watch/analysis/objects.hpp"

#include <algorithm>

namespace exeunt::watch::explain {
namespace {

constexpr std::size_t most_threads = 8;

constexpr std::size_t most_request_sites = 16;
constexpr std::size_t most_locks = 3;
constexpr std::size_t most_sides = 16;

void append(std::string &arguments, const std::string &next) {
    if (!next.empty()) arguments += (arguments.empty() ? "" : ", ") + next;
}

template <class Field>
std::vector<Field> distinct(const Dependencies &dependencies, Field Dependency::*field) {
    std::vector<Field> values;
    for (const Dependency *dependency : dependencies) values.push_back(dependency->*field);
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
}

Dependencies of_kind(Dependencies dependencies, DependencyKind kind) {
    std::erase_if(dependencies,
                  [kind](const Dependency *dependency) { return dependency->kind != kind; });
    return dependencies;
}

std::string objects_text(const Dependencies &dependencies, const RankState &state, Names &names) {
    std::vector<ObjectId> objects = distinct(dependencies, &Dependency::object);
    std::erase_if(objects,
                  [](ObjectId id) { return id == no_object || id == finalize_barrier_id; });
    if (objects.size() > 2) return "various objects";
    std::string text;
    for (const ObjectId id : objects) append(text, mention(names, state, id));
    return text;
}

std::string peers_text(const Dependencies &dependencies) {
    const std::vector<int> peers = distinct(dependencies, &Dependency::peer);
    return peers.front() == any_rank ? "any rank" : to_text(report::RankSet::of(peers));
}

std::string tags_text(const Dependencies &dependencies) {
    const std::vector<int> tags = distinct(dependencies, &Dependency::tag);
    const auto is_folded = [](const Dependency *one) { return one->cell != Dependency::no_cell; };
    if (tags.size() > 1 || std::ranges::any_of(dependencies, is_folded)) return "various tags";
    return tags.front() == any_tag ? "any tag" : "tag " + std::to_string(tags.front());
}

std::string root_text(const Dependency &dependency, const RankState &state) {
    const ObjectState *object = object_on(state, dependency.object);
    if (object == nullptr || dependency.ordinal > object->entered) return {};
    const std::uint64_t age = object->entered - dependency.ordinal;
    if (age >= object->recent.size()) return {};
    const int root = object->recent[object->recent.size() - 1 - age].root;
    return root < 0 ? "" : "root " + std::to_string(root);
}

std::string target_text(int target) {
    return target == all_targets ? "all targets" : "target " + std::to_string(target);
}

std::string messages_text(const Dependencies &dependencies, Alike alike, bool name_peers) {
    std::string text;
    for (const DependencyKind kind : {DependencyKind::send, DependencyKind::receive}) {
        const Dependencies part = of_kind(dependencies, kind);
        if (part.empty()) continue;
        if (alike == Alike::peers && (name_peers || part.front()->peer == any_rank))
            append(text, (kind == DependencyKind::send ? "to " : "from ") + peers_text(part));
        if (alike >= Alike::tags) append(text, tags_text(part));
    }
    return text;
}

std::string arguments_of(const Dependencies &dependencies, const RankState &state, Alike alike,
                         Names &names) {
    if (dependencies.empty()) return {};
    const Dependency &first = *dependencies.front();
    const ObjectState *object = object_on(state, first.object);
    const Kind kind = object == nullptr ? Kind::comm : object->kind;
    if (alike == Alike::call) return "various " + std::string(noun(kind)) + "s";
    std::string text = objects_text(dependencies, state, names);
    // A window's messages only stand for post and complete.
    if (kind == Kind::comm)
        append(text, messages_text(dependencies, alike,
                                   dependencies.size() > 1 || !first.begun_by.empty()));
    if (alike < Alike::peers || dependencies.size() > 1) return text;
    if (first.kind == DependencyKind::collective) append(text, root_text(first, state));
    if (first.kind == DependencyKind::lock) append(text, target_text(first.peer));
    return text;
}

std::vector<report::Request> requests_of(const Dependencies &unmatched, const RankState &state,
                                         Names &names) {
    std::vector<Dependencies> by_site;
    for (const Dependency *dependency : unmatched) {
        if (dependency->begun_by.empty()) continue;
        const auto site = std::ranges::find_if(by_site, [&](const Dependencies &dependencies) {
            return dependencies[0]->begun_at == dependency->begun_at &&
                   dependencies[0]->begun_by == dependency->begun_by;
        });
        if (site != by_site.end())
            site->push_back(dependency);
        else if (by_site.size() < most_request_sites)
            by_site.push_back({dependency});
    }
    std::vector<report::Request> requests;
    requests.reserve(by_site.size());
    for (const Dependencies &dependencies : by_site) {
        std::uint32_t count = 0;
        for (const Dependency *dependency : dependencies) count += dependency->requests;
        requests.push_back({names.site(dependencies[0]->begun_by, dependencies[0]->begun_at),
                            arguments_of(dependencies, state, Alike::peers, names),
                            static_cast<int>(std::clamp<std::uint32_t>(count, 1, INT32_MAX))});
    }
    return requests;
}

int count_matched(const Wait &wait, std::span<const Prospect> prospects) {
    std::uint64_t count = 0;
    for (std::size_t index = 0; index < prospects.size(); index++)
        if (prospects[index] == Prospect::matched) count += wait.dependencies[index].requests;
    return static_cast<int>(std::min<std::uint64_t>(count, INT32_MAX));
}

// A rank describes itself after the snapshot. If it has moved on, its stack is another call's.
bool is_same_call(const report::BlockedCall &call, const RankDetail &detail, std::size_t thread) {
    const report::CallSite &site = call.site;
    const std::string place = report::short_place(site.at);
    const auto is_there = [&](const symbolize::SourceFrame &frame) {
        return report::short_place(frame) == place;
    };
    const std::vector<symbolize::SourceFrame> &frames = detail.waits[thread].frames;
    if (!place.empty() && !frames.empty()) return std::ranges::any_of(frames, is_there);
    return thread > 0 || call.polls || detail.last_calls.empty() ||
           detail.last_calls.back().call == site.call;
}

void add_frames(report::BlockedCall &call, const WaitDetail &detail) {
    if (!detail.inside.call.empty()) call.inside = to_site(detail.inside);
    call.exception = detail.exception;
    if (detail.frames.empty()) return;
    const auto users = detail.frames.begin() + symbolize::users_frame(detail.frames);
    call.library_frames.assign(detail.frames.begin(), users);
    call.site.at = *users;
    call.callers.assign(users + 1, detail.frames.end());
    // Only a script's reader knows the name of what its line calls.
    if (users != detail.frames.begin() && !users->module.empty() && users->via.empty())
        call.site.at.via = users[-1].function;
}

// Gives the root, and the size and the operator only where the sides differ in them.
std::string args_text(const CollectiveArgs &args, const Divergence &divergence) {
    bool other_op = false;
    bool other_size = false;
    for (const Divergence::Side &side : divergence.sides) {
        if (side.args.call != args.call) continue;
        other_op |= side.args.op != args.op;
        other_size |= side.args.bytes != args.bytes;
    }
    std::string text;
    if (other_size) append(text, report::counted(args.bytes, "byte"));
    if (other_op) append(text, std::string(args.op));
    if (args.root >= 0) append(text, "root " + std::to_string(args.root));
    return text;
}

} // namespace

Dependencies unmatched_dependencies(const RankState &state, std::size_t wait,
                                    const WaitsFor &waits) {
    const std::span<const Prospect> prospects = waits.prospects_of(state, wait);
    Dependencies unmatched;
    for (const Prospect wanted : {Prospect::held, Prospect::open, Prospect::maybe_done})
        for (std::size_t index = 0; index < prospects.size(); index++)
            if (prospects[index] == wanted)
                unmatched.push_back(&state.waits[wait].dependencies[index]);
    return unmatched;
}

std::vector<report::BlockedCall> describe_calls(const RankState &state, const WaitsFor &waits,
                                                Alike alike, Names &names) {
    const RankDetail *detail = names.detail(state.rank);

    const bool has_frames = detail != nullptr && detail->waits.size() == state.waits.size();
    std::vector<report::BlockedCall> calls(std::min(state.waits.size(), most_threads));
    for (std::size_t thread = 0; thread < calls.size(); thread++) {
        const Wait &wait = state.waits[thread];
        report::BlockedCall &call = calls[thread];
        Dependencies own;
        for (const Dependency &dependency : wait.dependencies)
            if (dependency.begun_by.empty() &&
                (own.empty() || dependency.kind != DependencyKind::engine))
                own.push_back(&dependency);
        call.site = names.site(wait.call, wait.site);
        call.arguments = arguments_of(own, state, alike, names);
        call.requests = requests_of(unmatched_dependencies(state, thread, waits), state, names);
        if (!call.requests.empty())
            call.matched_requests = count_matched(wait, waits.prospects_of(state, thread));
        call.inside.call = wait.inside;
        call.polls = wait.polls;
        if (has_frames && is_same_call(call, *detail, thread))
            add_frames(call, detail->waits[thread]);
    }
    return calls;
}

std::vector<std::string> describe_locks(const RankState &state, Names &names) {
    std::vector<std::string> locks;
    for (const HeldLock &lock : state.locks) {
        if (locks.size() == most_locks) {
            locks.push_back(report::counted(state.locks.size() - most_locks, "more lock"));
            break;
        }
        locks.push_back(std::string(lock.exclusive ? "an exclusive" : "a shared") + " lock on " +
                        names.mention(lock.window, "a window") + " (" + target_text(lock.target) +
                        ")");
    }
    return locks;
}

report::Divergence describe_divergence(const Divergence &divergence, Names &names) {
    report::Divergence described = {names.mention(divergence.object, "an unnamed object"),
                                    divergence.ordinal,
                                    divergence.forgotten,
                                    {}};
    for (const Divergence::Side &side : divergence.sides) {
        if (described.sides.size() == most_sides) break;
        described.sides.push_back({report::RankSet::of(side.ranks),
                                   names.site(side.args.call, side.args.site),
                                   args_text(side.args, divergence)});
    }
    return described;
}

} // namespace exeunt::watch::explain
