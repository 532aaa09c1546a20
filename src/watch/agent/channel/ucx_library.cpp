#include "watch/agent/channel/ucx_library.hpp"

#include <array>
#include <csignal>
#include <cstdarg>
#include <dlfcn.h>
#include <stdexcept>
#include <string>
#include <ucs/debug/log_def.h>
#include <unistd.h>
#include <utility>
#include <vector>

namespace exeunt::watch::agent {

namespace {

constexpr const char *library_name = "libucp.so.0";

thread_local bool quiet = false;

ucs_log_func_rc_t filter_log(const char * /*file*/, unsigned /*line*/, const char * /*function*/,
                             ucs_log_level_t level, const ucs_log_component_config_t * /*config*/,
                             const char * /*format*/, va_list /*arguments*/) {
    // The levels past DIAG are only reached if the user has asked for them.
    const bool unasked = level > UCS_LOG_LEVEL_FATAL && level < UCS_LOG_LEVEL_DIAG;
    return quiet && unasked ? UCS_LOG_FUNC_RC_STOP : UCS_LOG_FUNC_RC_CONTINUE;
}

// As it loads, UCX patches mmap and its kin in libc, and its first context loads every module,
// which starts CUDA and InfiniBand. Only its environment can say not to; tcp needs no module.
// Other threads may be reading that, so it is swapped for a copy that is never freed.
void *load_without_side_effects() {
    static auto *const extended = new std::vector<const char *>;
    extended->clear();
    for (char **entry = environ; entry != nullptr && *entry != nullptr; entry++)
        extended->push_back(*entry);
    for (const char *setting : {"UCX_MEM_EVENTS=n", "UCX_MODULES=none"}) {
        const std::string name(setting, std::string_view(setting).find('='));
        if (std::getenv(name.c_str()) == nullptr)
            extended->push_back(setting); // NOLINT(concurrency-mt-unsafe)
    }
    extended->push_back(nullptr);
    char **const original = std::exchange(environ, const_cast<char **>(extended->data()));
    void *library = dlopen(library_name, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    environ = original;
    return library;
}

// It also takes over SIGHUP and the fault signals, and sets an alternate stack.
void *load_keeping_signals() {
    std::array<struct sigaction, NSIG> actions{};
    stack_t stack{};
    sigaltstack(nullptr, &stack);
    for (int signal = 1; signal < NSIG; signal++) sigaction(signal, nullptr, &actions.at(signal));
    void *library = load_without_side_effects();
    for (int signal = 1; signal < NSIG; signal++) {
        struct sigaction now {};
        if (sigaction(signal, nullptr, &now) == 0 &&
            now.sa_handler != actions.at(signal).sa_handler)
            sigaction(signal, &actions.at(signal), nullptr);
    }
    sigaltstack(&stack, nullptr);
    return library;
}

template <class Function>
void find(void *library, const char *name, Function &function) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    if (function == nullptr) throw std::runtime_error(std::string("UCX is too old: no ") + name);
}

Ucx load() {
    void *library = dlopen(library_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    if (library == nullptr) library = load_keeping_signals();
    if (library == nullptr) throw std::runtime_error(std::string("cannot load UCX: ") + dlerror());
    Ucx ucx{};
#define FIND(name) find(library, #name, ucx.name);
    EXEUNT_UCX_FUNCTIONS(FIND)
#undef FIND
    decltype(&ucs_log_push_handler) push_handler = nullptr;
    find(library, "ucs_log_push_handler", push_handler);
    push_handler(filter_log);
    return ucx;
}

} // namespace

void Ucx::check(ucs_status_t status, const char *what) const {
    if (status != UCS_OK)
        throw std::runtime_error(std::string("UCX cannot ") + what + ": " +
                                 ucs_status_string(status));
}

const Ucx &load_ucx() {
    static const Ucx ucx = load();
    return ucx;
}

QuietUcx::QuietUcx() : was_quiet_(std::exchange(quiet, true)) {}

QuietUcx::~QuietUcx() {
    quiet = was_quiet_;
}

} // namespace exeunt::watch::agent
