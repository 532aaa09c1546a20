#include "report/printable.hpp"
#include "report/viewer/load.hpp"

#include "report/support.hpp"

using namespace exeunt::report;
using namespace exeunt::unit;

namespace {

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    ASSERT_HOLDS(text, from);
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

std::string refusal_of(std::string_view json) {
    try {
        from_json(json);
    } catch (const BadReport &error) {
        return error.what();
    }
    return "it was accepted";
}

std::string refusal_with(std::string_view from, std::string_view to) {
    return refusal_of(replaced(to_json(full_report()), from, to));
}

} // namespace

UNIT_TEST(json, a_report_survives_the_round_trip) {
    ck_assert(from_json(to_json(full_report())) == full_report());
    const Report notice = to_report({Severity::warning, "leak", "h", {"d"}, {"a"}, {1, 2}});
    ck_assert(from_json(to_json(notice)) == notice);
}

UNIT_TEST(json, keeps_the_batch_job_and_the_pid_namespace) {
    Report report = full_report();
    report.origin.batch = {"4711", "2", "4700_11"};
    report.job->described[0].locality.pid_namespace = 4026532201;
    ck_assert(from_json(to_json(report)) == report);
    ASSERT_HOLDS(to_text(report), "this is batch job 4711 (4700_11), step 2");
    ASSERT_HOLDS(to_text(report), "pid 4711 in PID namespace 4026532201");
}

// Users keep such files. Never edit this one: a new format version gets a file of its own.
UNIT_TEST(json, a_file_of_version_1_opens_whole) {
    ck_assert(from_json(read_file(EXEUNT_SOURCE_ROOT "/test/unit/report/saved/version-1.json")) ==
              full_report());
}

UNIT_TEST(json, users_text_is_saved_as_the_terminal_shows_it) {
    const std::string json = to_json(full_report(std::string(awkward_text) + "\u00e9"));
    for (const char letter : json) ck_assert(letter == '\n' || (letter >= ' ' && letter <= '~'));
    ck_assert(from_json(json) == full_report(printable(awkward_text) + "\u00e9"));
}

UNIT_TEST(json, opens_after_an_editor_has_had_it) {
    const std::string json = to_json(full_report());
    for (const std::string &variant :
         {"\xef\xbb\xbf" + json, replaced(json, "\n", "\r\n"), replaced(json, "\n", "\r"),
          replaced(json, "\n", ""), replaced(json, "\n", " \n\t\t"), "\n\n" + json + "\n\n",
          "// run 7\n" + json, replaced(json, ": 450,", ": 450.0,"),
          replaced(json, "held-up", " Held-Up ")})
        ck_assert(from_json(variant) == full_report());
}

UNIT_TEST(json, fields_of_a_later_release_are_ignored) {
    ck_assert(from_json(replaced(to_json(full_report()), R"("line":)",
                                 R"("column": [1, {"a": null}], "line":)")) == full_report());
}

UNIT_TEST(json, refusals_name_the_cause) {
    ASSERT_HOLDS(refusal_of(""), "empty");
    ASSERT_HOLDS(refusal_of("\xff\xfe{"), "UTF-16");
    ASSERT_HOLDS(refusal_of(to_text(full_report())), "EXEUNT_REPORT_DIR");
    ASSERT_HOLDS(refusal_of("{\n\n  oops"), "line 3");
    ASSERT_HOLDS(refusal_of(to_json(full_report()).substr(0, 500)), "not valid JSON");
    ASSERT_HOLDS(refusal_of("[1]"), "not an Exeunt report");
    ASSERT_HOLDS(refusal_of(R"({"format": 3})"), "not an Exeunt report");
    ASSERT_HOLDS(refusal_with(R"("version": 1,)", R"("version": 2,)"), "format version 2");
    ASSERT_HOLDS(refusal_with(R"("headline")", R"("title")"), ".headline must be present");
    ASSERT_HOLDS(refusal_with(R"("nodes": 2)", R"("nodes": "2")"), ".job.nodes must be a whole");
    ASSERT_HOLDS(refusal_with(R"("pid": 4711)", R"("pid": 4294967296)"),
                 ".job.described[0].pid must be a number in range");
    ASSERT_HOLDS(refusal_with(R"("nodes": 2)", R"("nodes": 2.5)"), "a whole number");
    ASSERT_HOLDS(refusal_with(R"("ordinal": 7)", R"("ordinal": -7)"), "in range");
    ASSERT_HOLDS(refusal_with(R"("held-up")", R"("idle")"), ".job.groups[1].role must be one of");
    ASSERT_HOLDS(refusal_with(R"("step": 2)", R"("step": 0)"), "an ascending run");
    ASSERT_HOLDS(refusal_with(R"("group": 1)", R"("group": 3)"), "the index of a group");
    ASSERT_HOLDS(refusal_with(R"("waits_for_groups": [])", R"("waits_for_groups": [-1])"),
                 "indices of groups");
}

UNIT_TEST(json, limits_hold) {
    ASSERT_HOLDS(refusal_of(std::string(limit::bytes + 1, ' ')), "limit of 32 MiB");
    ASSERT_HOLDS(refusal_of(std::string(1'000'000, '[')), "limit of 16 levels");
    std::string many = "[";
    for (std::size_t value = 0; value < limit::values; value++) many += "0,";
    ASSERT_HOLDS(refusal_of(many), "limit of 2000000 values");
    Report crowded = full_report();
    crowded.job->groups.resize(limit::groups + 1);
    ASSERT_HOLDS(refusal_of(to_json(crowded)), ".job.groups must be within the limit of 1024");
}
