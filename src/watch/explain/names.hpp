// Turns the ids and keys of a snapshot into words, from whichever ranks described themselves.
#pragma once

#include "report/report.hpp"
#include "watch/schema/rank_state.hpp"

#include <limits>
#include <map>
#include <span>

namespace exeunt::watch::explain {

class Names {
public:
    // Details come from other processes, so one that names no rank of the job is left out.
    explicit Names(std::span<const RankDetail> details,
                   std::size_t ranks = std::numeric_limits<int>::max());

    // Ascending.
    [[nodiscard]] const std::map<int, const RankDetail *> &described() const { return ranks_; }

    // Null if the rank did not describe itself.
    [[nodiscard]] const RankDetail *detail(int rank) const;

    [[nodiscard]] report::CallSite site(CallName call, SiteKey key) const;

    // The object's label, which differs from that of every other that was made elsewhere.
    // The object then counts as mentioned.
    std::string mention(ObjectId id, std::string_view noun_if_unknown);

    // In the order of first mention, without the predefined ones.
    [[nodiscard]] const std::vector<report::Object> &mentioned() const { return mentioned_; }

private:
    struct Known {
        const ObjectDetail *object;
        int rank;
    };

    std::map<int, const RankDetail *> ranks_;
    std::map<SiteKey, const symbolize::SourceFrame *> sites_;
    std::map<ObjectId, Known> objects_;
    std::vector<report::Object> mentioned_;
};

inline report::CallSite to_site(const CallAt &call) {
    return {call.call, call.at};
}

// Null if the rank does not list it.
const ObjectState *object_on(const RankState &state, ObjectId id);

// As Names::mention, for an object of this rank.
std::string mention(Names &names, const RankState &state, ObjectId id);

} // namespace exeunt::watch::explain
