#include "tools/launcher/installation.hpp"

#include "tools/launcher/process.hpp"

namespace exeunt::launcher {
namespace {

// The paths are final only at install time, so install-tools writes NAME=VALUE lines over this
// section in each installed copy. A rank then opens no file to learn them. The array is volatile
// so that the compiler does not fold in the zeros. install-tools has the same size.
[[gnu::section(".exeunt_installation")]] volatile char installation_section[8192] = {};

Installation read_installation() {
    std::string text;
    for (const char character : installation_section) {
        if (character == '\0') break;
        text += character;
    }
    const Words lines = split(text, "\n");
    const auto field = [&](const std::string &name) {
        for (const std::string &line : lines)
            if (line.starts_with(name + '=')) return line.substr(name.size() + 1);
        exit_with_error(cannot_run, "this program works only after make install");
    };
    return {.bindir = field("bindir"),
            .libexecdir = field("libexecdir"),
            .core = field("core"),
            .facade = field("facade"),
            .loader = field("loader"),
            .engine_name = field("engine_name"),
            .engine_library = field("engine_library"),
            .engine_sysconfdir = field("engine_sysconfdir"),
            .launcher = field("launcher"),
            .launcher_family = field("launcher_family"),
            .hydra_proxy = field("hydra_proxy")};
}

} // namespace

const Installation &installation() {
    static const Installation paths = read_installation();
    return paths;
}

} // namespace exeunt::launcher
