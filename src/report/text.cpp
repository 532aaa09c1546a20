// Lays a report out for a terminal.
#include "report/printable.hpp"
#include "report/stack_text.hpp"
#include "report/wording.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <span>

namespace exeunt::report {
namespace {

constexpr std::string_view prefix = "exeunt: ";
constexpr std::size_t screen_columns = 100;
constexpr std::size_t screen_lines = 24;
constexpr std::size_t widest_rank_column = 26;
constexpr std::size_t most_runs_shown = 8;
constexpr std::size_t step = 2; // of indentation

// How much of a job is shown.
struct Budget {
    std::size_t groups;
    std::size_t items; // of each lesser list: callers, requests, sides, details
    std::size_t localities;
};

constexpr std::size_t all = std::numeric_limits<std::size_t>::max();
constexpr Budget everything = {all, all, all};
constexpr std::array<Budget, 8> ever_smaller = {
    {{12, 4, 3}, {8, 3, 2}, {6, 3, 1}, {5, 2, 1}, {4, 2, 1}, {3, 2, 1}, {2, 2, 0}, {2, 1, 0}}};

template <class Item>
std::span<const Item> first(const std::vector<Item> &items, std::size_t most) {
    return std::span(items).first(std::min(most, items.size()));
}

// The space at which to end a line that has `room`, and whose first `keep` bytes stay together.
// Best is the end of a clause, then a space outside brackets and lists of ranks, then any space.
std::size_t break_point(std::string_view text, std::size_t room, std::size_t keep) {
    if (text.size() <= room) return text.size();
    constexpr std::size_t shortest_clause = 20;
    std::pair best = {0, text.find(' ', room)};
    int depth = 0;
    for (std::size_t at = keep + 1; at <= room && at + 1 < text.size(); at++) {
        depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
        if (text[at] != ' ') continue;
        const bool in_list = text[at + 1] == '.' || (text[at + 1] >= '0' && text[at + 1] <= '9');
        const bool good = depth <= 0 && !in_list && at >= keep + shortest_clause;
        best = std::max(best, {!good ? 1 : text[at - 1] == ',' ? 3 : 2, at});
    }
    return best.second;
}

class Lines {
public:
    void add_unbroken(std::string_view text) { emit(0, printable(text)); }

    // Breaks at spaces. What follows the first line is indented by `hanging`.
    void add(std::size_t indent, std::string_view raw, std::size_t hanging) {
        const std::string safe = printable(raw);
        std::string_view text = safe;
        std::size_t keep = hanging > indent ? hanging - indent : 0;
        while (true) {
            const std::size_t room = screen_columns - prefix.size() - indent;
            const std::size_t end = break_point(text, room, keep);
            emit(indent, text.substr(0, end));
            if (end >= text.size()) return;
            text.remove_prefix(end + 1);
            indent = hanging;
            keep = 0;
        }
    }

    void add(std::size_t indent, std::string_view text) { add(indent, text, indent + step); }

    // Ranks in a column of `width`, and what they do beside it.
    void add_row(std::size_t indent, std::string ranks, std::size_t width, std::string_view text) {
        ranks.resize(std::max(ranks.size(), width) + step, ' ');
        add(indent, ranks.append(text), indent + width + 2 * step);
    }

    [[nodiscard]] std::size_t count() const { return count_; }
    std::string take() { return std::move(text_); }

private:
    void emit(std::size_t indent, std::string_view text) {
        text_.append(prefix).append(indent, ' ').append(text) += '\n';
        count_++;
    }

    std::string text_;
    std::size_t count_ = 0;
};

std::string ranks_cell(const RankSet &ranks, const Budget &budget) {
    if (budget.groups == all) return to_text(ranks, most_runs_shown);
    for (std::size_t runs = 4; runs > 1; runs--)
        if (std::string text = to_text(ranks, runs); text.size() <= widest_rank_column) return text;
    return to_text(ranks, 1);
}

template <class Row>
std::size_t column_width(std::span<const Row> rows, const Budget &budget) {
    std::size_t width = 0;
    for (const Row &row : rows) width = std::max(width, ranks_cell(row.ranks, budget).size());
    return std::min(width, widest_rank_column);
}

void add_divergence(Lines &lines, const Divergence &divergence, const Budget &budget) {
    lines.add(step, divergence_text(divergence));
    const auto sides = first(divergence.sides, std::max<std::size_t>(budget.items, 2));
    const std::size_t width = column_width(sides, budget);
    for (const Divergence::Side &side : sides) {
        std::string text = side_text(divergence, side);
        if (&side == &sides.back() && sides.size() < divergence.sides.size())
            text += "; others differ too";
        lines.add_row(2 * step, ranks_cell(side.ranks, budget), width, text);
    }
}

void add_group(Lines &lines, const Group &group, std::size_t width, const Budget &budget) {
    const std::size_t under = width + 3 * step;
    const std::string ranks = ranks_cell(group.ranks, budget);
    if (group.calls.empty()) lines.add_row(step, ranks, width, standing_text(group));
    const auto calls = first(group.calls, budget.items);
    for (const BlockedCall &call : calls) {
        std::string text = call_prefix(group, call) + call_text(call.site, call.arguments);
        if (&call == calls.data()) {
            const std::string waiting = waiting_text(group);
            lines.add_row(step, ranks, width, waiting.empty() ? text : text.append(", " + waiting));
        } else {
            lines.add_row(step, "", width, text);
        }
        for (const std::string &note : call_notes(group, call, budget.items))
            lines.add(under, note);
    }
    if (calls.size() < group.calls.size())
        lines.add(under, "and " + counted(group.calls.size() - calls.size(),
                                          group.calls.back().polls ? "more call" : "more thread"));
    if (!group.locks.empty()) lines.add(under, locks_text(group));
}

void add_groups(Lines &lines, const Job &job, const Budget &budget) {
    const auto groups = first(job.groups, budget.groups);
    const std::size_t width = column_width(groups, budget);
    for (const Group &group : groups) {
        add_group(lines, group, width, budget);
        for (const std::string &note : stack_notes(job, group, budget.items))
            lines.add(width + 3 * step, note);
    }
    std::uint64_t left_out = 0;
    for (const Group &group : std::span(job.groups).subspan(groups.size()))
        left_out += static_cast<std::uint64_t>(group.ranks.count);
    if (left_out > 0)
        lines.add(step, "and " + counted(left_out, "more rank") + " in " +
                            counted(job.groups.size() - groups.size(), "other place"));
}

// Of the example rank of each leading group: where to attach a debugger.
void add_localities(Lines &lines, const Job &job, const Budget &budget) {
    for (const Group &group : first(job.groups, budget.localities)) {
        const auto rank = std::ranges::find(job.described, group.example, &DescribedRank::rank);
        if (rank != job.described.end())
            lines.add(step,
                      "rank " + std::to_string(rank->rank) + " is on " + locality_text(*rank));
    }
}

void add_live_objects(Lines &lines, const Job &job, const Budget &budget) {
    std::vector<std::pair<const std::vector<LiveObjects> *, std::vector<int>>> alike;
    for (const DescribedRank &rank : job.described) {
        auto found = std::ranges::find_if(
            alike, [&](const auto &entry) { return *entry.first == rank.live; });
        if (found == alike.end()) found = alike.insert(found, {&rank.live, {}});
        found->second.push_back(rank.rank);
    }
    for (const auto &[live, ranks] : first(alike, budget.localities)) {
        const std::string holders =
            (ranks.size() > 1 ? "each of " : "") + to_text(RankSet::of(ranks));
        lines.add(step, "live objects on " + holders + (live->empty() ? ": none" : ":"));
        for (const LiveObjects &objects : first(*live, budget.items))
            lines.add(2 * step, live_text(objects));
    }
}

Lines lay_out(const Report &report, const Budget &budget) {
    Lines lines;
    const bool names_ranks = !report.job && report.ranks.count > 0;
    lines.add_unbroken(label(report) + ": " + (names_ranks ? to_text(report.ranks) + ": " : "") +
                       report.headline);
    if (report.job) {
        const Job &job = *report.job;
        if (job.divergence) add_divergence(lines, *job.divergence, budget);
        add_groups(lines, job, budget);
        for (const Object &object : first(job.objects, std::max(budget.groups, budget.items)))
            lines.add(step, object_text(object));
        add_localities(lines, job, budget);
        if (const std::string batch = batch_text(report.origin.batch); !batch.empty())
            lines.add(step, "this is " + batch);
        if (report.topic == "status") add_live_objects(lines, job, budget);
    }
    for (const std::string &detail : first(report.details, std::max<std::size_t>(budget.items, 3)))
        lines.add(step, detail);
    for (const std::string &advice : report.advice) lines.add(0, advice, 0);
    return lines;
}

} // namespace

std::string to_text(const Report &report, Length length) {
    if (length == Length::whole || !report.job) return lay_out(report, everything).take();
    Lines lines;
    for (const Budget &budget : ever_smaller) {
        lines = lay_out(report, budget);
        if (lines.count() <= screen_lines) break;
    }
    return lines.take();
}

} // namespace exeunt::report
