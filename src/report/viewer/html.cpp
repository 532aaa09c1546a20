#include "report/viewer/html.hpp"

#include "report/schema.hpp"
#include "report/stack_text.hpp"
#include "report/viewer/graph.hpp"
#include "report/viewer/style.hpp"
#include "report/wording.hpp"

#include <limits>

namespace exeunt::report {
namespace {

constexpr std::size_t runs_shown = 6;
constexpr std::size_t all = std::numeric_limits<std::size_t>::max();

// The full path shows on hover.
Markup code(const std::string &text, const symbolize::SourceFrame &at) {
    return Markup().add(R"(<code title="{}">{}</code>)", at.file.empty() ? at.module : at.file,
                        text);
}

std::string facts_text(const Report &report) {
    std::vector<std::string> facts = {report.origin.program};
    if (const auto &job = report.job) {
        facts.push_back(counted(job->ranks, "rank") + " on " + counted(job->nodes, "node"));
        if (job->waited_ms > 0) facts.push_back("waited " + duration_text(job->waited_ms));
    } else if (report.ranks.count > 0) {
        facts.push_back(to_text(report.ranks, runs_shown));
    }
    facts.push_back(report.origin.time);
    std::erase(facts, "");
    std::string text;
    for (const std::string &fact : facts) text += (text.empty() ? "" : " \u00b7 ") + fact;
    return text;
}

void add_summary(Markup &page, const Report &report) {
    page.add("<header class=\"{}\"><span class=\"tag\">{}</span>\n<h1>{}</h1>\n"
             "<p class=\"faint\">{}</p>\n",
             schema::word(report.severity), label(report), report.headline, facts_text(report));
    Markup details;
    for (const std::string &detail : report.details) details.add("<li>{}</li>\n", detail);
    if (!report.details.empty()) page.add("<ul>{}</ul>\n", details);
    Markup advice;
    for (const std::string &line : report.advice) advice.add("<p>{}</p>\n", line);
    if (!report.advice.empty()) page.add("<div class=\"advice\">{}</div>\n", advice);
    page.add("</header>\n");
}

void add_divergence(Markup &page, const Divergence &divergence) {
    page.add("<h2>Where the ranks parted</h2>\n<p>The {}</p>\n<table>\n",
             divergence_text(divergence));
    for (const Divergence::Side &side : divergence.sides)
        page.add("<tr><th>{}</th><td>{}</td></tr>\n", to_text(side.ranks, runs_shown),
                 code(side_text(divergence, side), side.site.at));
    page.add("</table>\n");
}

Markup role_tag(Role role) {
    constexpr std::array labels = {"part of the cause", "engine suspected", "held up"};
    if (role == Role::bystander) return {};
    return Markup().add(R"(<br><span class="tag {}">{}</span>)", schema::word(role),
                        labels.at(static_cast<std::size_t>(role)));
}

void add_group(Markup &page, const Job &job, std::size_t index) {
    const Group &group = job.groups[index];
    page.add("<tr id=\"group-{}\"><th>{}{}</th><td>", index, to_text(group.ranks, runs_shown),
             role_tag(group.role));
    if (group.calls.empty()) page.add("{}", standing_text(group));
    for (const BlockedCall &call : group.calls) {
        page.add("{}{}<ul>", call_prefix(group, call),
                 code(call_text(call.site, call.arguments), call.site.at));
        for (const std::string &note : call_notes(group, call, all))
            page.add("<li><code>{}</code></li>", note);
        page.add("</ul>");
    }
    for (const std::string &note : stack_notes(job, group, all))
        page.add("<div><code>{}</code></div>", note);
    for (const std::string &line : {waiting_text(group), locks_text(group)})
        if (!line.empty()) page.add("<div>{}</div>", line);
    page.add("</td></tr>\n");
}

void add_rank(Markup &page, const DescribedRank &rank, const Group &group) {
    page.add("<details{}><summary><b>rank {}</b> <code>{}</code> <span class=\"faint\">{}</span>"
             "</summary>\n<div><div><p class=\"faint\">Last calls, oldest first</p><ol>",
             rank.rank == group.example ? " open" : "", rank.rank,
             group.calls.empty() ? "running" : group.calls.front().site.call, locality_text(rank));
    for (const CallSite &call : rank.last_calls)
        page.add("<li>{}</li>", code(call_text(call), call.at));
    page.add("</ol></div>\n");
    Markup live;
    for (const LiveObjects &objects : rank.live)
        live.add("<li>{}</li>", code(live_text(objects), objects.made.at));
    if (!rank.live.empty())
        page.add("<div><p class=\"faint\">Live objects</p><ul>{}</ul></div>", live);
    page.add("</div></details>\n");
}

void add_job(Markup &page, const Job &job) {
    if (job.divergence) add_divergence(page, *job.divergence);
    if (!job.groups.empty())
        page.add("<h2>Who waits for whom</h2>\n<p class=\"faint\">An arrow leads from ranks that "
                 "wait to the ranks that they wait for.</p>\n{}",
                 draw_wait_graph(job));
    page.add("<h2>Where every rank stands</h2>\n<table>\n");
    for (std::size_t index = 0; index < job.groups.size(); index++) add_group(page, job, index);
    page.add("</table>\n");
    Markup objects;
    for (const Object &object : job.objects)
        objects.add("<tr><th>{}</th><td>made by {}</td></tr>\n", object.label,
                    code(call_text(object.made), object.made.at));
    if (!job.objects.empty()) page.add("<h2>Objects</h2>\n<table>\n{}</table>\n", objects);
    if (job.described.empty()) return;
    page.add("<h2>Each rank's last calls</h2>\n");
    if (std::ssize(job.described) < job.ranks)
        page.add("<p class=\"faint\">{} of the {} ranks were described.</p>\n",
                 job.described.size(), job.ranks);
    for (const DescribedRank &rank : job.described) add_rank(page, rank, job.groups.at(rank.group));
}

} // namespace

std::string to_html(const Report &report) {
    Markup page;
    page.add("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
             "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
             "<meta http-equiv=\"Content-Security-Policy\" "
             "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
             "<title>{}: {}</title>\n<style>{}</style>\n</head>\n<body>\n",
             label(report), report.headline, Markup().add(style_sheet));
    add_summary(page, report);
    if (report.job) add_job(page, *report.job);
    const std::string batch = batch_text(report.origin.batch);
    page.add("<footer>Reported by Exeunt {} on {}, pid {}{}.</footer>\n</body>\n</html>\n",
             report.origin.version, report.origin.host, report.origin.pid,
             batch.empty() ? "" : ", in " + batch);
    return page.bytes();
}

} // namespace exeunt::report
