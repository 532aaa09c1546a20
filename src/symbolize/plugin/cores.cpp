#include "symbolize/plugin/cores.hpp"

#include <hwloc.h>
#include <hwloc/linux.h>

#include <atomic>
#include <memory>

namespace exeunt::symbolize::plugin {
namespace {

using CpuSet = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

constinit std::atomic<hwloc_topology_t> loaded_topology{nullptr};

hwloc_topology_t read_topology() {
    // The program may have brought a copy of hwloc, whose symbols then come before ours.
    constexpr unsigned minor_bits = 16;
    constexpr unsigned first_to_choose_components = 0x20100;
    const unsigned version = hwloc_get_api_version();
    if (version >> minor_bits != HWLOC_API_VERSION >> minor_bits ||
        version < first_to_choose_components)
        return nullptr;
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0) return nullptr;
    // The x86 component would move this thread to each core in turn, other jobs' included.
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    // Or each rank in a cpuset of its own would be on core 0 of 1.
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    hwloc_topology_set_all_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PACKAGE, HWLOC_TYPE_FILTER_KEEP_ALL);
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
    if (hwloc_topology_load(topology) == 0) return topology;
    hwloc_topology_destroy(topology);
    return nullptr;
}

int first_touching(hwloc_topology_t topology, const CpuSet &cpus, int depth) {
    const hwloc_obj *object =
        hwloc_get_next_obj_covering_cpuset_by_depth(topology, cpus.get(), depth, nullptr);
    return object != nullptr ? static_cast<int>(object->logical_index) : -1;
}

int count_touching(hwloc_topology_t topology, const CpuSet &cpus, int depth) {
    int count = 0;
    hwloc_obj_t object = nullptr;
    while ((object = hwloc_get_next_obj_covering_cpuset_by_depth(topology, cpus.get(), depth,
                                                                 object)) != nullptr) {
        ++count;
    }
    return count;
}

} // namespace

void load_topology() noexcept {
    if (loaded_topology != nullptr) return;
    hwloc_topology_t topology = read_topology();
    hwloc_topology_t none = nullptr;
    if (topology != nullptr && !loaded_topology.compare_exchange_strong(none, topology))
        hwloc_topology_destroy(topology);
}

void cores_of(int thread_id, exeunt_cores *cores) noexcept {
    hwloc_topology_t topology = loaded_topology;
    const CpuSet cpus(hwloc_bitmap_alloc(), hwloc_bitmap_free);
    if (topology == nullptr || !cpus) return;

    const int core_depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    cores->on_host = static_cast<int>(hwloc_get_nbobjs_by_depth(topology, core_depth));
    if (hwloc_linux_get_tid_cpubind(topology, thread_id, cpus.get()) == 0) {
        cores->allowed = count_touching(topology, cpus, core_depth);
    }
    if (hwloc_linux_get_tid_last_cpu_location(topology, thread_id, cpus.get()) == 0) {
        cores->core = first_touching(topology, cpus, core_depth);
        cores->package =
            first_touching(topology, cpus, hwloc_get_type_depth(topology, HWLOC_OBJ_PACKAGE));
    }
}

} // namespace exeunt::symbolize::plugin
