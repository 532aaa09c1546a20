#include "util/process/proc.hpp"
#include "util/scope.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <dirent.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

namespace exeunt::proc {

std::string read_file(const std::string &path) {
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return {};
    std::array<char, 4096> text{};
    const ssize_t size = read(file, text.data(), text.size());
    close(file);
    return {text.data(), size > 0 ? static_cast<std::size_t>(size) : 0};
}

// Without opendir, which would call malloc on a worker.
std::vector<int> numbered_entries(const std::string &folder) {
    const int listing = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    std::vector<int> numbers;
    if (listing < 0) return numbers;
    const ScopeExit closing([&] { close(listing); });
    alignas(dirent64) std::array<char, 8192> entries{};
    for (ssize_t size = 0; (size = getdents64(listing, entries.data(), entries.size())) > 0;) {
        for (const char *next = entries.data(); next < entries.data() + size;) {
            const char *name = next + offsetof(dirent64, d_name);
            if (std::isdigit(static_cast<unsigned char>(*name)) != 0)
                numbers.push_back(static_cast<int>(leading_number(name)));
            decltype(dirent64::d_reclen) length = 0;
            std::memcpy(&length, next + offsetof(dirent64, d_reclen), sizeof length);
            next += length;
        }
    }
    return numbers;
}

std::uint64_t leading_number(std::string_view text, int base) {
    std::uint64_t number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number, base);
    return number;
}

std::uint64_t number_after(std::string_view text, std::string_view label, int base) {
    const std::size_t at = text.find(label);
    return at == std::string_view::npos ? 0 : leading_number(text.substr(at + label.size()), base);
}

std::size_t read_memory(std::uintptr_t address, std::span<std::byte> into) {
    const iovec local = {into.data(), into.size()};
    const iovec remote = {reinterpret_cast<void *>(address),
                          into.size()}; // NOLINT(performance-no-int-to-ptr)
    const ssize_t size = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
    if (size >= 0 || (errno != ENOSYS && errno != EPERM)) return std::max<ssize_t>(size, 0);

    // A container's seccomp filter may forbid that call, and an emulator may lack it.
    const int file = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    if (file < 0) return 0;
    const ScopeExit closing([&] { close(file); });
    return std::max<ssize_t>(pread(file, into.data(), into.size(), static_cast<off_t>(address)), 0);
}

// proc(5): field 2 is the name in parentheses, which may itself hold any character.
std::optional<Stat> read_stat(const std::string &path) {
    constexpr int state_field = 3;
    constexpr int flags_field = 9;
    constexpr int threads_field = 20;
    constexpr int start_time_field = 22;
    const std::string text = read_file(path);
    std::size_t space = text.rfind(") ");
    if (space == std::string::npos) return std::nullopt;
    Stat stat{text[++space + 1]};
    for (int field = state_field + 1; field <= start_time_field; field++) {
        space = text.find(' ', space + 1);
        if (space == std::string::npos) return std::nullopt;
        const std::string_view rest = std::string_view(text).substr(space + 1);
        if (field == flags_field) stat.flags = leading_number(rest);
        if (field == threads_field) stat.threads = leading_number(rest);
        if (field == start_time_field) stat.started = leading_number(rest);
    }
    return stat;
}

} // namespace exeunt::proc
