#include <filesystem>
#include <fstream>

#include "report/support.hpp"

namespace exeunt::unit {

using namespace report;

// Check's messages have a bounded size.
void assert_part(std::string_view text, std::string_view part, bool wanted, const char *file,
                 int line) {
    ck_assert_msg((text.find(part) != std::string_view::npos) == wanted,
                  "%s:%d: \"%.200s\" is %s:\n%.3000s", file, line, std::string(part).c_str(),
                  wanted ? "not in" : "in", std::string(text).c_str());
}

void assert_text(std::string_view text, std::string_view expected, const char *file, int line) {
    ck_assert_msg(text == expected, "%s:%d: expected:\n%.1700s\ngot:\n%.1700s", file, line,
                  std::string(expected).c_str(), std::string(text).c_str());
}

Report full_report(std::string_view text) {
    const auto with = [text](const char *words) { return words + std::string(text); };
    const auto frame = [&](const char *function, const char *file, int line) {
        return symbolize::SourceFrame{with(function), with(file), line, with("/home/ada/solver"),
                                      28};
    };
    const CallSite made = {with("MPI_Win_allocate"), frame("Array", "/src/array.hpp", 28)};
    const CallSite freed = {with("MPI_Win_free"), frame("~Array", "/src/array.hpp", 41)};
    const CallSite waited = {with("MPI_Waitall"), frame("exchange", "/src/halo.cpp", 17)};
    const CallSite begun = {with("MPI_Irecv"), frame("exchange", "/src/halo.cpp", 12)};
    const CallSite finalize = {with("MPI_Finalize"), frame("main", "/src/solver.cpp", 120)};
    const RankSet first = {1, {{0, 0, 1}}};
    const RankSet odd = {32, {{1, 63, 2}}};
    const RankSet even = {31, {{2, 62, 2}}};

    Group freeing;
    freeing.ranks = first;
    freeing.role = Role::cause;
    freeing.calls = {
        {freed, with("window 3"), {frame("run_step", "/src/solver.cpp", 88)}, finalize, {}}};
    freeing.waits_for = odd;
    freeing.waits_for_groups = {1};
    freeing.locks = {with("a shared lock on window 1 (all targets)")};
    Group waiting;
    waiting.ranks = odd;
    waiting.role = Role::held_up;
    waiting.calls = {
        {waited, "", {}, {}, {{begun, with("MPI_COMM_WORLD, from rank 0, tag 4"), 2}}}};
    waiting.example = 1;
    waiting.same_callers = waiting.same_requests = false;
    waiting.pattern = Pattern::shifted;
    waiting.waits_for = {32, {{0, 62, 2}}};
    waiting.example_waits_for = first;
    waiting.offsets = {-1};
    waiting.waits_for_groups = {0, 2};
    Group silent;
    silent.ranks = even;
    silent.standing = Standing::unreachable;

    Job job = {64, 2, true, true, Fate::ends, 450, {}, {freeing, waiting, silent}, {}, {}};
    job.divergence = {with("window 3"), 7, true, {{first, freed, with("root 0")}, {odd, {}, ""}}};
    job.objects = {{with("window 3"), made}};
    job.described = {
        {1, 1, 4711, {with("node7"), 0, 3, 1, 32}, {made, begun}, {{with("window"), made, 3}}}};
    return {Severity::error,
            with("deadlock"),
            with("1 rank is freeing a window while 32 wait for a message"),
            {with("0.1.0"), with("solver"), with("node7"), 4710, with("2026-01-02T03:04:05Z")},
            odd,
            job,
            {with("a detail")},
            {with("Some advice.")}};
}

std::vector<std::string> lines_of(std::string_view text) {
    std::vector<std::string> lines;
    for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
        lines.emplace_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    ck_assert_msg(text.empty(), "the last line has no end");
    return lines;
}

void assert_fits_a_screen(const std::string &text) {
    const std::vector<std::string> lines = lines_of(text);
    ck_assert_msg(!lines.empty() && lines.size() <= 24, "too long:\n%.3000s", text.c_str());
    for (const std::string &line : lines) {
        ck_assert_msg(line.starts_with("exeunt: "), "no prefix: %s", line.c_str());
        ck_assert_msg(&line == lines.data() || line.size() <= 100, "too wide: %s", line.c_str());
    }
}

std::string read_file(const std::string &path) {
    std::ifstream file(path, std::ios::binary);
    ck_assert_msg(file.is_open(), "cannot read %s", path.c_str());
    return {std::istreambuf_iterator<char>(file), {}};
}

void write_file(const std::string &path, std::string_view bytes) {
    ck_assert((std::ofstream(path, std::ios::binary) << bytes).good());
}

ScratchFolder::ScratchFolder() : path_(std::filesystem::temp_directory_path() / "exeunt-XXXXXX") {
    ck_assert_ptr_nonnull(mkdtemp(path_.data()));
}

ScratchFolder::~ScratchFolder() {
    std::filesystem::remove_all(path_);
}

std::vector<std::string> ScratchFolder::paths_in(std::string_view folder) const {
    std::vector<std::string> paths;
    for (const auto &entry : std::filesystem::directory_iterator(*this / folder))
        paths.push_back(entry.path());
    return paths;
}

} // namespace exeunt::unit
