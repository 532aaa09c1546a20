#include "symbolize/plugin/elf_file.hpp"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <string_view>
#include <vector>

namespace exeunt::symbolize::plugin {
namespace {

using BuildId = std::span<const unsigned char>;

constexpr const char *debug_root = "/usr/lib/debug";

BuildId build_id(Elf *elf) {
    const void *bits = nullptr;
    const ssize_t size = dwelf_elf_gnu_build_id(elf, &bits);
    if (size <= 0) return {};
    return {static_cast<const unsigned char *>(bits), static_cast<std::size_t>(size)};
}

std::string path_for(BuildId id) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string path;
    for (std::size_t i = 0; i < id.size(); ++i) {
        path += digits[id[i] / digits.size()];
        path += digits[id[i] % digits.size()];
        if (i == 0) path += '/';
    }
    return std::string(debug_root).append("/.build-id/").append(path).append(".debug");
}

} // namespace

ElfFile open_elf(const std::string &path) {
    // O_NONBLOCK, lest the name be that of a pipe.
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return nullptr;
    ElfFile elf(elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, nullptr));
    if (elf && (elf_kind(elf.get()) != ELF_K_ELF || elf_cntl(elf.get(), ELF_C_FDREAD) != 0)) {
        elf.reset();
    }
    close(descriptor);
    return elf;
}

ElfFile open_debug_file(Elf *elf, std::string &path) {
    GElf_Word checksum = 0;
    return open_linked_file(dwelf_elf_gnu_debuglink(elf, &checksum), build_id(elf), path);
}

ElfFile open_linked_file(const char *name, BuildId id, std::string &path) {
    if (id.empty()) return nullptr; // a file of another build would give wrong lines
    std::vector<std::string> candidates = {path_for(id)};
    if (name != nullptr) {
        const std::string folder = name[0] == '/' ? "" : path.substr(0, path.rfind('/') + 1);
        candidates.push_back(folder + name);
        candidates.push_back(folder + ".debug/" + name);
        candidates.push_back(debug_root + folder + name);
    }
    for (const std::string &candidate : candidates) {
        if (candidate == path) continue;
        ElfFile elf = open_elf(candidate);
        if (elf && std::ranges::equal(build_id(elf.get()), id)) {
            path = candidate;
            return elf;
        }
    }
    return nullptr;
}

} // namespace exeunt::symbolize::plugin
