#include "report/printable.hpp"
#include "report/wording.hpp"

#include <random>

#include "report/support.hpp"

using namespace exeunt::report;
using namespace exeunt::unit;

namespace {

std::string ranks_text(const std::vector<int> &ranks) {
    return to_text(RankSet::of(ranks));
}

} // namespace

UNIT_TEST(rank_set, reads_as_people_write_it) {
    ASSERT_TEXT(ranks_text({}), "no rank");
    ASSERT_TEXT(ranks_text({3}), "rank 3");
    ASSERT_TEXT(ranks_text({0, 1, 2, 7}), "ranks 0-2, 7");
    ASSERT_TEXT(ranks_text({0, 2, 3, 4}), "ranks 0, 2-4");
    ASSERT_TEXT(ranks_text({1, 5, 9, 13, 17}), "ranks 1, 5, ..., 17");
    ASSERT_TEXT(ranks_text({1, 3, 7, 20}), "ranks 1, 3, 7, 20");
    ASSERT_TEXT(ranks_text({1, 3, 7, 20, 21, 40}), "ranks 1, 3, 7 and 3 more");
}

UNIT_TEST(rank_set, runs_spell_out_the_start_of_any_set) {
    std::mt19937 random(1);
    for (int round = 0; round < 200; round++) {
        std::vector<int> ranks;
        for (int rank = 0; rank < round * 10; rank++)
            if (random() % 3 != 0) ranks.push_back(rank);
        const RankSet set = RankSet::of(ranks);
        ck_assert_int_eq(set.count, std::ssize(ranks));
        std::vector<int> spelled;
        for (const auto &run : set.runs)
            for (int rank = run.first; rank <= run.last; rank += run.step) spelled.push_back(rank);
        ck_assert_uint_le(set.runs.size(), RankSet::most_runs);
        if (set.runs.size() == RankSet::most_runs) ranks.resize(spelled.size());
        ck_assert(spelled == ranks);
    }
}

UNIT_TEST(printable, keeps_text_and_escapes_the_rest) {
    ASSERT_TEXT(printable("Gr\u00f6\u00dfe \u884c \U0001f600 a\\b"),
                "Gr\u00f6\u00dfe \u884c \U0001f600 a\\b");
    ASSERT_TEXT(printable(awkward_text), R"(<b a="'>&\x1b[2J\n\xff\u202e)");
    ASSERT_TEXT(printable(std::string_view("\0\r\t\x7f\xc2\x9b", 6)), R"(\x00\x0d\t\x7f\u009b)");
    ASSERT_TEXT(printable("\xc0\xaf"), R"(\xc0\xaf)");                 // overlong
    ASSERT_TEXT(printable("\xed\xa0\x80"), R"(\xed\xa0\x80)");         // a surrogate
    ASSERT_TEXT(printable("\xf4\x90\x80\x80"), R"(\xf4\x90\x80\x80)"); // past Unicode
    ASSERT_TEXT(printable("a\xe2\x82"), R"(a\xe2\x82)");               // cut short
    ASSERT_TEXT(printable(printable(awkward_text)), printable(awkward_text));
}

UNIT_TEST(text, durations) {
    ASSERT_TEXT(duration_text(50) + duration_text(450) + duration_text(2000), "50 ms0.4 s2 s");
    ASSERT_TEXT(duration_text(30'400) + duration_text(600'000), "30 s10 min");
    ASSERT_TEXT(duration_text(18'000'000), "5 h");
}

UNIT_TEST(text, a_bare_headline_is_one_line_however_long) {
    std::string headline;
    for (int word = 0; word < 60; word++) headline += " word";
    ASSERT_TEXT(to_text(to_report({Severity::note, "topic", headline})),
                "exeunt: note: " + headline + "\n");
}

UNIT_TEST(text, a_notice_names_its_ranks_and_ends_with_advice) {
    const Notice notice = {Severity::warning, "late-free", "too late", {"made here"}, {"Do."}, {2}};
    ASSERT_TEXT(to_text(to_report(notice)), "exeunt: warning: rank 2: too late\n"
                                            "exeunt:   made here\n"
                                            "exeunt: Do.\n");
}

UNIT_TEST(text, long_lines_break_between_words_and_lose_nothing) {
    const std::string path(150, 'p');
    std::string advice = path;
    for (int word = 0; word < 80; word++) advice += " w" + std::to_string(word);
    const auto lines = lines_of(to_text(to_report({Severity::error, "t", "h", {}, {advice}})));
    std::string joined;
    for (std::size_t index = 1; index < lines.size(); index++) {
        ck_assert(index == 1 || lines[index].size() <= 100);
        joined += lines[index].substr(std::string_view("exeunt:").size());
    }
    ASSERT_TEXT(joined, " " + advice);
}

UNIT_TEST(text, shows_every_part_of_a_job) {
    ASSERT_TEXT("\n" + to_text(full_report()), R"(
exeunt: deadlock: 1 rank is freeing a window while 32 wait for a message
exeunt:   first divergence: at or before collective 7 on window 3
exeunt:     rank 0               went on to MPI_Win_free(root 0) at array.hpp:41
exeunt:     ranks 1, 3, ..., 63  did not call it
exeunt:   rank 0               MPI_Win_free(window 3) at array.hpp:41, waits for ranks 1, 3, ..., 63
exeunt:                          in a callback run by MPI_Finalize at solver.cpp:120
exeunt:                          called from ~Array, run_step at solver.cpp:88
exeunt:                          holds a shared lock on window 1 (all targets)
exeunt:   ranks 1, 3, ..., 63  MPI_Waitall at halo.cpp:17, each waits for the rank before it
exeunt:                          2 requests of rank 1: MPI_Irecv(MPI_COMM_WORLD, from rank 0, tag 4)
exeunt:                            at halo.cpp:12
exeunt:   ranks 2, 4, ..., 62  not seen: no answer from the node
exeunt:   window 3 was made by MPI_Win_allocate at array.hpp:28
exeunt:   rank 1 is on node7, pid 4711, package 0, core 3
exeunt:   a detail
exeunt: Some advice.
)");
}

UNIT_TEST(text, users_text_stays_text) {
    const std::string text = to_text(full_report(awkward_text), Length::whole);
    for (const std::string &line : lines_of(text)) {
        ck_assert(line.starts_with("exeunt: "));
        for (const char letter : line) ck_assert(letter >= ' ' && letter <= '~');
    }
    ASSERT_HOLDS(text, R"(\xff\u202e)");
}

UNIT_TEST(text, a_crowded_job_is_cut_to_a_screen_unless_asked_for_whole) {
    Report report = full_report();
    report.job->groups.resize(30, report.job->groups.front());
    report.job->groups.back().calls.front().site.call = "MPI_Last";
    assert_fits_a_screen(to_text(report));
    ASSERT_HOLDS(to_text(report), "more ranks in");
    ASSERT_HOLDS(to_text(report), "Some advice.");
    ASSERT_HOLDS(to_text(report, Length::whole), "MPI_Last");
}
