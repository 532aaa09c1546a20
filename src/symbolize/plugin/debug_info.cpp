#include "symbolize/plugin/debug_info.hpp"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include <string_view>

namespace exeunt::symbolize::plugin {
namespace {

const char *or_empty(const char *text) {
    return text != nullptr ? text : "";
}

const char *text_of(Dwarf_Die &entry, unsigned name) {
    Dwarf_Attribute attribute;
    return or_empty(dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute)));
}

Dwarf_Word number_of(Dwarf_Die &entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    return dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value) == 0 ? value : 0;
}

// A C++ linkage name has the scopes, which the plain name lacks.
const char *name_of(Dwarf_Die &function) {
    for (const unsigned name : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name}) {
        const char *linkage = text_of(function, name);
        if (std::string_view(linkage).starts_with("_Z")) return linkage;
    }
    return text_of(function, DW_AT_name);
}

const char *file_of_call(Dwarf_Die &unit, Dwarf_Die &inlined) {
    Dwarf_Files *files = nullptr;
    if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return "";
    return or_empty(dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), nullptr, nullptr));
}

// `function`, then each call inlined into it that holds the address.
std::vector<Dwarf_Die> inline_chain(Dwarf_Die function, Dwarf_Addr address) {
    std::vector<Dwarf_Die> chain = {function};
    Dwarf_Die entry;
    for (int status = dwarf_child(&function, &entry); status == 0;) {
        if (dwarf_haspc(&entry, address) <= 0) {
            status = dwarf_siblingof(&entry, &entry);
            continue;
        }
        if (dwarf_tag(&entry) == DW_TAG_inlined_subroutine) chain.push_back(entry);
        status = dwarf_child(&entry, &entry);
    }
    return chain;
}

} // namespace

void DebugInfo::Ranges::add(Dwarf_Die entry) {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&entry, at, &base, &start, &end)) > 0;) {
        // Linkers move the code that they discard to address 0 or 1.
        if (start > 1 && end > start) by_start_.try_emplace(start, Range{end, entry});
    }
}

const std::pair<const Dwarf_Addr, DebugInfo::Ranges::Range> *
DebugInfo::Ranges::find(Dwarf_Addr address) const {
    auto found = by_start_.upper_bound(address);
    if (found == by_start_.begin()) return nullptr;
    --found;
    return address < found->second.end ? &*found : nullptr;
}

DebugInfo::DebugInfo(Elf *elf, std::string path, Dwarf_Addr bias)
    : bias_(bias), dwarf_(dwarf_begin_elf(elf, DWARF_C_READ, nullptr)) {
    if (!dwarf_) {
        debug_file_ = open_debug_file(elf, path);
        if (debug_file_) dwarf_.reset(dwarf_begin_elf(debug_file_.get(), DWARF_C_READ, nullptr));
        if (!dwarf_) return;
    }
    attach_shared_part(std::move(path));
    Dwarf_CU *unit = nullptr;
    Dwarf_Die entry;
    while (dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, nullptr, &entry, nullptr) == 0) {
        units_.add(entry);
    }
}

// libdw would do this by itself, but it keeps the descriptor.
void DebugInfo::attach_shared_part(std::string path) {
    const char *name = nullptr;
    const void *id = nullptr;
    const ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf_.get(), &name, &id);
    if (size <= 0) return;
    shared_file_ = open_linked_file(
        name, {static_cast<const unsigned char *>(id), static_cast<std::size_t>(size)}, path);
    if (shared_file_) shared_.reset(dwarf_begin_elf(shared_file_.get(), DWARF_C_READ, nullptr));
    if (shared_) dwarf_setalt(dwarf_.get(), shared_.get());
}

// It visits every entry: a lambda or a contained procedure lies under a function that does not
// cover its code.
const DebugInfo::Ranges &DebugInfo::functions_of(Dwarf_Die unit) {
    const auto [found, is_new] = functions_.try_emplace(dwarf_dieoffset(&unit));
    std::vector<Dwarf_Die> parents;
    if (is_new) parents.push_back(unit);
    while (!parents.empty()) {
        Dwarf_Die entry = parents.back();
        parents.pop_back();
        for (int status = dwarf_child(&entry, &entry); status == 0;
             status = dwarf_siblingof(&entry, &entry)) {
            if (dwarf_tag(&entry) == DW_TAG_subprogram) found->second.add(entry);
            if (dwarf_haschildren(&entry) > 0) parents.push_back(entry);
        }
    }
    return found->second;
}

std::vector<exeunt_frame> DebugInfo::frames_at(Dwarf_Addr pc) {
    const Dwarf_Addr address = pc - bias_;
    const auto *covering = units_.find(address);
    if (covering == nullptr) return {};
    Dwarf_Die unit = covering->second.entry;

    exeunt_frame frame = {"", "", 0, 0, 0};
    if (Dwarf_Line *line = dwarf_getsrc_die(&unit, address)) {
        frame.file = or_empty(dwarf_linesrc(line, nullptr, nullptr));
        dwarf_lineno(line, &frame.line);
    }
    const auto *function = functions_of(unit).find(address);
    if (function == nullptr) return {frame};
    frame.function_start = function->first + bias_;

    std::vector<exeunt_frame> frames;
    for (auto chain = inline_chain(function->second.entry, address); !chain.empty();
         chain.pop_back()) {
        Dwarf_Die &scope = chain.back();
        frame.function = name_of(scope);
        frame.is_main = dwarf_hasattr_integrate(&scope, DW_AT_main_subprogram);
        frames.push_back(frame);
        frame.file = file_of_call(unit, scope);
        frame.line = static_cast<int>(number_of(scope, DW_AT_call_line));
    }
    return frames;
}

} // namespace exeunt::symbolize::plugin
