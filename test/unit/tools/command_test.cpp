// Runs the built exeunt command as a user would.
#include "config.h"
#include "util/settings.hpp"

#include <sys/wait.h>

#include "report/support.hpp"

using namespace exeunt;
using namespace exeunt::unit;

namespace {

struct Result {
    int status;
    std::string out;
    std::string err;
};

// A folder that holds saved.json, and a shell in which "exeunt" is the command. For a cross-build,
// TEST_EMULATOR names the program that runs it.
struct Session {
    Session() { write_file(folder / "saved.json", to_json(full_report())); }

    [[nodiscard]] Result run(const std::string &line) const {
        write_file(folder / "script",
                   "exeunt() { $TEST_EMULATOR '" EXEUNT_COMMAND "' \"$@\"; }\n" + line);
        const int status =
            std::system(("cd '" + folder / "" + "' && sh script >out 2>err </dev/null").c_str());
        return {WEXITSTATUS(status), read_file(folder / "out"), read_file(folder / "err")};
    }

    [[nodiscard]] std::string output(const std::string &line) const {
        const Result result = run(line);
        ck_assert_msg(result.status == 0 && result.err.empty(), "%s: status %d, %.500s",
                      line.c_str(), result.status, result.err.c_str());
        return result.out;
    }

    [[nodiscard]] std::string error(const std::string &line, int status) const {
        const Result result = run(line);
        ck_assert_msg(result.status == status, "%s: status %d", line.c_str(), result.status);
        ck_assert(result.err.starts_with("exeunt: ") && lines_of(result.err).size() == 1);
        return result.err;
    }

    ScratchFolder folder;
};

} // namespace

UNIT_TEST(command, info_shows_the_engine_the_settings_and_mistakes) {
    const Result result = Session().run("EXEUNT_STALL=7.5 EXEUNT_LEEKS=report exeunt info");
    ck_assert_int_eq(result.status, 0);
    ASSERT_HOLDS(result.out, "Exeunt " PACKAGE_VERSION);
    ASSERT_HOLDS(result.out, EXEUNT_ENGINE_LIBRARY);
    for (const SettingInfo &setting : setting_table()) ASSERT_HOLDS(result.out, setting.name);
    ASSERT_HOLDS(result.out, " 7.5 ");
    ASSERT_HOLDS(result.err, "Did you mean EXEUNT_LEAKS?");
}

UNIT_TEST(command, report_prints_text) {
    const Session session;
    const std::string text = to_text(full_report(), report::Length::whole);
    ASSERT_TEXT(session.output("exeunt report saved.json"), text);
    ASSERT_TEXT(session.output("exeunt report - saved.json <saved.json"), text + text);
}

UNIT_TEST(command, report_writes_a_page_wherever_the_flag_stands) {
    const Session session;
    const std::string page = session.output("exeunt report saved.json --html -");
    ASSERT_HOLDS(page, "<svg");
    for (const std::string words :
         {"saved.json --html", "--html saved.json", "--html saved.json saved.json",
          "saved.json --html=saved.html"}) {
        ASSERT_HOLDS(session.output("rm -f saved.html; exeunt report " + words), "saved.html\n");
        ck_assert(read_file(session.folder / "saved.html") == page);
        ck_assert(read_file(session.folder / "saved.json") == to_json(full_report()));
    }
}

UNIT_TEST(command, errors_name_the_file_and_the_cause) {
    const Session session;
    ASSERT_HOLDS(session.error("exeunt report absent.json", 1), "absent.json: No such file");
    ASSERT_HOLDS(session.error("exeunt report .", 1), "Is a directory");
    ASSERT_HOLDS(session.error("exeunt report script", 1), "script: it is not valid JSON");
    ASSERT_HOLDS(session.error("exeunt report /dev/zero", 1), "limit of 32 MiB");
    ASSERT_HOLDS(session.error("exeunt report 'a\x1b\nb'", 1), R"(a\x1b\nb)");
    ASSERT_HOLDS(session.error("exeunt report saved.json >/dev/full", 1), "No space left");
    ASSERT_HOLDS(session.error("exeunt report saved.json --html no/page", 1), "cannot write no/");
    ASSERT_HOLDS(session.error("cp saved.json a.html; exeunt report a.html --html", 1),
                 "would overwrite");
}

UNIT_TEST(command, misuse_has_a_status_of_its_own) {
    const Session session;
    for (const std::string words :
         {"", "reprot", "report", "summary", "info extra", "status --interval 1",
          "status --watch --interval 0", "report saved.json saved.json --html page.html"})
        ASSERT_HOLDS(session.error("exeunt " + words, 2), "--help");
    ASSERT_HOLDS(session.output("exeunt --help"), "status");
    ASSERT_HOLDS(session.output("exeunt run --help"), "PROGRAM");
    ASSERT_TEXT(session.output("exeunt --version"), "exeunt " PACKAGE_VERSION "\n");
}

UNIT_TEST(command, status_refuses_what_is_no_job) {
    const Session session;
    ASSERT_HOLDS(session.error("exeunt status $$", 1), "job");
    ASSERT_HOLDS(session.error("exeunt status no-such-program --watch", 1), "no-such-program");
}

UNIT_TEST(command, summary_names_and_skips_what_it_cannot_read) {
    const Session session;
    write_file(session.folder / "awkward.json", to_json(full_report(awkward_text)));
    const Result result = session.run(
        "mkdir -p all/ann all/bob; cp saved.json awkward.json all/ann; cp saved.json "
        "all/bob/A.JSON\n"
        "head -c 99 saved.json >all/cut.json; mkfifo all/fifo.json; ln -s .. all/bob/loop\n"
        "ln -s ../saved.json all/link.json; echo notes >all/notes.txt; exeunt summary all");
    ck_assert_int_eq(result.status, 0);
    ASSERT_HOLDS(result.out, "3 reports read, 3 skipped");
    ck_assert(lines_of(result.out).at(1).starts_with("solver  "));
    ASSERT_LACKS(result.out, "\x1b");
    ASSERT_HOLDS(result.err, "skipped all/cut.json: it is not valid JSON");
    ASSERT_HOLDS(result.err, "skipped all/fifo.json: it is not a regular file");

    const std::string json = session.output("exeunt summary all/bob saved.json --json");
    for (const char *part :
         {R"("program": "solver")", R"("jobs": 1,)", R"("ranks": 64,)", R"("reports": 2,)"})
        ASSERT_HOLDS(json, part);
    ASSERT_HOLDS(session.error("exeunt summary nowhere", 1), "cannot read nowhere: No such file");
}

UNIT_TEST(command, run_hands_its_arguments_on_untouched) {
    const Session session;
    ASSERT_HOLDS(session.error("mkdir -p bin libexec/exeunt; cp '" EXEUNT_COMMAND "' bin\n"
                               "$TEST_EMULATOR bin/exeunt run true",
                               1),
                 "libexec/exeunt/run: No such file");
    write_file(session.folder / "libexec/exeunt/run", "#!/bin/sh\nprintf '[%s]' \"$@\"; exit 7\n");
    const Result result =
        session.run("chmod +x libexec/exeunt/run; ln -s bin/exeunt link\n"
                    "$TEST_EMULATOR ./link run ./solver --help '' 'a b' -- --html info");
    ASSERT_TEXT(result.out, "[./solver][--help][][a b][--][--html][info]");
    ck_assert_int_eq(result.status, 7);
}
