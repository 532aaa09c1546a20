#include "report/printable.hpp"
#include "report/viewer/load.hpp"
#include "report/viewer/tally.hpp"
#include "report/wording.hpp"
#include "tools/exeunt/commands.hpp"
#include "util/text.hpp"

#include <filesystem>
#include <nlohmann/json.hpp>

namespace exeunt::tool {

namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;
using report::Tally;

// The folders are other users', so nothing in them may stop the summary.
struct Reader {
    Tally tally;
    std::uint64_t reports = 0;
    std::uint64_t skipped = 0;

    void skip(const fs::path &path, const std::string &why) {
        complain("skipped " + path.string() + ": " + why);
        skipped++;
    }

    void read_file(const fs::path &path) try {
        tally.add(report::from_json(read_bounded(path.string())));
        reports++;
    } catch (const report::BadReport &error) {
        skip(path, error.what());
    } catch (const std::system_error &error) {
        skip(path, error.code().message());
    }

    // Links are not followed. They may form a loop, or lead to a file whose reading never ends.
    std::error_code read_folder(const fs::path &folder) {
        std::error_code error;
        for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator();
             entry.increment(error)) {
            const fs::path &path = entry->path();
            std::error_code unknown;
            const fs::file_status status = entry->symlink_status(unknown);
            if (fs::is_directory(status)) {
                if (const std::error_code fault = read_folder(path)) skip(path, fault.message());
            } else if (lowered(path.extension().string()) == ".json") {
                if (fs::is_regular_file(status))
                    read_file(path);
                else
                    skip(path, unknown ? unknown.message() : "it is not a regular file");
            }
        }
        return error;
    }
};

std::string as_json(const Reader &reader) {
    Json findings = Json::array();
    for (const Tally::Row &row : reader.tally.rows())
        findings.push_back({{"program", report::printable(row.finding.program)},
                            {"topic", report::printable(row.finding.topic)},
                            {"place", report::printable(row.finding.place)},
                            {"jobs", row.jobs},
                            {"ranks", row.ranks},
                            {"most_ranks", row.most_ranks},
                            {"reports", row.reports}});
    const Json document = {{"format", "exeunt-summary"},
                           {"version", 1},
                           {"reports", reader.reports},
                           {"skipped", reader.skipped},
                           {"findings", findings}};
    return document.dump(1, ' ', true) + "\n";
}

std::string as_text(const Reader &reader) {
    const auto cell = [](const std::string &text) { return text.empty() ? "-" : text; };
    const auto known = [](auto ranks) { return ranks == 0 ? "-" : std::to_string(ranks); };
    std::vector<std::vector<std::string>> rows = {
        {"PROGRAM", "FINDING", "LINE", "JOBS", "RANKS", "LARGEST", "REPORTS"}};
    for (const Tally::Row &row : reader.tally.rows())
        rows.push_back({cell(abridged(row.finding.program)), cell(abridged(row.finding.topic)),
                        cell(abridged(row.finding.place)), std::to_string(row.jobs),
                        known(row.ranks), known(row.most_ranks), std::to_string(row.reports)});
    return (reader.reports == 0 ? "" : as_columns(rows) + "\n") +
           report::counted(reader.reports, "report") + " read, " + std::to_string(reader.skipped) +
           " skipped\n";
}

} // namespace

void summary(const SummaryOptions &options) {
    Reader reader;
    for (const std::string &folder : options.folders) {
        if (std::error_code unknown; fs::is_regular_file(folder, unknown))
            reader.read_file(folder);
        else if (const std::error_code error = reader.read_folder(folder))
            throw std::system_error(error, "cannot read " + folder);
    }
    print(options.json ? as_json(reader) : as_text(reader));
}

} // namespace exeunt::tool
