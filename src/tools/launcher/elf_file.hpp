// Reads the little that the launcher needs from an ELF file. Any file may be given: one that is
// unreadable, damaged or not ELF has no libraries and no symbols.
#pragma once

#include "tools/launcher/text.hpp"

#include <link.h>

#include <span>

namespace exeunt::launcher {

class ElfFile {
public:
    explicit ElfFile(const std::string &path);
    ElfFile(const ElfFile &) = delete;
    ElfFile &operator=(const ElfFile &) = delete;
    ~ElfFile();

    // Such as a 32-bit program on a 64-bit system, which cannot load our libraries.
    bool is_for_another_machine() const;

    bool is_dynamic_program() const;

    // The string of the first dynamic entry with this `tag`, such as DT_NEEDED. Empty if none.
    std::string_view first_dynamic_string(int tag) const;

    // The dynamic symbols that it defines and whose names start with `prefix`.
    Words exported_symbols(std::string_view prefix) const;

private:
    using Section = ElfW(Shdr);

    template <typename T>
    std::span<const T> array_at(std::size_t offset, std::size_t count) const;
    template <typename T>
    std::span<const T> contents(const Section &section) const;
    const ElfW(Ehdr) * native_header() const;
    std::span<const Section> sections() const;
    std::string_view linked_string(const Section &section, std::size_t offset) const;

    std::string_view bytes_;
};

} // namespace exeunt::launcher
