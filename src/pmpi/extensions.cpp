// The functions of exeunt.h.
#include "lifecycle/finalize/cleanup.hpp"
#include "lifecycle/finalize/hooks.hpp"
#include "pmpi/coll/collectives.hpp"
#include "pmpi/errors/errors.hpp"
#include "pmpi/init/engine_ops.hpp"
#include "symbolize/source.hpp"

#include <exeunt.h>

#include <algorithm>
#include <map>

namespace exeunt::pmpi {
namespace {

constexpr CallInfo win_release{"exeunt_win_release"};
constexpr CallInfo comm_release{"exeunt_comm_release"};
constexpr CallInfo file_release{"exeunt_file_release"};
constexpr CallInfo type_release{"exeunt_type_release"};
constexpr CallInfo collect{"exeunt_collect"};

static_assert(EXEUNT_FINALIZED == static_cast<int>(lifecycle::Phase::finalized));
static_assert(EXEUNT_STAGE_ENGINE == lifecycle::stage_count);
static_assert(EXEUNT_KIND_KEYVAL == static_cast<int>(Kind::keyval));

// No lock, no slot and no call to the engine, whose thread level may forbid one.
template <Kind kind>
int release(Site site, Native<kind> *place, exeunt_reclaim_function *reclaim = nullptr,
            void *data = nullptr) {
    if (place == nullptr) return MPI_ERR_ARG;
    engine::load();
    const KindInfo info = info_of(kind);
    if (to_handle(*place) == info.null) return MPI_SUCCESS;
    Object *object = find<kind>(*place);
    if (object == nullptr || object->predefined) return info.error_class;

    const lifecycle::Release release{objects::Reference(*object), site, reclaim, data};
    // A datatype may have other references, so it stays usable until it is collected.
    const bool taken = kind == Kind::datatype ? object->is_live() : object->mark_released(site);
    if (!taken && object->life != Life::finalized) return info.error_class;
    *place = from_handle<Native<kind>>(info.null);

    auto &queue =
        kind == Kind::datatype ? lifecycle::released_datatypes : lifecycle::released_collectively;
    if ((!taken || !queue.push(release)) && reclaim != nullptr) reclaim(data);
    return MPI_SUCCESS;
}

std::vector<objects::Facts> living(Kind kind) {
    std::vector<objects::Facts> all;
    registry.visit_living(kind, [&](const Object &object) {
        if (!object.predefined) all.push_back(objects::Registry::facts_while_visiting(object));
    });
    std::ranges::reverse(all);
    if (kind == Kind::keyval)
        for (const auto &keyval : attr::keyvals.unfreed())
            all.push_back({kind,
                           Life::live,
                           to_handle(keyval.number),
                           objects::no_instance,
                           std::string(noun(keyval.kind)) + " keyval",
                           keyval.made,
                           {}});
    return all;
}

} // namespace
} // namespace exeunt::pmpi

using namespace exeunt;
using namespace exeunt::pmpi;

int exeunt_state(void) {
    return static_cast<int>(state.phase());
}

int exeunt_win_release(MPI_Win *win, exeunt_reclaim_function *reclaim, void *data) {
    return release<Kind::window>({&win_release, __builtin_return_address(0)}, win, reclaim, data);
}

int exeunt_comm_release(MPI_Comm *comm) {
    return release<Kind::comm>({&comm_release, __builtin_return_address(0)}, comm);
}

int exeunt_file_release(MPI_File *file) {
    return release<Kind::file>({&file_release, __builtin_return_address(0)}, file);
}

int exeunt_type_release(MPI_Datatype *type) {
    return release<Kind::datatype>({&type_release, __builtin_return_address(0)}, type);
}

int exeunt_collect(const MPI_Comm *comm) {
    const Entry entry(collect, EXEUNT_CALLER, When::in_mpi);
    if (entry.bypasses()) return MPI_SUCCESS;
    Slot &slot = entry.slot();
    if (comm == nullptr) return raise_for_null(slot, nullptr, "the communicator");
    Object *members = find<Kind::comm>(*comm);
    const Site site = slot.site();
    if (watched(members) == nullptr || !is_intra(members) || is_gone(members))
        return raise(slot, members, MPI_ERR_COMM, [&] {
            if (members == nullptr)
                return error_text::made_up(site, Kind::comm, to_handle(*comm),
                                           *comm == MPI_COMM_NULL ? "MPI_COMM_NULL" : "");
            return is_gone(members) ? error_text::stale(site, *members)
                                    : error_text::intercommunicator(site);
        });
    // A barrier first, so that the watch sees a collective like any other.
    if (const int error =
            block_in_collective(slot, [&] { return api.Barrier(*comm); }, members, {}))
        return error;
    PmpiEngineOps ops(slot);
    CommMembers all(slot, *members);
    return lifecycle::collect(slot, ops, all);
}

int exeunt_hook_add(int stage, const char *name, exeunt_hook_function *function, void *data,
                    exeunt_hook *hook) {
    if (stage < EXEUNT_STAGE_SELF_CALLBACKS || stage > EXEUNT_STAGE_ENGINE || name == nullptr ||
        function == nullptr)
        return MPI_ERR_ARG;
    const auto id =
        lifecycle::hooks().add(static_cast<lifecycle::Stage>(stage - 1), {name, function, data});
    if (id && hook != nullptr) *hook = *id;
    return id ? MPI_SUCCESS : MPI_ERR_OTHER;
}

int exeunt_hook_remove(exeunt_hook hook) {
    return lifecycle::hooks().remove(hook) ? MPI_SUCCESS : MPI_ERR_ARG;
}

int exeunt_list_objects(exeunt_object_visitor *visitor, void *data) {
    if (visitor == nullptr) return MPI_ERR_ARG;
    std::map<const void *, std::string> places;
    for (int kind = 0; kind <= EXEUNT_KIND_KEYVAL; kind++) {
        for (const objects::Facts &facts : living(static_cast<Kind>(kind))) {
            const auto [place, is_new] = places.try_emplace(facts.made.return_address);
            if (is_new) place->second = symbolize::place(symbolize::locate(place->first));
            const std::string call(facts.made.call == nullptr ? "" : facts.made.call->name);
            const exeunt_object object{kind,         facts.life == Life::released ? 1 : 0,
                                       facts.handle, facts.label.c_str(),
                                       call.c_str(), place->second.c_str()};
            if (visitor(&object, data) != 0) return MPI_SUCCESS;
        }
    }
    return MPI_SUCCESS;
}
