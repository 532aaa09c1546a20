#include "check/threads.hpp"

#include "check/findings.hpp"
#include "util/job.hpp"

namespace exeunt::check {

namespace {

// A thread that has entered a call. It may have left it since, even by a jump from an error
// handler.
struct Occupant {
    const Slot *slot = nullptr;
    Site site;

    [[nodiscard]] bool is_in_way_of(const Slot &other) const {
        return slot != nullptr && slot != &other && slot->frame.call == site.call &&
               slot->frame.return_address == site.return_address;
    }
};

constinit Relaxed<int> level;
constinit SpinLock latest_lock;
constinit Occupant latest; // under MPI_THREAD_SERIALIZED

// A session has a level of its own, and the engine's own threads may call it by its public names.
bool is_exempt(Site site) {
    return lifecycle::state.sessions() > 0 ||
           engine::calls_itself(symbolize::native_return_address(site.return_address));
}

void raise_for_other_thread(Site site) {
    const bool is_single = level == MPI_THREAD_SINGLE;
    raise({"thread-level",
           text(site) + " is not on the main thread, and the thread level is " +
               (is_single ? "MPI_THREAD_SINGLE" : "MPI_THREAD_FUNNELED"),
           {"the level was set, and the main thread chosen, by " + text(job().world_began.get())},
           "Only the main thread may call MPI at this level. Ask MPI_Init_thread for "
           "MPI_THREAD_SERIALIZED or MPI_THREAD_MULTIPLE (MPI-4.1, 11.2.1).",
           {located(site)}});
}

void raise_for_two_threads(Site site, Site other) {
    raise({"thread-level",
           text(site) + " was called while another thread was in MPI, and the thread level is "
                        "MPI_THREAD_SERIALIZED",
           {"the other thread is in " + text(other),
            "the level was set by " + text(job().world_began.get())},
           "Only one thread at a time may be in MPI at this level. Take a lock, or ask for "
           "MPI_THREAD_MULTIPLE (MPI-4.1, 11.2.1).",
           {located(site), located(other)}});
}

} // namespace

void learn_thread_level() {
    int provided = MPI_THREAD_MULTIPLE;
    api.Query_thread(&provided);
    level = provided;
}

void check_thread_level(const Slot &slot) {
    const Site site = slot.site();
    if (level == MPI_THREAD_MULTIPLE || site.call->is(CallClass::on_any_thread)) return;
    if (level != MPI_THREAD_SERIALIZED) {
        if (slot.thread_id != job().main_thread && !is_exempt(site)) raise_for_other_thread(site);
        return;
    }
    std::unique_lock guard(latest_lock);
    const Occupant other = std::exchange(latest, {&slot, site});
    guard.unlock();
    if (other.is_in_way_of(slot) && !is_exempt(site) && !is_exempt(other.site))
        raise_for_two_threads(site, other.site);
}

SoleCollective::SoleCollective(const Slot &slot, Object *object) {
    // With one member there is no other order that the calls could disagree with.
    if (!concurrent || pmpi::watched(object) == nullptr || object->comm_state->size == 1) return;
    const Locked locked;
    Occupant &occupant = state_of<Occupant>(*object);
    if (!occupant.is_in_way_of(slot)) {
        occupant = {&slot, slot.site()};
        held_.emplace(*object);
    } else {
        raise(
            {"concurrent-collectives",
             "two threads are in collectives on " + label(object) + " at once",
             {"one thread is in " + text(occupant.site), "another has called " + text(slot.site())},
             "The program must order the collectives on one communicator, window or file. Give "
             "each thread a communicator of its own (MPI-4.1, 11.6.2).",
             {located(slot.site()), located(occupant.site)}});
    }
}

SoleCollective::~SoleCollective() {
    if (!held_) return;
    const Locked locked;
    if (const Object *object = held_->get()) state_of<Occupant>(*object) = {};
}

int sole_collective(const Call &call, Object *object) {
    const SoleCollective sole(call.slot, object);
    return call.action();
}

} // namespace exeunt::check
