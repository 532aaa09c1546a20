// Where Exeunt and its engine are installed.
#pragma once

#include <string>

namespace exeunt::launcher {

struct Installation {
    std::string bindir;
    std::string libexecdir; // Exeunt's own folder in libexec
    std::string core;
    std::string facade;
    std::string loader; // the system's dynamic loader
    std::string engine_name;
    std::string engine_library;
    std::string engine_sysconfdir; // where Open MPI's site-wide parameter files are
    std::string launcher;
    std::string launcher_family; // hydra, orte, prrte or other
    std::string hydra_proxy;     // empty unless Hydra's proxy can be hooked
};

const Installation &installation();

} // namespace exeunt::launcher
