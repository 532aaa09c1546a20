#include "tools/launcher/mca_parameters.hpp"

#include "tools/launcher/installation.hpp"
#include "tools/launcher/process.hpp"

#include <algorithm>
#include <cstdlib>

namespace exeunt::launcher {
namespace {

using McaValue = std::optional<std::string>;

// Finds `--mca name VALUE`. Like Open MPI, this looks among the programs' arguments too.
Words::const_iterator find_mca_flag(const Words &words, const std::string &name) {
    for (auto word = words.begin(); words.end() - word > 2; ++word) {
        const std::string_view flag = flag_name(*word);
        if ((flag == "mca" || flag == "gmca" || flag == "prtemca") && word[1] == name) return word;
    }
    return words.end();
}

McaValue from_command_or_environment(const Words &command, const std::string &name) {
    if (const auto flag = find_mca_flag(command, name); flag != command.end()) return flag[2];
    for (const char *prefix : {"PRTE_MCA_", "OMPI_MCA_"})
        if (const char *value = std::getenv((prefix + name).c_str())) return value;
    return std::nullopt;
}

// A line is `name = VALUE`, or holds `--mca name VALUE` with the value perhaps in quotes.
McaValue from_line(std::string_view line, const std::string &name) {
    const std::size_t start = line.find(name);
    if (start == std::string_view::npos || trim(line).starts_with('#')) return std::nullopt;
    const std::string_view before = trim(line.substr(0, start));
    const std::string_view after = line.substr(start + name.size());
    std::string_view value = trim(after);
    if (before.empty() && value.starts_with('=')) return std::string(trim(value.substr(1)));
    if (!before.ends_with("-mca") || after.find_first_of(" \t") != 0) return std::nullopt;
    if (!value.starts_with('"') && !value.starts_with('\''))
        return std::string(value.substr(0, value.find_first_of(" \t")));
    return std::string(value.substr(1, value.find(value[0], 1) - 1));
}

McaValue from_file(const std::string &path, const std::string &name) {
    McaValue last;
    for (const std::string &line : split(read_file(path), "\n"))
        if (McaValue value = from_line(line, name)) last = std::move(value);
    return last;
}

std::string site_folder() {
    const std::string moved = variable("OPAL_SYSCONFDIR");
    return moved.empty() ? installation().engine_sysconfdir : moved;
}

// The file that wins comes first.
Words parameter_files(const Words &command) {
    Words lists;
    for (std::size_t index = 1; index + 1 < command.size(); index++)
        if (flag_name(command[index]) == "tune" || flag_name(command[index]) == "am")
            lists.push_back(command[index + 1]);
    for (const char *name : {"mca_base_envar_file_prefix", "mca_base_param_file_prefix"})
        lists.push_back(from_command_or_environment(command, name).value_or(""));

    const std::string home = variable("HOME");
    const std::string site = site_folder();
    if (installation().launcher_family == "prrte")
        lists.push_back(home + "/.prte/mca-params.conf," + site + "/prte-mca-params.conf");
    McaValue chosen = from_command_or_environment(command, "mca_base_param_files");
    if (!chosen) chosen = from_command_or_environment(command, "mca_param_files");
    if (chosen == "none") return {};
    lists.push_back(
        chosen.value_or(home + "/.openmpi/mca-params.conf," + site + "/openmpi-mca-params.conf"));
    return split(join(lists, ','), ",:");
}

} // namespace

std::optional<std::string> mca_parameter(const Words &command, const std::string &name) {
    if (McaValue value = from_command_or_environment(command, name)) return value;
    for (const std::string &file : parameter_files(command))
        if (McaValue value = from_file(file, name)) return value;
    return std::nullopt;
}

bool is_mca_parameter_fixed(const std::string &name) {
    return from_file(site_folder() + "/openmpi-mca-params-override.conf", name).has_value();
}

void erase_mca_parameter(Words &command, const std::string &name) {
    for (auto flag = find_mca_flag(command, name); flag != command.end();
         flag = find_mca_flag(command, name))
        command.erase(flag, flag + 3);
}

} // namespace exeunt::launcher
