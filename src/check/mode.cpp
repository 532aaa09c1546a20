#include "check/mode.hpp"

#include "check/arguments.hpp"
#include "check/coll/agreement.hpp"
#include "check/coll/collectives.hpp"
#include "check/one_sided.hpp"
#include "check/pt2pt/matching.hpp"
#include "check/pt2pt/messages.hpp"
#include "check/threads.hpp"
#include "lifecycle/finalize/leftovers.hpp"
#include "lifecycle/notices.hpp"
#include "lifecycle/suppress.hpp"
#include "pmpi/init/bootstrap.hpp"
#include "report/debug_log.hpp"
#include "util/job.hpp"
#include "util/settings.hpp"

namespace exeunt::check {

namespace {

using channel::whole_job;

void receive_note(const Note &note, int source) {
    if (note.kind == Note::Kind::message || note.kind == Note::Kind::doubt)
        matching::receive_note(note, source);
    else
        agreement::receive_note(note, source);
}

// No rank passes a barrier here while another has a finding, so the first kind is the one reported.
bool finish(Slot &slot) {
    const Site site = slot.site();
    channel::drain();
    bool hid_messages = false;
    {
        const Locked locked;
        agreement::raise_unmet(site);
        raise_unfenced_windows(site);
        raise_unreceived_matches(site);
        hid_messages = matching::raise_unreceived(site);
    }
    api.Barrier(whole_job());
    lifecycle::Notices incomplete;
    if (lifecycle::state.sessions() == 0) lifecycle::note_incomplete_requests(site, incomplete);
    for (report::Notice &notice : incomplete) {
        notice.severity = report::Severity::error;
        notice.advice = {
            "Every request must be completed or freed before MPI_Finalize (MPI-4.1, 11.2.2)."};
        end_job(notice);
    }
    api.Barrier(whole_job());
    lifecycle::state.end_checks();
    channel::close();
    return hid_messages;
}

bool refuse(const std::string &reason) {
    if (job().rank == 0 && settings().check)
        report::publish(report::Notice{report::Severity::warning, "setting",
                                       "EXEUNT_CHECK=on is ignored, since " + reason});
    return false;
}

} // namespace

bool start_mode() {
    // The ranks are then also known to run one release, so that they all come to the next line.
    if (!pmpi::watch_runs_on_all()) return refuse("it needs the watch, which is off");
    int is_on = settings().check ? 1 : 0;
    api.Bcast(&is_on, 1, MPI_INT, 0, whole_job());
    if (is_on == 0) return false;

    std::array<int, 2> any = {job().ranks_may_fail ? 1 : 0,
                              lifecycle::may_hide_findings("buffering") ? 1 : 0};
    api.Allreduce(MPI_IN_PLACE, any.data(), any.size(), MPI_INT, MPI_MAX, whole_job());
    const auto [ranks_may_fail, has_suppression] = any;
    if (ranks_may_fail != 0) return refuse("the engine goes on after a rank has died");

    some_may_return_early = has_suppression != 0;
    learn_predefined_types();
    learn_tag_limit();
    learn_thread_level();
    channel::open(receive_note);
    job().is_checked = true;
    pmpi::checker = {check_thread_level, finish};
    report::debug_log("the checking mode is on: rank 0 has EXEUNT_CHECK=on");
    return true;
}

} // namespace exeunt::check
