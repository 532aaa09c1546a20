#include "lifecycle/errors/last_error.hpp"

#include "lifecycle/errors/inquiry.hpp"
#include "lifecycle/state.hpp"
#include "symbolize/place.hpp"
#include "util/process/modules.hpp"
#include "util/scope.hpp"
#include "watch/track/slot.hpp"

#include <mutex>

namespace exeunt::lifecycle {
namespace {

// A program that has made more than this many blocking calls after an error has dealt with it.
constexpr std::uint64_t most_calls_since = 8;

struct LastError {
    SpinLock lock;
    std::optional<FailedCall> failed;
    const watch::Slot *slot = nullptr;
    std::uint64_t sequence = 0;
    Relaxed<bool> is_ours_to_report;
};

// Ranks that fail alike on one line leave the report to the first of them.
bool claim(FailedCall &failed) {
    const std::uint64_t line = symbolize::key_of(Modules(), failed.site.return_address);
    return claim_report(mix(line, hash_text(failed.error)) | 2, &failed);
}

} // namespace

void remember_error(FailedCall failed) {
    auto &last = immortal<LastError>();
    const watch::Slot &slot = watch::own_slot();
    const std::lock_guard guard(last.lock);
    last.failed = std::move(failed);
    last.slot = &slot;
    last.sequence = slot.read_sequence();
}

std::optional<FailedCall> last_error() {
    auto &last = immortal<LastError>();
    const std::lock_guard guard(last.lock);
    return last.failed;
}

std::optional<FailedCall> recent_error() {
    auto &last = immortal<LastError>();
    const std::lock_guard guard(last.lock);
    if (!last.failed || (last.slot->read_sequence() - last.sequence) / 2 > most_calls_since)
        return std::nullopt;
    return last.failed;
}

std::vector<std::string> earlier_error_lines(const FailedCall &failed, const std::string &whose) {
    report::Notice notice = to_notice(failed);
    notice.details.insert(notice.details.begin(), whose + " last MPI error: " + notice.headline);
    return std::move(notice.details);
}

void inquire_before_finalize() {
    auto &last = immortal<LastError>();
    std::optional<FailedCall> failed = recent_error();
    if (!failed) return;
    last.is_ours_to_report = claim(*failed);
    const std::lock_guard guard(last.lock);
    last.failed = std::move(failed);
}

void report_last_error(int status) {
    auto &last = immortal<LastError>();
    std::optional<FailedCall> failed = last_error();
    if (!failed || !(state.usable() ? claim(*failed) : last.is_ours_to_report.get())) return;
    report::Notice notice = to_notice(*failed);
    notice.details.push_back(
        "this is the last error that the program was handed, and it now exits with status " +
        std::to_string(status));
    report::publish(notice);
    const std::lock_guard guard(last.lock);
    last.failed.reset();
}

} // namespace exeunt::lifecycle
