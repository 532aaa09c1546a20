#include "tools/launcher/forwarded_settings.hpp"

#include "tools/launcher/process.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstdio>
#include <cstdlib>

namespace exeunt::launcher {
namespace {

std::string percent_encoded(std::string_view text) {
    std::string encoded;
    for (const unsigned char character : text) {
        std::array<char, 4> piece{};
        const bool is_safe = std::isalnum(character) != 0 || character == '_';
        std::snprintf(piece.data(), piece.size(), is_safe ? "%c" : "%%%02X", character);
        encoded += piece.data();
    }
    return encoded;
}

std::string percent_decoded(std::string_view text) {
    std::string decoded;
    for (std::size_t index = 0; index < text.size(); index++) {
        unsigned char character = text[index];
        if (character == '%' && index + 2 < text.size()) {
            std::from_chars(&text[index + 1], &text[index + 2] + 1, character, 16);
            index += 2;
        }
        decoded += static_cast<char>(character);
    }
    return decoded;
}

// A value that the rank has and its daemon lacks was given with -x, which wins over mpiexec's
// environment. One that both have came from the node's login, which does not.
bool was_set_for_rank(const std::string &name) {
    const char *value = std::getenv(name.c_str());
    if (value == nullptr) return false;
    const Words inherited =
        split(read_file("/proc/" + std::to_string(getppid()) + "/environ"), {"\0", 1});
    return std::ranges::find(inherited, name + '=' + value) == inherited.end();
}

} // namespace

std::string encode_settings(Words settings) {
    std::ranges::transform(settings, settings.begin(), percent_encoded);
    return '+' + join(settings, '+');
}

void apply_settings(const std::string &word) {
    for (const std::string &piece : split(word, "+")) {
        const std::string setting = percent_decoded(piece);
        const std::size_t equals = setting.find('=');
        const std::string name = setting.substr(0, equals);
        const std::string value = setting.substr(equals + 1);
        if (variable(name) != value && !was_set_for_rank(name)) set_variable(name, value);
    }
}

} // namespace exeunt::launcher
