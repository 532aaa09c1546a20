// The analysis on the snapshots in test/unit/watch/analysis/snapshots. Each file says what it must
// give.
#include "watch/analysis/checks.hpp"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <fstream>

using namespace exeunt::unit;
using nlohmann::json;

namespace {

// Names point into the document.
std::string_view text(const json &value) {
    return value.get_ref<const std::string &>();
}

// `names` are in the order of the enumeration.
template <typename Enum>
Enum named(const json &value, std::initializer_list<std::string_view> names) {
    const auto *found = std::ranges::find(names, text(value));
    ck_assert_msg(found != names.end(), "unknown name %s", value.dump().c_str());
    return static_cast<Enum>(found - names.begin());
}

template <typename Read>
auto list(const json &owner, const char *key, Read read) {
    std::vector<decltype(read(owner))> items;
    if (owner.contains(key)) std::ranges::transform(owner[key], std::back_inserter(items), read);
    return items;
}

std::uint64_t count(const json &owner, const char *key) {
    return owner.value(key, std::uint64_t{0});
}

Dependency read_dependency(const json &dependency) {
    return {.kind = named<DependencyKind>(dependency.at("kind"), {"collective", "receive"}),
            .object = count(dependency, "object"),
            .peer = dependency.value("peer", any_rank),
            .tag = dependency.value("tag", any_tag),
            .ordinal = count(dependency, "ordinal")};
}

Wait read_wait(const json &wait) {
    return {.call = text(wait.at("call")),
            .asleep = true,
            .dependencies = list(wait, "needs", read_dependency)};
}

CollectiveArgs read_args(const json &call) {
    return {text(call.at("call")), call.value("root", no_root)};
}

ObjectState read_object(const json &object) {
    return {.id = count(object, "id"),
            .size = object.at("size"),
            .entered = count(object, "entered"),
            .digest = count(object, "digest"),
            .recent = list(object, "recent", read_args)};
}

LedgerLine read_line(const json &line) {
    return {count(line, "object"), line.at("peer"), line.at("tag"), count(line, "sent"),
            count(line, "received")};
}

// Each entry stands for the ranks from `first` to `last`.
Snapshot read_snapshot(const json &document) {
    Snapshot snapshot;
    for (const json &run : document.at("ranks")) {
        for (int rank = run.at("first"); rank <= run.at("last"); ++rank) {
            snapshot.append(
                {.rank = rank,
                 .run_state = named<RunState>(run.at("status"), {"running", "blocked", "exited"}),
                 .waits = list(run, "waits", read_wait),
                 .objects = list(run, "objects", read_object),
                 .ledger = list(run, "ledger", read_line)});
        }
    }
    return snapshot;
}

} // namespace

UNIT_TEST(analysis_fixture, each_gives_its_findings) {
    int files = 0;
    for (const auto &file : std::filesystem::directory_iterator(EXEUNT_SNAPSHOTS)) {
        const json document = json::parse(std::ifstream(file.path()));
        const Snapshot snapshot = read_snapshot(document);
        const bool find_stall = document.value("find_stall", false);
        const Findings findings =
            analyse(snapshot, snapshot, find_stall ? long_apart : a_second_apart);
        constexpr std::array verdicts = {"none", "stall", "deadlock", "mismatch"};
        json found = {{"verdict", verdicts.at(static_cast<std::size_t>(findings.verdict))},
                      {"stuck", findings.stuck.size()},
                      {"culprits", findings.culprits}};
        if (findings.divergence) found["diverges_at"] = findings.divergence->ordinal;
        ck_assert_msg(found == document.at("expect"), "%s: %s", file.path().c_str(),
                      found.dump().c_str());
        ++files;
    }
    ck_assert_int_gt(files, 0);
}
