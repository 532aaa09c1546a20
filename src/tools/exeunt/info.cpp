#include "config.h"
#include "tools/exeunt/commands.hpp"
#include "util/settings.hpp"

namespace exeunt::tool {

void info() {
    print("Exeunt " PACKAGE_VERSION "\n"
          "Engine: " EXEUNT_ENGINE_NAME " " EXEUNT_ENGINE_VERSION " (" EXEUNT_ENGINE_LIBRARY
          ")\n\n");
    const auto shown = [](const std::string &value) { return value.empty() ? "(none)" : value; };
    std::vector<std::vector<std::string>> rows = {{"SETTING", "VALUE", "MEANING"}};
    for (const SettingInfo &setting : setting_table()) {
        const std::string value = shown(setting.show(settings()));
        const std::string usual = shown(setting.show({}));
        rows.push_back({std::string(setting.name), value, std::string(setting.meaning)});
        rows.push_back({"", "",
                        "  takes " + std::string(setting.accepts) +
                            (value == usual ? "" : "; default " + usual)});
    }
    print(as_columns(rows));
    for (const std::string &complaint : process_settings().complaints)
        complain("warning: " + complaint);
}

} // namespace exeunt::tool
