#include "objects/leak_groups.hpp"

#include "objects/registry.hpp"

namespace exeunt::objects {

std::vector<LeakGroup> leak_groups(std::initializer_list<Kind> kinds,
                                   const InstanceFilter &wanted) {
    LeakCount count;
    for (const Kind kind : kinds) {
        if (kind == Kind::keyval && (!wanted || wanted(no_instance)))
            for (const auto &keyval : attr::keyvals.unfreed()) count.add(kind, keyval.made);
        registry.visit_living(kind, [&](const Object &object) {
            if (!object.predefined && object.is_live() && object.made.call != nullptr &&
                (!wanted || wanted(object.instance)))
                count.add(kind, object.made);
        });
    }
    return count.largest_first();
}

std::vector<LeakGroup> all_leak_groups(const InstanceFilter &wanted) {
    return leak_groups({Kind::comm, Kind::window, Kind::datatype, Kind::file, Kind::op, Kind::group,
                        Kind::info, Kind::errhandler, Kind::keyval},
                       wanted);
}

} // namespace exeunt::objects
