#include "symbolize/function_name.hpp"

#include <cxxabi.h>

#include <cctype>
#include <cstdlib>
#include <memory>

namespace exeunt::symbolize {
namespace {

// A longer name loses its template arguments, so that a report's line still fits a screen.
constexpr std::size_t longest_name = 60;

// The length of the bracketed group that `text` starts with.
std::size_t group_length(std::string_view text, char open, char close) {
    int depth = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == open) ++depth;
        if (text[i] == close && --depth == 0) return i + 1;
    }
    return text.size();
}

// The length of the operator's name that `text` starts with, or 0.
std::size_t operator_length(std::string_view text) {
    constexpr std::string_view keyword = "operator";
    if (!text.starts_with(keyword) || text.size() == keyword.size()) return 0;
    const auto next = static_cast<unsigned char>(text[keyword.size()]);
    if (std::isalnum(next) != 0 || next == '_' || next == ':') return 0;
    if (next == '(') return keyword.size() + 2;
    const std::size_t end = next == ' ' ? text.find('(') : text.find_first_of(" (", keyword.size());
    return std::min(end, text.size());
}

std::string shorten(std::string_view text, bool keep_arguments) {
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    std::string name;
    while (!text.empty()) {
        std::size_t length = 1;
        if (text.starts_with(anonymous)) {
            length = anonymous.size();
        } else if (const std::size_t symbol = operator_length(text);
                   symbol != 0 && (name.empty() || name.back() == ':')) {
            name += text.substr(0, symbol);
            length = text.substr(symbol).starts_with(" <") ? symbol + 1 : symbol;
        } else if (text[0] == '(') {
            length = group_length(text, '(', ')');
            length = std::min(text.find_first_not_of(" &", length), text.size());
            for (const std::string_view qualifier : {"const", "volatile"}) {
                if (!text.substr(length).starts_with(qualifier)) continue;
                length =
                    std::min(text.find_first_not_of(" &", length + qualifier.size()), text.size());
            }
        } else if (text[0] == '<') {
            length = group_length(text, '<', '>');
            name += keep_arguments ? text.substr(0, length) : "<...>";
        } else if (text.starts_with("[abi:")) {
            length = group_length(text, '[', ']');
        } else if (text[0] == ' ') {
            name.clear(); // that was the return type
        } else {
            name += text[0];
        }
        text.remove_prefix(std::min(length, text.size()));
    }
    return name;
}

std::string demangled(const std::string &symbol) {
    const std::unique_ptr<char, decltype(&std::free)> text(
        abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
    return text ? text.get() : symbol;
}

std::string cxx_name(const std::string &symbol) {
    const std::string text = demangled(symbol);
    const std::string name = shorten(text, true);
    return name.size() <= longest_name ? name : shorten(text, false);
}

} // namespace

std::string type_name(const std::string &mangled) {
    const std::string name = demangled(mangled);
    return name.find('<') == std::string::npos && name.find('(') == std::string::npos
               ? name
               : cxx_name(mangled);
}

std::string function_name(std::string_view symbol) {
    // gfortran writes "__module_MOD_solve", and "__module.submodule_MOD_solve".
    constexpr std::string_view module_mark = "_MOD_";
    const std::size_t mark = symbol.find(module_mark);
    if (symbol.starts_with("__") && mark != std::string_view::npos)
        symbol.remove_prefix(mark + module_mark.size());
    const bool is_cxx = symbol.starts_with("_Z");
    // "solve.constprop.0" and "exit@@GLIBC_2.2.5", but not clang's ".omp_outlined."
    if (symbol.find('<') == std::string_view::npos) {
        symbol =
            symbol.substr(0, symbol.starts_with('.') ? symbol.size() : symbol.find_first_of(".@"));
    }
    return is_cxx ? cxx_name(std::string(symbol)) : std::string(symbol);
}

} // namespace exeunt::symbolize
