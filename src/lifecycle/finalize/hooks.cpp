#include "lifecycle/finalize/hooks.hpp"

#include "util/scope.hpp"

#include <algorithm>
#include <mutex>

namespace exeunt::lifecycle {

std::optional<Hooks::Id> Hooks::add(Stage stage, Hook hook) {
    const std::lock_guard guard(lock_);
    const auto index = static_cast<std::size_t>(stage);
    if (index < closed_stages_) return std::nullopt;
    by_stage_.at(index).emplace(++last_id_, std::move(hook));
    return last_id_;
}

bool Hooks::remove(Id id) {
    const std::lock_guard guard(lock_);
    return std::ranges::any_of(by_stage_, [id](auto &stage) { return stage.erase(id) > 0; });
}

std::optional<Hook> Hooks::take(Stage stage, bool close) {
    const std::lock_guard guard(lock_);
    const auto index = static_cast<std::size_t>(stage);
    auto &waiting = by_stage_.at(index);
    if (!waiting.empty()) return std::move(waiting.extract(std::prev(waiting.end())).mapped());
    if (close) closed_stages_ = index + 1;
    return std::nullopt;
}

Hooks &hooks() {
    return immortal<Hooks>();
}

} // namespace exeunt::lifecycle
