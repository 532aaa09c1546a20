#include "tools/launcher/elf_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

// The linker defines this as the ELF header of the module that it links.
extern "C" const ElfW(Ehdr) __ehdr_start;

namespace exeunt::launcher {

ElfFile::ElfFile(const std::string &path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return;
    struct stat status {};
    if (fstat(descriptor, &status) == 0) {
        const void *start = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (start != MAP_FAILED)
            bytes_ = {static_cast<const char *>(start), static_cast<std::size_t>(status.st_size)};
    }
    close(descriptor);
}

ElfFile::~ElfFile() {
    if (!bytes_.empty()) munmap(const_cast<char *>(bytes_.data()), bytes_.size());
}

// Empty unless all of it lies within the file.
template <typename T>
std::span<const T> ElfFile::array_at(std::size_t offset, std::size_t count) const {
    if (offset % alignof(T) != 0 || offset > bytes_.size() ||
        count > (bytes_.size() - offset) / sizeof(T))
        return {};
    return {reinterpret_cast<const T *>(bytes_.data() + offset), count};
}

template <typename T>
std::span<const T> ElfFile::contents(const Section &section) const {
    return array_at<T>(section.sh_offset, section.sh_size / sizeof(T));
}

const ElfW(Ehdr) * ElfFile::native_header() const {
    const auto header = array_at<ElfW(Ehdr)>(0, 1);
    // The magic number, the word size and the byte order come before EI_VERSION.
    const bool is_native =
        !header.empty() && header[0].e_machine == __ehdr_start.e_machine &&
        std::equal(header[0].e_ident, header[0].e_ident + EI_VERSION, __ehdr_start.e_ident);
    return is_native ? header.data() : nullptr;
}

std::span<const ElfFile::Section> ElfFile::sections() const {
    const auto *header = native_header();
    if (header == nullptr) return {};
    return array_at<Section>(header->e_shoff, header->e_shnum);
}

std::string_view ElfFile::linked_string(const Section &section, std::size_t offset) const {
    if (section.sh_link >= sections().size()) return {};
    const auto table = contents<char>(sections()[section.sh_link]);
    if (offset >= table.size()) return {};
    const std::string_view rest(&table[offset], table.size() - offset);
    return rest.substr(0, rest.find('\0'));
}

bool ElfFile::is_for_another_machine() const {
    return bytes_.starts_with(ELFMAG) && native_header() == nullptr;
}

bool ElfFile::is_dynamic_program() const {
    const auto *header = native_header();
    return header != nullptr &&
           std::ranges::count(array_at<ElfW(Phdr)>(header->e_phoff, header->e_phnum),
                              ElfW(Word){PT_INTERP}, &ElfW(Phdr)::p_type) > 0;
}

std::string_view ElfFile::first_dynamic_string(int tag) const {
    for (const Section &section : sections()) {
        if (section.sh_type != SHT_DYNAMIC) continue;
        for (const auto &entry : contents<ElfW(Dyn)>(section))
            if (entry.d_tag == tag) return linked_string(section, entry.d_un.d_val);
    }
    return {};
}

Words ElfFile::exported_symbols(std::string_view prefix) const {
    Words names;
    for (const Section &section : sections()) {
        if (section.sh_type != SHT_DYNSYM) continue;
        for (const auto &symbol : contents<ElfW(Sym)>(section)) {
            if (symbol.st_shndx == SHN_UNDEF) continue;
            const std::string_view name = linked_string(section, symbol.st_name);
            if (name.starts_with(prefix)) names.emplace_back(name);
        }
    }
    return names;
}

} // namespace exeunt::launcher
