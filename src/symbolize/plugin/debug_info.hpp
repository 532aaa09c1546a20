// One module's DWARF, indexed by address as it is used.
#pragma once

#include "symbolize/plugin/describe.h"
#include "symbolize/plugin/elf_file.hpp"

#include <elfutils/libdw.h>

#include <map>
#include <vector>

namespace exeunt::symbolize::plugin {

class DebugInfo {
public:
    // `elf` was read from `path`, is loaded at `bias`, and must outlive this.
    DebugInfo(Elf *elf, std::string path, Dwarf_Addr bias);

    // Innermost first; empty if there is no debug info for `pc`. The strings are this object's.
    std::vector<exeunt_frame> frames_at(Dwarf_Addr pc);

private:
    struct EndDwarf {
        void operator()(Dwarf *dwarf) const { dwarf_end(dwarf); }
    };
    using DwarfFile = std::unique_ptr<Dwarf, EndDwarf>;

    // Entries by the code that they cover.
    class Ranges {
    public:
        struct Range {
            Dwarf_Addr end;
            Dwarf_Die entry;
        };
        void add(Dwarf_Die entry);
        [[nodiscard]] const std::pair<const Dwarf_Addr, Range> *find(Dwarf_Addr address) const;

    private:
        std::map<Dwarf_Addr, Range> by_start_;
    };

    void attach_shared_part(std::string path);
    const Ranges &functions_of(Dwarf_Die unit);

    Dwarf_Addr bias_;
    ElfFile debug_file_;
    ElfFile shared_file_;
    DwarfFile shared_;
    DwarfFile dwarf_;
    Ranges units_; // clang writes no .debug_aranges, which libdw's own lookup needs
    std::map<Dwarf_Off, Ranges> functions_;
};

} // namespace exeunt::symbolize::plugin
