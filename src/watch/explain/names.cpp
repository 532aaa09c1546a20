#include "watch/explain/names.hpp"

#include "report/wording.hpp"

#include <algorithm>

namespace exeunt::watch::explain {

Names::Names(std::span<const RankDetail> details, std::size_t ranks) {
    for (const RankDetail &detail : details)
        if (static_cast<std::size_t>(detail.rank) < ranks) ranks_.emplace(detail.rank, &detail);
    for (const auto &[rank, detail] : ranks_) {
        for (const SiteDetail &site : detail->sites) sites_.emplace(site.key, &site.at);
        for (const ObjectDetail &object : detail->objects)
            objects_.emplace(object.id, Known{&object, rank});
    }
}

const RankDetail *Names::detail(int rank) const {
    const auto found = ranks_.find(rank);
    return found == ranks_.end() ? nullptr : found->second;
}

report::CallSite Names::site(CallName call, SiteKey key) const {
    const auto found = sites_.find(key);
    return {std::string(call), found == sites_.end() ? symbolize::SourceFrame{} : *found->second};
}

std::string Names::mention(ObjectId id, std::string_view noun_if_unknown) {
    const auto found = objects_.find(id);
    if (found == objects_.end())
        return id == world_id ? "MPI_COMM_WORLD" : std::string(noun_if_unknown);
    const auto &[detail, rank] = found->second;
    report::Object object = {detail->label, to_site(detail->made)};
    if (object.made.call.empty()) return object.label;
    // Each rank numbers its own objects, so two ranks may use one label for different things.
    auto namesake = std::ranges::find(mentioned_, object.label, &report::Object::label);
    if (namesake != mentioned_.end() && call_text(namesake->made) != call_text(object.made)) {
        object.label += " of rank " + std::to_string(rank);
        namesake = std::ranges::find(mentioned_, object.label, &report::Object::label);
    }
    if (namesake == mentioned_.end()) mentioned_.push_back(object);
    return object.label;
}

const ObjectState *object_on(const RankState &state, ObjectId id) {
    const auto found = std::ranges::find(state.objects, id, &ObjectState::id);
    return found == state.objects.end() ? nullptr : &*found;
}

std::string mention(Names &names, const RankState &state, ObjectId id) {
    const ObjectState *object = object_on(state, id);
    return names.mention(id, object == nullptr ? "" : "a " + std::string(noun(object->kind)));
}

} // namespace exeunt::watch::explain
