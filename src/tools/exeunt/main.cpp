// The exeunt command.
#include "config.h"
#include "tools/exeunt/commands.hpp"

#include <CLI/CLI.hpp>

namespace {

using namespace exeunt;

constexpr int failed = 1;
constexpr int misused = 2;
constexpr double shortest_interval = 0.05;
constexpr double longest_interval = 86'400;

void add_report(CLI::App &app, tool::ReportOptions &options) {
    CLI::App *command = app.add_subcommand("report", "Show saved reports, as text or as a page");
    command->add_option("FILE", options.files, "Saved in EXEUNT_REPORT_DIR; - for standard input");
    const CLI::Option *html =
        command
            ->add_option("--html",
                         "Write a web page to OUT (- for standard output), or beside FILE")
            ->expected(0, 1)
            ->type_name("[OUT]");
    command->callback([&options, html] {
        if (html->count() > 0) options.html = html->results().back();
        tool::report(options);
    });
}

void add_status(CLI::App &app, tool::StatusOptions &options) {
    CLI::App *command = app.add_subcommand(
        "status", "List your jobs on this node, or show where one's ranks stand");
    command->add_option(
        "JOB", options.job,
        "The pid of one of its ranks, its program's name, or its Slurm id, as ID or ID.STEP");
    command->add_flag("--json", options.json, "Print JSON");
    CLI::Option *watch = command->add_flag("--watch", options.watch, "Repeat until the job ends");
    command->add_option("--interval", options.interval, "Seconds between repeats")
        ->check(CLI::Range(shortest_interval, longest_interval))
        ->needs(watch)
        ->capture_default_str();
    command->callback([&options] { tool::status(options); });
}

void add_summary(CLI::App &app, tool::SummaryOptions &options) {
    CLI::App *command =
        app.add_subcommand("summary", "Count the findings in the saved reports of many jobs");
    command->add_option("DIR", options.folders, "Searched for *.json, with all folders below it")
        ->required();
    command->add_flag("--json", options.json, "Print JSON");
    command->callback([&options] { tool::summary(options); });
}

int dispatch(int argc, char **argv) {
    // What follows "run" belongs to the program, so the parser must not see it.
    const auto is = [&](int index, std::string_view word) {
        return index < argc && argv[index] == word;
    };
    if (is(1, "run") && !is(2, "--help") && !is(2, "-h")) tool::run(argv + 1);

    CLI::App app("Look into MPI jobs that run on Exeunt.", "exeunt");
    tool::ReportOptions report;
    tool::StatusOptions status;
    tool::SummaryOptions summary;
    app.set_version_flag("--version", "exeunt " PACKAGE_VERSION);
    app.require_subcommand(0, 1);
    app.add_subcommand("info", "Show the version, the engine and the settings")
        ->callback(tool::info);
    add_report(app, report);
    add_status(app, status);
    add_summary(app, summary);
    app.add_subcommand("run", "Run one rank on Exeunt under any launcher: srun exeunt run PROGRAM")
        ->add_option("PROGRAM", "The program, and its arguments");
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success &request) {
        return app.exit(request);
    } catch (const CLI::ParseError &error) {
        throw tool::UsageError(error.what());
    }
    if (app.get_subcommands().empty())
        throw tool::UsageError("a command is needed: info, report, status, summary or run");
    return 0;
}

} // namespace

int main(int argc, char **argv) {
    try {
        return dispatch(argc, argv);
    } catch (const tool::UsageError &error) {
        tool::complain(std::string(error.what()) + " (see exeunt --help)");
        return misused;
    } catch (const std::exception &error) {
        tool::complain(error.what());
        return failed;
    }
}
