#include "pmpi/errors/causes.hpp"

#include "lifecycle/notices.hpp"
#include "objects/epochs.hpp"
#include "report/wording.hpp"

#include <algorithm>

namespace exeunt::pmpi {
namespace {

using Type = Argument::Type;

constinit Relaxed<int> largest_tag{INT32_MAX};

// "dest is 7"
std::string stated(const Argument &argument) {
    return std::string(argument.name) + " is " + argument.text();
}

std::string label_of(const Object &object) {
    return registry.facts(object).label;
}

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
}

class Finder {
public:
    Finder(const Arguments &arguments, Site site, int error_class)
        : arguments_(arguments), site_(site), error_class_(error_class),
          object_(arguments.object()) {}

    std::vector<Cause> find_all() {
        for (const Argument &argument : arguments_.significant()) {
            if (argument.type == Type::handle) check_handle(argument);
            if (argument.is_number()) check_rank(argument), check_number(argument);
        }
        for (const Argument &argument : arguments_.significant()) {
            if (argument.type == Type::counts) check_counts(argument);
            if (argument.type == Type::pointer) check_pointer(argument);
        }
        check_aliasing();
        if (error_class_ == MPI_ERR_OP) check_operator();
        if (object_ != nullptr && object_->kind == Kind::window) {
            if (error_class_ == MPI_ERR_RMA_SYNC) check_epochs();
            if (error_class_ == MPI_ERR_RMA_RANGE || error_class_ == MPI_ERR_DISP) check_range();
        }
        return std::move(found_);
    }

private:
    void check_handle(const Argument &argument) {
        const KindInfo info = info_of(argument.kind);
        const Object *record = argument.record();
        const auto add = [&](const std::string &what, std::string_view advice = {}) {
            found_.push_back({info.error_class, stated(argument) + what, advice});
        };
        if (argument.handle == info.null) {
            if (argument.kind != Kind::info) add("");
        } else if (record == nullptr) {
            // The engine's bindings have predefined handles that C has no name for.
            if (error_class_ == info.error_class)
                add(", which is not " + lifecycle::a_noun(argument.kind),
                    "The variable was never set, was overwritten, or was freed long ago.");
        } else if (is_gone(record)) {
            add(", which was freed earlier",
                "A free nulls only the handle that it is given. This call used another copy.");
            found_.back().details = {{"it was freed by ", record->freed.get()}};
        } else if (record->is_uncommitted && error_class_ == MPI_ERR_TYPE) {
            add(", which was never committed",
                "Call MPI_Type_commit on a new datatype before it is used to move data.");
        }
    }

    void check_rank(const Argument &argument) {
        const bool is_root = argument.name == "root";
        if (object_ == nullptr || object_->comm_state->foreign ||
            !is_one_of(argument.name,
                       {"dest", "source", "root", "rank", "target_rank", "local_leader"}))
            return;
        const CommState &members = *object_->comm_state;
        const bool is_inter = members.side != 0;
        const std::int64_t rank = argument.number;
        if ((rank >= 0 && rank < members.peers) ||
            (rank == MPI_PROC_NULL && (!is_root || is_inter)) ||
            (rank == MPI_ANY_SOURCE && argument.name == "source") ||
            (rank == MPI_ROOT && is_root && is_inter))
            return;
        found_.push_back(
            {is_root ? MPI_ERR_ROOT : MPI_ERR_RANK,
             stated(argument) + ", but " + (is_inter ? "the remote group of " : "") +
                 label_of(*object_) +
                 (members.peers == 1 ? " has only rank 0"
                                     : " has ranks 0 to " + std::to_string(members.peers - 1))});
    }

    void check_number(const Argument &argument) {
        const std::string_view name = argument.name;
        const std::int64_t number = argument.number;
        if (name.ends_with("tag")) {
            const bool receives =
                name == "recvtag" || (name == "tag" && arguments_.find({"source"}) != nullptr);
            if (number > largest_tag || (number < 0 && !(receives && number == MPI_ANY_TAG)))
                found_.push_back({MPI_ERR_TAG, stated(argument) + ", but tags run from 0 to " +
                                                   std::to_string(largest_tag)});
        } else if (number < 0 && (name.ends_with("count") || name == "blocklength")) {
            found_.push_back({MPI_ERR_COUNT, stated(argument) + ", which is negative"});
        } else if (number < 0 && is_one_of(name, {"size", "disp_unit", "ndims", "color"}) &&
                   number != MPI_UNDEFINED) {
            found_.push_back({MPI_ERR_ARG, stated(argument) + ", which is negative"});
        }
    }

    // The array is read only if nothing else explains the error, since the engine has then read it.
    void check_counts(const Argument &argument) {
        if (error_class_ != MPI_ERR_COUNT || !found_.empty() || argument.pointer == nullptr ||
            object_ == nullptr || object_->comm_state->side != 0)
            return;
        const std::span counts(static_cast<const int *>(argument.pointer),
                               object_->comm_state->peers);
        const auto negative = std::ranges::find_if(counts, [](int count) { return count < 0; });
        if (negative != counts.end())
            found_.push_back(
                {MPI_ERR_COUNT, "the element of " + std::string(argument.name) + " for rank " +
                                    std::to_string(negative - counts.begin()) + " is " +
                                    std::to_string(*negative) + ", which is negative"});
    }

    void check_pointer(const Argument &argument) {
        const std::string name(argument.name);
        if (!name.ends_with("buf") && !name.ends_with("_addr") && name != "buffer") {
            if (argument.pointer == nullptr && error_class_ == MPI_ERR_ARG)
                found_.push_back({MPI_ERR_ARG, stated(argument)});
            return;
        }
        // sendbuf has sendcount, and origin_addr has origin_count.
        const std::string own_count =
            name.substr(0, name.rfind(name.ends_with("_addr") ? "addr" : "buf")) + "count";
        const Argument *count = arguments_.find({own_count, "count"});
        if (argument.pointer == nullptr && count != nullptr && count->number > 0)
            found_.push_back({MPI_ERR_BUFFER, stated(argument) + ", but " + stated(*count),
                              "Check that the buffer was allocated on this rank, and is not an "
                              "empty vector's."});
        const Argument *root = arguments_.find({"root"});
        if (argument.pointer == MPI_IN_PLACE && root != nullptr && object_ != nullptr &&
            root->number != object_->comm_state->rank)
            found_.push_back(
                {MPI_ERR_BUFFER, stated(argument) + ", but this rank is not the root",
                 "In a collective that has a root, only the root can use MPI_IN_PLACE."});
    }

    void check_aliasing() {
        const Argument *from = arguments_.find({"sendbuf"});
        const Argument *to = arguments_.find({"recvbuf"});
        if (from != nullptr && to != nullptr && from->pointer == to->pointer &&
            from->pointer != nullptr)
            found_.push_back(
                {MPI_ERR_BUFFER, "sendbuf and recvbuf are the same buffer",
                 "To use one buffer for both, pass MPI_IN_PLACE, or call MPI_Sendrecv_replace."});
    }

    void check_operator() {
        const Argument *op = arguments_.find({"op"});
        const Argument *type = arguments_.find({"datatype", "origin_datatype"});
        if (op == nullptr || type == nullptr || op->record() == nullptr) return;
        const bool on_window = object_ != nullptr && object_->kind == Kind::window;
        if (on_window && !op->record()->predefined)
            found_.push_back({MPI_ERR_OP,
                              stated(*op) + ", but one-sided calls take only predefined operators",
                              "Get the data under a lock, and put the result."});
        else if (!on_window &&
                 (op->handle == to_handle(MPI_REPLACE) || op->handle == to_handle(MPI_NO_OP)))
            found_.push_back({MPI_ERR_OP, stated(*op) + ", which is only for one-sided calls"});
        else if (op->record()->predefined)
            found_.push_back({MPI_ERR_OP, op->text() + " is not defined for " + type->text()});
    }

    void check_epochs() {
        const objects::Epochs &epochs = *object_->comm_state->epochs;
        const Argument *target = arguments_.find({"target_rank", "rank"});
        const std::string on =
            (target == nullptr ? "" : "rank " + target->text() + " of ") + label_of(*object_);
        // A call that opens an epoch has noted it before the engine refused it.
        const std::optional<Site> open = epochs.any_open();
        const bool is_own = open && open->call == site_.call &&
                            std::ranges::none_of(epochs.locks(), &objects::Epochs::Lock::held);
        if (open && !is_own)
            found_.push_back({MPI_ERR_RMA_SYNC,
                              "the call on " + on + " does not fit the epoch that is open",
                              {},
                              {{"the epoch was opened by ", *open}}});
        else if (epochs.follows_fence())
            found_.push_back(
                {MPI_ERR_RMA_SYNC,
                 "the call on " + on + " does not fit the epoch that MPI_Win_fence has opened"});
        else if (!is_own)
            found_.push_back({MPI_ERR_RMA_SYNC, "no epoch is open on " + on});
    }

    void check_range() {
        const Argument *target = arguments_.find({"target_rank"});
        const Argument *start = arguments_.find({"target_disp"});
        const Argument *count = arguments_.find({"target_count"});
        const Argument *type = arguments_.find({"target_datatype", "datatype"});
        if (target == nullptr || start == nullptr || type == nullptr) return;
        Cause cause{error_class_,
                    "the access of " +
                        report::counted(bytes(count == nullptr ? 1 : count->number, type->record()),
                                        "byte") +
                        " at displacement " + start->text() + " lies outside the memory of rank " +
                        target->text() + " in " + label_of(*object_)};
        const MPI_Aint *size = nullptr;
        const int *unit = nullptr;
        int found = 0;
        if (!concurrent) {
            api.Win_get_attr(from_handle<MPI_Win>(object_->handle), MPI_WIN_SIZE, &size, &found);
            api.Win_get_attr(from_handle<MPI_Win>(object_->handle), MPI_WIN_DISP_UNIT, &unit,
                             &found);
        }
        if (size != nullptr && unit != nullptr)
            cause.details = {{"on this rank the window has " + report::counted(*size, "byte") +
                              ", and disp_unit is " + std::to_string(*unit)}};
        found_.push_back(std::move(cause));
    }

    const Arguments &arguments_;
    Site site_;
    int error_class_;
    const Object *object_;
    std::vector<Cause> found_;
};

} // namespace

std::optional<Cause> find_cause(const Arguments &arguments, Site site, int error_class) {
    const std::vector<Cause> all = Finder(arguments, site, error_class).find_all();
    const auto fitting = std::ranges::find(all, error_class, &Cause::error_class);
    if (fitting != all.end()) return *fitting;
    // Engines give these classes to many faults that have one of their own.
    const bool is_vague = error_class == MPI_ERR_ARG || error_class == MPI_ERR_RANK ||
                          error_class == MPI_ERR_SIZE || error_class == MPI_ERR_DISP ||
                          error_class == MPI_ERR_DIMS;
    return is_vague && !all.empty() ? std::optional(all.front()) : std::nullopt;
}

void prepare_for_causes() {
    const int *bound = nullptr;
    int found = 0;
    api.Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &found);
    if (found != 0) largest_tag = *bound;
}

} // namespace exeunt::pmpi
