// ELF files that are mapped, with no descriptor left open.
#pragma once

#include <libelf.h>

#include <memory>
#include <span>
#include <string>

namespace exeunt::symbolize::plugin {

struct EndElf {
    void operator()(Elf *elf) const { elf_end(elf); }
};

using ElfFile = std::unique_ptr<Elf, EndElf>;

// Null if it cannot be read.
ElfFile open_elf(const std::string &path);

// The local file that holds the debug info stripped from `elf`. We search for it ourselves,
// because libdw's search asks debuginfod servers. `path` is that of `elf`, and becomes that of
// the file found.
ElfFile open_debug_file(Elf *elf, std::string &path);

// The file of shared debug info (from dwz) that the file at `path` knows as `name`.
ElfFile open_linked_file(const char *name, std::span<const unsigned char> id, std::string &path);

} // namespace exeunt::symbolize::plugin
