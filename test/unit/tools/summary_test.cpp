#include "report/viewer/tally.hpp"

#include "report/support.hpp"

using namespace exeunt;
using namespace exeunt::report;
using exeunt::unit::full_report;

namespace {

std::string place_of_notice(const std::string &headline, std::vector<std::string> details = {}) {
    return finding_of(to_report({Severity::warning, "leak", headline, std::move(details)})).place;
}

Report in_batch_job(const std::string &id, int ranks) {
    Report report = full_report();
    report.origin.batch = {id, "0", ""};
    report.job->ranks = ranks;
    return report;
}

} // namespace

UNIT_TEST(summary, a_hang_has_the_line_of_its_cause) {
    Report report = full_report();
    Group &cause = report.job->groups[0];
    cause.calls[0].site.at = {"step", "/home/a/solver.c", 41, ""};
    ck_assert(finding_of(report) == (Finding{"solver", "deadlock", "solver.c:41"}));

    cause.calls.clear();
    cause.standing = Standing::running;
    report.job->described.push_back(
        {.rank = cause.example, .locality = {}, .last_calls = {}, .live = {}});
    report.job->described.back().stacks = {
        {.file = "", .library_call = "", .frames = {{"refine", "mesh.c", 13, ""}}}};
    ASSERT_TEXT(finding_of(report).place, "mesh.c:13");

    cause.standing = Standing::exited;
    cause.last_call.at = {"step", "solver.c", 7, ""};
    ASSERT_TEXT(finding_of(report).place, "solver.c:7");
}

UNIT_TEST(summary, a_notice_has_the_first_line_that_it_names) {
    ASSERT_TEXT(place_of_notice("MPI_Send at a.c:12, after MPI_Finalize at a.c:9"), "a.c:12");
    ASSERT_TEXT(place_of_notice("at exit: a free at my c++ file.cpp:3."), "my c++ file.cpp:3");
    ASSERT_TEXT(place_of_notice("MPI_Send at main+0x2f (solver)"), "main+0x2f");
    ASSERT_TEXT(place_of_notice("2 leaks at finalize:", {"1 window made at b.py:8"}), "b.py:8");
    ASSERT_TEXT(place_of_notice("EXEUNT_STALL=1:30 is not valid"), "");
    ASSERT_TEXT(place_of_notice(""), "");
}

UNIT_TEST(summary, a_job_counts_once_however_often_it_reports) {
    Tally tally;
    Report other_kind = in_batch_job("1", 1000);
    other_kind.topic = "a stall";
    Report same_pid_later = full_report();
    same_pid_later.origin.started = 5;
    for (const Report &report :
         {other_kind, in_batch_job("1", 4), in_batch_job("1", 8), in_batch_job("2", 100),
          full_report(), full_report(), same_pid_later})
        tally.add(report);
    const std::vector<Tally::Row> rows = tally.rows();
    ck_assert_uint_eq(rows.size(), 2);
    ASSERT_TEXT(rows[0].finding.topic, "deadlock");
    ck_assert_uint_eq(rows[0].reports, 6);
    ck_assert_uint_eq(rows[0].jobs, 4);
    ck_assert_uint_eq(rows[0].ranks, 8 + 100 + 64 + 64);
    ck_assert_int_eq(rows[0].most_ranks, 100);
}
