// The core's way into describe.so.
#pragma once

#include "symbolize/plugin/describe.h"

namespace exeunt::symbolize {

// Sole use of the plugin, for as long as it lives. The first one loads it.
class Describer {
public:
    enum class Dependencies : bool { symbols, topology };

    explicit Describer(Dependencies dependencies = Dependencies::symbols);
    ~Describer();
    Describer(const Describer &) = delete;
    Describer &operator=(const Describer &) = delete;

    explicit operator bool() const { return plugin_ != nullptr; }
    const exeunt_describer *operator->() const { return plugin_; }

    // For a program that has the core linked in, and so no library to find the plugin by.
    // `path` must last. Call it before the first use.
    static void load_from(const char *path);

private:
    const exeunt_describer *plugin_;
};

} // namespace exeunt::symbolize
