#include "watch/analysis/other_calls.hpp"

#include <algorithm>

namespace exeunt::watch::analysis {
namespace {

// Each search reads every member, so their number is bounded to keep the analysis linear.
constexpr std::size_t most_searches_per_object = 8;

// A member with one extra collective behind it may be in the waiter's call under a later number.
bool calls_from(const ObjectState &member, std::uint64_t ordinal, const Form &form) {
    for (; ordinal <= member.entered; ++ordinal) {
        if (form_of(&member, ordinal) == form) return true;
    }
    return false;
}

// After an earlier difference, the member may have done its part under an earlier number.
bool agree_before(const ObjectState &one, const ObjectState &other, std::uint64_t ordinal) {
    while (--ordinal > 0) {
        const std::optional<Form> ours = form_of(&one, ordinal);
        const std::optional<Form> theirs = form_of(&other, ordinal);
        if (!ours || !theirs) break;
        if (ours != theirs) return false;
    }
    return true;
}

} // namespace

OtherCalls::Found OtherCalls::find(const Object &object, const ObjectState &own,
                                   std::uint64_t ordinal) {
    const std::optional<Form> form = form_of(&own, ordinal);
    if (!form || object.alike()) return {};
    std::vector<Known> &known = known_[object.id];
    for (const Known &each : known) {
        if (each.ordinal == ordinal && each.form == form) return each.found;
    }
    if (known.size() == most_searches_per_object) return {};
    known.push_back({ordinal, *form, search(object, own, ordinal)});
    return known.back().found;
}

OtherCalls::Found OtherCalls::search(const Object &object, const ObjectState &own,
                                     std::uint64_t ordinal) {
    const Form form = form_of(&own, ordinal).value_or(Form{});
    Found found;
    std::vector<Node> absent;
    std::vector<Node> far_ahead;
    for (const Members &members : objects_.members(object)) {
        const ObjectState *state = members.state;
        const CollectiveArgs *args = args_at(*state, ordinal);
        if (args == nullptr) {
            members.append_to(far_ahead);
            continue;
        }
        found.most_bytes = std::max(found.most_bytes, args->bytes);
        if (!calls_from(*state, ordinal, form) && agree_before(own, *state, ordinal))
            members.append_to(absent);
    }
    if (!absent.empty()) found.absent = graph_.all_of(absent);
    if (!far_ahead.empty()) found.far_ahead = graph_.all_of(far_ahead);
    return found;
}

} // namespace exeunt::watch::analysis
