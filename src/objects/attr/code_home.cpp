#include "objects/attr/code_home.hpp"

#include "report/notice.hpp"
#include "util/process/modules.hpp"

namespace exeunt::attr {
namespace {

std::uint32_t identity_of(const Module &module) {
    return static_cast<std::uint32_t>(mix(hash_text(module.name), module.range.begin));
}

} // namespace

CodeHome::CodeHome(void (*function)()) {
    if (function == nullptr) return;
    unloads_seen_ = static_cast<std::uint32_t>(modules_unloaded());
    const Module module = module_holding(reinterpret_cast<const void *>(function));
    if (module.name.empty()) return;
    function_ = reinterpret_cast<const void *>(function);
    library_ = identity_of(module);
}

[[gnu::noinline]] bool CodeHome::check(Site made) const {
    const auto unloads = static_cast<std::uint32_t>(modules_unloaded());
    if (unloads == unloads_seen_) return true;
    if (identity_of(module_holding(function_)) == library_) {
        unloads_seen_ = unloads;
        return true;
    }
    static std::atomic<bool> warned{false};
    if (!warned.exchange(true))
        report::publish(report::Notice{
            report::Severity::warning,
            "unloaded-callback",
            "an attribute callback was skipped, because its library has been unloaded",
            {"its keyval was made by " +
             std::string(made.call == nullptr ? "the program" : made.call->name)},
            {"A plugin must delete its attributes before dlclose."}});
    return false;
}

} // namespace exeunt::attr
