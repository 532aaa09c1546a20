#include "pmpi/errors/engine_errors.hpp"

#include "lifecycle/errors/inquiry.hpp"
#include "lifecycle/errors/last_error.hpp"
#include "pmpi/errors/abort_signal.hpp"
#include "pmpi/errors/diagnosis.hpp"
#include "pmpi/errors/errors.hpp"
#include "pmpi/errors/own_stack.hpp"
#include "report/output.hpp"
#include "symbolize/thread.hpp"
#include "util/job.hpp"
#include "util/out_of_memory.hpp"
#include "util/scope.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace exeunt::pmpi {
namespace {

using lifecycle::FailedCall;

constexpr std::size_t most_frames = 256;

// An error that the engine has raised and not yet returned. By the time it does, the records of the
// call's requests are gone. The engine may also deal with it, and return none.
struct Raised {
    SpinLock lock;
    const Slot *slot = nullptr;
    std::optional<FailedCall> failed;
};

void keep_raised(const Slot &slot, int code) {
    if (slot.frame.call == nullptr || !slot.frame.call.get()->is(CallClass::completes)) return;
    FailedCall failed = diagnose(slot, slot.site(), code);
    auto &raised = immortal<Raised>();
    const std::lock_guard guard(raised.lock);
    raised.slot = &slot;
    raised.failed = std::move(failed);
}

std::optional<FailedCall> take_raised(const Slot &slot, Site site) {
    auto &raised = immortal<Raised>();
    const std::lock_guard guard(raised.lock);
    if (raised.slot != &slot || !raised.failed || raised.failed->site.call != site.call)
        return std::nullopt;
    return std::exchange(raised.failed, std::nullopt);
}

void report_fatal(Slot &slot, int code, const char *function) {
    // The rank waits for nobody now, and must not be taken for part of a deadlock.
    slot.unblock();
    const bool is_wrapped = slot.frame.call != nullptr;
    FailedCall failed = diagnose(slot, is_wrapped ? slot.site() : Site{}, code);
    if (const std::vector<std::uint64_t> stack = own_stack(1); !is_wrapped && !stack.empty()) {
        failed.site.return_address = from_handle<const void *>(stack[0] + 1);
        const std::string_view name = function == nullptr ? "" : function;
        if (const std::size_t mark = name.find('_'); mark != std::string_view::npos)
            failed.name = "MPI" + std::string(name.substr(mark)); // MPICH says "internal_Info_set"
    }
    report_end_of_job(&failed, [&] { return to_notice(failed); });
}

// This runs before the engine's own exit handler, which would tell the launcher that all is well.
void abort_at_exit(int status, void * /*unused*/) {
    if (state.is_disowned() && getpid() == job().process) abort_in_engine(status);
}

} // namespace

int raise_engine_error(int code, bool is_fatal, const char *function, Forward handler) {
    if (!state.usable() || code == MPI_SUCCESS) return handler();
    Slot &slot = watch::own_slot();
    if (!is_fatal) {
        if_there_is_memory([&] { keep_raised(slot, code); });
        return handler();
    }
    if_there_is_memory([&] { report_fatal(slot, code, function); });
    // The engine calls exit(), and handlers that free or finalize must not wait for other ranks.
    state.disown();
    const ScopeExit returned([] { state.reclaim(); });
    if (!engine::fatal_errors_end_job) on_exit(abort_at_exit, nullptr);
    return handler();
}

void note_handled_error(Site site, int code) {
    if (!state.usable() ||
        engine::calls_itself(symbolize::native_return_address(site.return_address)))
        return;
    if_there_is_memory([&] {
        const Slot &slot = watch::own_slot();
        std::optional<FailedCall> failed = take_raised(slot, site);
        lifecycle::remember_error(failed ? std::move(*failed) : diagnose(slot, site, code));
        explain_last_error_at_sigabrt();
    });
}

void report_abort(const Slot &slot, MPI_Comm comm, int status) {
    if_there_is_memory([&] {
        std::optional<FailedCall> earlier = lifecycle::last_error();
        report_end_of_job(earlier ? &*earlier : nullptr, [&] {
            const Object *object = find_live<Kind::comm>(comm);
            return lifecycle::make_notice(
                status == 0 ? report::Severity::note : report::Severity::error, "abort",
                "the program called " + lifecycle::call_at(slot.site()) + ", with error code " +
                    std::to_string(status) +
                    (object == nullptr ? "" : " on " + registry.facts(*object).label),
                earlier ? lifecycle::earlier_error_lines(*earlier, "its")
                        : std::vector<std::string>{});
        });
    });
}

void report_end_of_job(FailedCall *failed, const std::function<report::Notice()> &explain) {
    static_cast<void>(std::fflush(stdout));
    // Where ranks may fail, the job can outlive this one, and each gets its own report.
    if (!state.is_disowned() &&
        !lifecycle::claim_report(job().ranks_may_fail ? 0 : lifecycle::end_of_job, failed))
        return lifecycle::await_end_reported();
    report::Notice notice = explain();
    const watch::CallFrame &frame = watch::own_slot().frame;
    const void *place = frame.call == nullptr ? nullptr : frame.return_address.get();
    if (const auto callers = lifecycle::callers_line(
            symbolize::frames_of_call(gettid(), place, own_stack(most_frames))))
        notice.details.insert(notice.details.begin(), *callers);
    report::publish(notice);
    report::let_launcher_read();
    if (!state.is_disowned()) lifecycle::note_end_reported();
}

} // namespace exeunt::pmpi
