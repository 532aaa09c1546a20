core_sources += \
	src/watch/agent/agent.cpp src/watch/agent/agent.hpp \
	src/watch/agent/node/node_shm.cpp src/watch/agent/node/node_shm.hpp \
	src/watch/agent/channel/channel.hpp \
	src/watch/agent/coordinator.cpp src/watch/agent/coordinator.hpp \
	src/deferred_free/deferrer.cpp src/deferred_free/deferrer.hpp \
	src/watch/agent/ending.cpp src/watch/agent/ending.hpp \
	src/watch/agent/channel/fragments.cpp src/watch/agent/channel/fragments.hpp \
	src/watch/agent/tree/introductions.cpp src/watch/agent/tree/introductions.hpp \
	src/watch/agent/job.cpp src/watch/agent/job.hpp \
	src/watch/agent/messages.cpp src/watch/agent/messages.hpp \
	src/watch/agent/snapshot_schedule.cpp src/watch/agent/snapshot_schedule.hpp \
	src/util/proc.cpp src/util/proc.hpp \
	src/watch/agent/tree/relay.cpp src/watch/agent/tree/relay.hpp \
	src/watch/agent/node/responder.cpp src/watch/agent/node/responder.hpp \
	src/watch/agent/node/shm_ranks.cpp src/watch/agent/node/shm_ranks.hpp \
	src/watch/agent/tree/tree.hpp \
	src/watch/agent/channel/ucx_channel.cpp \
	src/watch/agent/channel/ucx_library.cpp src/watch/agent/channel/ucx_library.hpp \
	src/watch/agent/channel/ucx_link.cpp src/watch/agent/channel/ucx_link.hpp \
	src/watch/schema/wire.cpp src/watch/schema/wire.hpp \
	src/watch/agent/worker.cpp src/watch/agent/worker.hpp \
	src/watch/agent/service.cpp src/watch/agent/service.hpp \
	src/watch/agent/status_client.cpp src/watch/agent/status_client.hpp \
	src/util/threads.cpp src/util/threads.hpp

unit_sources += \
	test/unit/watch/agent/node_shm_test.cpp \
	test/unit/watch/agent/channel_test.cpp \
	test/unit/watch/agent/coordinator_test.cpp \
	test/unit/watch/agent/messages_test.cpp \
	test/unit/watch/agent/rank_states.hpp \
	test/unit/watch/agent/relay_test.cpp \
	test/unit/watch/agent/service_test.cpp \
	test/unit/watch/agent/simulated_tree.hpp \
	test/unit/watch/agent/threaded_job.hpp \
	test/unit/util/threads_test.cpp

EXTRA_PROGRAMS += test/bench/tree-scale
test_bench_tree_scale_SOURCES = test/bench/tree_scale.cpp
test_bench_tree_scale_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/test/unit
test_bench_tree_scale_LDADD = libcore.la
