// This process's modules as libdw sees them, until a library is loaded or unloaded.
#pragma once

#include "symbolize/plugin/debug_info.hpp"

#include <elfutils/libdwfl.h>

namespace exeunt::symbolize::plugin {

class Process {
public:
    Process();

    [[nodiscard]] bool usable() const { return dwfl_ != nullptr; }

    // Innermost first. The strings are this object's.
    std::vector<exeunt_frame> frames_at(Dwarf_Addr pc);

    std::size_t unwind(const exeunt_registers &from, std::span<std::uint64_t> pcs);

private:
    struct EndDwfl {
        void operator()(Dwfl *dwfl) const { dwfl_end(dwfl); }
    };

    exeunt_registers registers_ = {}; // of the unwind in progress
    std::unique_ptr<Dwfl, EndDwfl> dwfl_;
    std::map<Dwfl_Module *, DebugInfo> debug_info_;
};

} // namespace exeunt::symbolize::plugin
