#include "report/viewer/html.hpp"

#include "report/support.hpp"

using namespace exeunt::report;
using namespace exeunt::unit;

namespace {

int occurrences(const std::string &text, std::string_view part) {
    int count = 0;
    for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) count++;
    return count;
}

} // namespace

UNIT_TEST(html, draws_a_box_for_each_group_and_an_arrow_for_each_wait) {
    const std::string page = to_html(full_report());
    ck_assert_int_eq(occurrences(page, "<rect"), 3);
    ck_assert_int_eq(occurrences(page, "class=\"edge"), 3);
    for (const char *part :
         {"<h1>1 rank is freeing", "MPI_Win_free(window 3) at array.hpp:41", "solver.cpp:88",
          "MPI_Irecv at halo.cpp:12", "3 windows made by", "node7, pid 4711", "Some advice.",
          "a detail", "collective 7", "title=\"/src/array.hpp\""})
        ASSERT_HOLDS(page, part);
}

UNIT_TEST(html, many_groups_fold_into_one_box_but_stay_in_the_table) {
    Report report = full_report();
    report.job->groups.resize(40, report.job->groups.front());
    report.job->groups.front().waits_for_groups = {20, 39};
    const std::string page = to_html(report);
    ck_assert_int_eq(occurrences(page, "<rect"), 10);
    ck_assert_int_eq(occurrences(page, "<tr id="), 40);
    ASSERT_HOLDS(page, "31 more ranks");
}

UNIT_TEST(html, is_self_contained) {
    const std::string page = to_html(full_report());
    for (const char *part : {"<script", "<link", "src=", "http:", "https:", "@import"})
        ASSERT_LACKS(page, part);
}

UNIT_TEST(html, users_text_adds_no_markup) {
    const std::string plain = to_html(full_report("x"));
    const std::string awkward = to_html(full_report(std::string(awkward_text) + "{}"));
    for (const char *mark : {"<", ">", "\"", "'", "\n", "\x1b", "\xff", "\xe2\x80\xae"})
        ck_assert_int_eq(occurrences(awkward, mark), occurrences(plain, mark));
    ASSERT_HOLDS(awkward, R"(&#60;b a=&#34;&#39;&#62;&#38;\x1b[2J\n\xff\u202e{})");
}

UNIT_TEST(html, a_notice_has_a_page_too) {
    const std::string page = to_html(to_report({Severity::warning, "leak", "left", {}, {}, {4}}));
    ASSERT_HOLDS(page, "<h1>left</h1>");
    ASSERT_HOLDS(page, "rank 4");
    ASSERT_LACKS(page, "<svg");
}
