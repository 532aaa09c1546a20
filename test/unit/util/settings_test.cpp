#include "util/exit_status.hpp"
#include "util/settings.hpp"

#include "report/support.hpp"

using namespace exeunt;
using namespace std::chrono_literals;

namespace {

ParsedSettings parsed(const std::string &entry) {
    const std::vector<const char *> environment = {"PATH=/bin", entry.c_str(), nullptr};
    return parse_settings(environment.data());
}

Settings accepted(const std::string &entry) {
    const ParsedSettings result = parsed(entry);
    ck_assert_msg(result.complaints.empty(), "%s was refused", entry.c_str());
    return result.values;
}

std::string complaint(const std::string &entry) {
    const ParsedSettings result = parsed(entry);
    ck_assert_msg(result.complaints.size() == 1, "%.80s was accepted", entry.c_str());
    for (const SettingInfo &setting : setting_table())
        ASSERT_TEXT(setting.show(result.values), setting.show({}));
    return result.complaints.front();
}

} // namespace

UNIT_TEST(settings, switches_work_as_people_type_them) {
    for (const std::string on : {"on", "ON", "1", "true", "True", "yes", " on ", "on\r"}) {
        ck_assert(accepted("EXEUNT_STRICT=" + on).strict);
        ck_assert(accepted("EXEUNT_LEAKS=" + on).report_leaks);
    }
    for (const std::string off : {"off", "OFF", "0", "false", "No", "\toff"})
        ck_assert(!accepted("EXEUNT_WATCH=" + off).watch);
}

UNIT_TEST(settings, choices_ignore_case_and_spaces) {
    ck_assert(accepted("EXEUNT_ON_DEADLOCK= Defer ").on_deadlock == OnDeadlock::defer);
    ck_assert(accepted("EXEUNT_ON_DEADLOCK=REPORT").on_deadlock == OnDeadlock::report);
    ck_assert(accepted("EXEUNT_ON_STALL=abort").on_stall == OnStall::abort);
    ck_assert(accepted("EXEUNT_LEAKS=Report").report_leaks);
}

UNIT_TEST(settings, times_take_fractions_and_units) {
    for (const std::string time : {"90", "90.0", "90s", " 90 S", "1.5m", "1.5 min", "90000ms"})
        ck_assert(accepted("EXEUNT_STALL=" + time).stall == 90s);
    ck_assert(accepted("EXEUNT_STALL=0").stall == 0s);
    ck_assert(accepted("EXEUNT_STALL=off").stall == 0s);
    ck_assert(accepted("EXEUNT_STALL=0.0001").stall > 0s);
}

UNIT_TEST(settings, an_empty_value_is_the_default) {
    ck_assert(accepted("EXEUNT_WATCH=").watch);
    ck_assert(accepted("EXEUNT_STALL= ").stall == Settings{}.stall);
}

UNIT_TEST(settings, mistakes_get_a_suggestion_and_change_nothing) {
    ASSERT_HOLDS(complaint("EXEUNT_LEAK=report"), "Did you mean EXEUNT_LEAKS?");
    ASSERT_HOLDS(complaint("EXEUNT_strict=on"), "Did you mean EXEUNT_STRICT?");
    ASSERT_HOLDS(complaint("EXEUNT_ON_DEADLOCK=deffer"), "Did you mean defer?");
    ASSERT_HOLDS(complaint("EXEUNT_WATCH=of"), "so on is used");
    for (const std::string time : {"-1", "soon", "nan", "inf", "1e99", "1,5", "3 days"})
        ASSERT_HOLDS(complaint("EXEUNT_STALL=" + time), "It takes seconds");
    ASSERT_HOLDS(complaint("EXEUNT_WATCH_DELAY=0"), "at least 0.01");
    ck_assert_uint_lt(complaint("EXEUNT_" + std::string(100'000, 'A') + "=1").size(), 200);
}

UNIT_TEST(settings, the_manual_lists_each_with_its_default) {
    const std::string page = unit::read_file(EXEUNT_SOURCE_ROOT "/doc/settings.md");
    const std::string man_page = unit::read_file(EXEUNT_SOURCE_ROOT "/doc/man/exeunt.1");
    for (const SettingInfo &setting : setting_table()) {
        const std::string usual = setting.show({});
        ASSERT_HOLDS(page, "| `" + std::string(setting.name) + "` | " +
                               (usual.empty() ? "none" : "`" + usual + "`") + " |");
        ASSERT_HOLDS(man_page, ".B " + std::string(setting.name) + "\n");
    }
    for (const int status : {exit_status::hang, exit_status::strict, exit_status::check})
        ASSERT_HOLDS(page, "| " + std::to_string(status) + " |");
}
