#include "lifecycle/suppress.hpp"

#include "lifecycle/notices.hpp"
#include "report/wording.hpp"
#include "symbolize/source.hpp"
#include "util/job.hpp"
#include "util/scope.hpp"
#include "util/settings.hpp"
#include "util/threading.hpp"

#include <algorithm>
#include <map>
#include <mutex>

namespace exeunt::lifecycle {

namespace {

using Counts = std::map<const Suppression *, std::uint64_t>; // in the order of the file

struct Hidden {
    SpinLock lock;
    Counts counts;
};

void count(const Suppression &rule, std::uint64_t findings) {
    auto &hidden = immortal<Hidden>();
    const std::lock_guard guard(hidden.lock);
    hidden.counts[&rule] += findings;
}

// So that "^libsolver" and "^grid.c$" need no folder.
bool matches_path(const Suppression &rule, std::string_view path) {
    return rule.matches(path) || rule.matches(path.substr(path.rfind('/') + 1));
}

bool matches_place(const Suppression &rule, std::string_view call,
                   const symbolize::SourceFrame &at) {
    return rule.matches(call) || rule.matches(at.function) || matches_path(rule, at.file) ||
           matches_path(rule, at.module);
}

// A rule for all warnings at a place also covers what the checking mode finds there.
bool covers_finding(const Suppression &rule, std::string_view topic) {
    return rule.kind == "check" || rule.kind == "warning" || rule.kind == topic;
}

// `family` is "leak" or "warning", and `kind` is one of its members.
const Suppression *rule_for(std::string_view family, std::string_view kind, Site site) {
    if (site.call == nullptr) return nullptr;
    std::optional<symbolize::SourceFrame> at;
    for (const Suppression &rule : process_settings().suppressions) {
        // The checking mode makes a finding of this warning.
        const bool is_finding = job().is_checked && kind == "incomplete-request";
        if (is_finding ? !covers_finding(rule, kind) : rule.kind != family && rule.kind != kind)
            continue;
        if (!at) at = symbolize::locate(site.return_address);
        if (matches_place(rule, site.call->name, *at)) return &rule;
    }
    return nullptr;
}

} // namespace

bool leak_is_suppressed(Kind kind, Site made) {
    return rule_for("leak", noun(kind), made) != nullptr;
}

bool any_leak_is_unsuppressed(const std::vector<objects::LeakGroup> &leaks) {
    return std::ranges::any_of(leaks, [](const objects::LeakGroup &group) {
        return !leak_is_suppressed(group.kind, group.made);
    });
}

void hide_leaks(std::vector<objects::LeakGroup> &leaks) {
    std::erase_if(leaks, [](const objects::LeakGroup &group) {
        const Suppression *rule = rule_for("leak", noun(group.kind), group.made);
        if (rule != nullptr) count(*rule, group.count);
        return rule != nullptr;
    });
}

bool hide_warning(std::string_view topic, std::initializer_list<Site> sites) {
    return std::ranges::any_of(sites, [&](Site site) {
        const Suppression *rule = rule_for("warning", topic, site);
        if (rule != nullptr) count(*rule, 1);
        return rule != nullptr;
    });
}

bool hide_finding(std::string_view topic, std::span<const report::CallSite> places) {
    for (const Suppression &rule : process_settings().suppressions)
        for (const report::CallSite &place : places) {
            if (!covers_finding(rule, topic) || !matches_place(rule, place.call, place.at))
                continue;
            if (topic != "buffering") count(rule, 1); // which is prevented, and never found
            return true;
        }
    return false;
}

bool may_hide_findings(std::string_view topic) {
    return std::ranges::any_of(process_settings().suppressions, [&](const Suppression &rule) {
        return covers_finding(rule, topic);
    });
}

void note_hidden(std::vector<report::Notice> &notices) {
    constexpr std::size_t most_lines = 20;
    auto &hidden = immortal<Hidden>();
    std::unique_lock guard(hidden.lock);
    const Counts counts = std::exchange(hidden.counts, {});
    guard.unlock();
    if (counts.empty() || !settings().report_leaks) return;

    std::uint64_t total = 0;
    std::vector<std::string> lines;
    for (const auto &[rule, findings] : counts) {
        total += findings;
        if (lines.size() < most_lines)
            lines.push_back(std::to_string(findings) + " by line " + std::to_string(rule->line) +
                            ", " + rule->kind + ":" + rule->pattern);
    }
    notices.push_back(make_notice(report::Severity::note, "suppressed",
                                  "EXEUNT_SUPPRESS hid " + report::counted(total, "finding"),
                                  lines));
}

} // namespace exeunt::lifecycle
