#include "watch/explain/call_sites.hpp"

#include "report/wording.hpp"
#include "watch/schema/call_class.hpp"

#include <algorithm>
#include <optional>
#include <set>

namespace exeunt::watch::explain {
namespace {

constexpr std::size_t most_lines_shown = 3;

// A compiler may copy one call to several addresses, so calls are compared as text.
struct Call {
    CallName name;
    std::string text; // "MPI_Barrier at solver.c:41"
};

struct History {
    int rank = 0;
    std::uint64_t first = 1; // the number of calls[0]
    std::vector<Call> calls;

    [[nodiscard]] std::uint64_t end() const { return first + calls.size(); }
    [[nodiscard]] const Call &at(std::uint64_t ordinal) const { return calls.at(ordinal - first); }
    [[nodiscard]] bool uses(const Call &call) const {
        return std::ranges::count(calls, call.text, &Call::text) > 0;
    }
};

std::vector<History> histories_of(ObjectId id, const Names &names) {
    std::vector<History> histories;
    for (const auto &[rank, detail] : names.described()) {
        const auto object = std::ranges::find(detail->objects, id, &ObjectDetail::id);
        if (object == detail->objects.end() || object->calls.size() > object->entered) continue;
        History history = {rank, object->entered - object->calls.size() + 1, {}};
        for (const PastCall &call : object->calls)
            history.calls.push_back({call.call, call_text(names.site(call.call, call.site))});
        histories.push_back(std::move(history));
    }
    return histories;
}

using Pairs = std::set<std::pair<std::string_view, std::string_view>>;

// Correct programs branch on the rank in two ways. A manager and its workers each keep to lines of
// their own. And the root of a collective has one line and the rest another, whoever is the root.
bool is_usual_branch(const History &one, const History &other, std::uint64_t ordinal,
                     const Pairs &pairs) {
    const Call &ours = one.at(ordinal);
    const Call &theirs = other.at(ordinal);
    if (ours.name != theirs.name) return false;
    if (!one.uses(theirs) && !other.uses(ours)) return true;
    return has_class(ours.name, CallClass::rooted) && pairs.contains({theirs.text, ours.text});
}

struct Point {
    std::uint64_t ordinal = 0;
    bool may_be_earlier = false; // the ranks remember nothing before it
};

std::optional<Point> first_difference(const History &one, const History &other) {
    const std::uint64_t first = std::max(one.first, other.first);
    const std::uint64_t end = std::min(one.end(), other.end());
    Pairs pairs;
    for (std::uint64_t ordinal = first; ordinal < end; ordinal++)
        pairs.emplace(one.at(ordinal).text, other.at(ordinal).text);
    for (std::uint64_t ordinal = first; ordinal < end; ordinal++)
        if (one.at(ordinal).text != other.at(ordinal).text &&
            !is_usual_branch(one, other, ordinal, pairs))
            return Point{ordinal, ordinal == first && first > 1};
    return std::nullopt;
}

// The line with the fewest ranks comes first.
std::string lines_text(const std::vector<History> &histories, std::uint64_t ordinal) {
    std::map<std::string_view, std::vector<int>> by_line;
    for (const History &history : histories)
        if (history.first <= ordinal && ordinal < history.end())
            by_line[history.at(ordinal).text].push_back(history.rank);
    std::vector<std::pair<std::string_view, std::vector<int>>> lines(by_line.begin(),
                                                                     by_line.end());
    std::ranges::stable_sort(lines, {}, [](const auto &line) { return line.second.size(); });
    lines.resize(std::min(lines.size(), most_lines_shown));
    std::string text;
    for (const auto &[line, ranks] : lines)
        text += (text.empty() ? "" : ", ") + to_text(report::RankSet::of(ranks)) + " called " +
                std::string(line);
    return text;
}

// Compares the described members with rank `suspect`, or with the first of them if that is no
// member, in the collectives before number `limit`.
std::string hint_for(ObjectId object, int suspect, std::uint64_t limit, Names &names) {
    const std::vector<History> histories = histories_of(object, names);
    auto reference = std::ranges::find(histories, suspect, &History::rank);
    if (reference == histories.end()) reference = histories.begin();
    Point earliest = {limit};
    for (const History &other : histories)
        if (const auto point = first_difference(*reference, other);
            point && point->ordinal < earliest.ordinal)
            earliest = *point;
    if (earliest.ordinal == limit) return {};
    return std::string("the fault may lie earlier, since ranks came from different lines ") +
           (earliest.may_be_earlier ? "at or before" : "first at") + " collective " +
           std::to_string(earliest.ordinal) + " on " + names.mention(object, "one object") + ": " +
           lines_text(histories, earliest.ordinal);
}

} // namespace

std::string different_lines_hint(const ReportInput &input, Names &names) {
    if (const std::optional<Divergence> &divergence = input.findings.divergence;
        divergence && !divergence->sides.empty() && !divergence->sides.front().ranks.empty())
        return hint_for(divergence->object, divergence->sides.front().ranks.front(),
                        divergence->ordinal + (divergence->forgotten ? 1 : 0), names);
    std::set<ObjectId> tried;
    for (const report::Group &group : input.job.groups) {
        if (group.role == report::Role::bystander) continue;
        for (const Wait &wait : input.snapshot.common(group.example).waits)
            for (const Dependency &dependency : wait.dependencies) {
                if (dependency.kind != DependencyKind::collective ||
                    !tried.insert(dependency.object).second)
                    continue;
                std::string hint = hint_for(dependency.object, group.example, UINT64_MAX, names);
                if (!hint.empty()) return hint;
            }
    }
    return {};
}

} // namespace exeunt::watch::explain
