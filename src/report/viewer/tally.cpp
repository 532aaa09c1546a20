#include "report/viewer/tally.hpp"

#include "report/wording.hpp"
#include "util/hash.hpp"

#include <algorithm>

namespace exeunt::report {

namespace {

std::string place_of(const Job &job) {
    std::vector<const symbolize::SourceFrame *> frames;
    for (const Group &group : job.groups) {
        for (const BlockedCall &call : group.calls) frames.push_back(&call.site.at);
        frames.push_back(&group.last_call.at);
        const auto rank = std::ranges::find(job.described, group.example, &DescribedRank::rank);
        if (rank == job.described.end() || group.standing != Standing::running) continue;
        for (const ThreadStack &stack : rank->stacks)
            if (!stack.frames.empty()) frames.push_back(&stack.frames.front());
    }
    for (const symbolize::SourceFrame *frame : frames)
        if (std::string place = short_place(*frame); !place.empty()) return place;
    return {};
}

// A warning or an error has its places in its sentences, as "at solver.c:41", or with no line as
// "at main+0x2f".
std::string place_in(std::string_view sentence) {
    constexpr std::string_view before = " at ";
    for (std::size_t mark = 0; (mark = sentence.find_first_of(":+", mark + 1)) < sentence.size();) {
        const bool is_offset = sentence.substr(mark).starts_with("+0x");
        const std::size_t digits = mark + (is_offset ? 3 : 1);
        const std::size_t end = std::min(
            sentence.find_first_not_of(is_offset ? "0123456789abcdef" : "0123456789", digits),
            sentence.size());
        const std::size_t at = sentence.rfind(before, mark);
        if (end > digits && at != std::string_view::npos && (is_offset || sentence[mark] == ':'))
            return std::string(sentence.substr(0, end).substr(at + before.size()));
    }
    return {};
}

// Outside a batch job, nothing but the process that reported ties reports together.
std::uint64_t job_key(const Origin &origin) {
    if (!origin.batch.id.empty()) return hash_text(origin.batch.id);
    return mix(mix(hash_text(origin.host), static_cast<std::uint64_t>(origin.pid)), origin.started);
}

} // namespace

Finding finding_of(const Report &report) {
    std::string place = report.job ? place_of(*report.job) : place_in(report.headline);
    for (const std::string &detail : report.details)
        if (place.empty()) place = place_in(detail);
    return {report.origin.program, report.topic, place};
}

void Tally::add(const Report &report) {
    Counts &counts = counts_[finding_of(report)];
    counts.reports++;
    int &ranks = counts.ranks_by_job[job_key(report.origin)];
    ranks = std::max(ranks, report.job ? report.job->ranks : report.origin.ranks);
}

std::vector<Tally::Row> Tally::rows() const {
    std::vector<Row> rows;
    for (const auto &[finding, counts] : counts_) {
        Row row{.finding = finding, .jobs = counts.ranks_by_job.size(), .reports = counts.reports};
        for (const auto &[job, ranks] : counts.ranks_by_job) {
            row.ranks += static_cast<std::uint64_t>(ranks);
            row.most_ranks = std::max(row.most_ranks, ranks);
        }
        rows.push_back(std::move(row));
    }
    std::ranges::stable_sort(rows, std::greater(),
                             [](const Row &row) { return std::pair(row.jobs, row.ranks); });
    return rows;
}

} // namespace exeunt::report
