if HAVE_CHECK
check_PROGRAMS += test/unit/unit
endif
test_unit_unit_SOURCES = \
	test/unit/deferred_free/window_test.cpp \
	test/unit/engine/entry_point_test.cpp \
	test/unit/lifecycle/fake_engine_ops.hpp \
	test/unit/lifecycle/finalize_test.cpp \
	test/unit/main.cpp \
	test/unit/objects/attr/attr_test.cpp \
	test/unit/objects/registry_test.cpp \
	test/unit/objects/support.hpp \
	test/unit/report/html_test.cpp \
	test/unit/report/json_test.cpp \
	test/unit/report/publish_test.cpp \
	test/unit/report/support.cpp \
	test/unit/report/support.hpp \
	test/unit/report/text_test.cpp \
	test/unit/simulator/fiber.hpp \
	test/unit/simulator/machine.cpp \
	test/unit/simulator/machine.hpp \
	test/unit/simulator/program.cpp \
	test/unit/simulator/program.hpp \
	test/unit/simulator/tracked_job.cpp \
	test/unit/simulator/tracked_job.hpp \
	test/unit/symbolize/function_name_test.cpp \
	test/unit/symbolize/place_test.cpp \
	test/unit/symbolize/source_test.cpp \
	test/unit/tools/command_test.cpp \
	test/unit/tools/summary_test.cpp \
	test/unit/unit.hpp \
	test/unit/util/proc_test.cpp \
	test/unit/util/seq_lock_test.cpp \
	test/unit/util/settings_test.cpp \
	test/unit/util/suppressions_test.cpp \
	test/unit/util/threads_test.cpp \
	test/unit/watch/agent/channel_test.cpp \
	test/unit/watch/agent/coordinator_test.cpp \
	test/unit/watch/agent/large_jobs.hpp \
	test/unit/watch/agent/merged_answers_test.cpp \
	test/unit/watch/agent/messages_test.cpp \
	test/unit/watch/agent/node_shm_test.cpp \
	test/unit/watch/agent/rank_states.hpp \
	test/unit/watch/agent/relay_test.cpp \
	test/unit/watch/agent/service_test.cpp \
	test/unit/watch/agent/shm_socket_test.cpp \
	test/unit/watch/agent/simulated_tree.hpp \
	test/unit/watch/agent/threaded_job.hpp \
	test/unit/watch/analysis/alike_ranks_test.cpp \
	test/unit/watch/analysis/checks.hpp \
	test/unit/watch/analysis/dead_ranks_test.cpp \
	test/unit/watch/analysis/deadlock_test.cpp \
	test/unit/watch/analysis/fixture_test.cpp \
	test/unit/watch/analysis/mismatch_test.cpp \
	test/unit/watch/analysis/network_test.cpp \
	test/unit/watch/analysis/property_test.cpp \
	test/unit/watch/analysis/snapshot_builder.hpp \
	test/unit/watch/analysis/stall_test.cpp \
	test/unit/watch/analysis/stragglers_test.cpp \
	test/unit/watch/analysis/threads_test.cpp \
	test/unit/watch/capture/capture_test.cpp \
	test/unit/watch/capture/poll_sampler_test.cpp \
	test/unit/watch/explain/compose_scale_test.cpp \
	test/unit/watch/explain/compose_test.cpp \
	test/unit/watch/explain/staged_job.cpp \
	test/unit/watch/explain/staged_job.hpp \
	test/unit/watch/schema/call_class_test.cpp \
	test/unit/watch/snapshot_draft.hpp
test_unit_unit_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/test/unit $(CHECK_CFLAGS) $(UCX_CFLAGS) \
	-DEXEUNT_SOURCE_ROOT='"$(abs_srcdir)"' \
	-DEXEUNT_SNAPSHOTS='"$(abs_srcdir)/test/unit/watch/analysis/snapshots"' \
	-DEXEUNT_COMMAND='"$(abs_builddir)/exeunt$(EXEEXT)"' \
	-DEXEUNT_DESCRIBE_PLUGIN='"$(abs_builddir)/.libs/describe.so"' \
	-DEXEUNT_SOURCE_SAMPLE='"$(abs_builddir)/$(source_sample)/sample.so"'
test_unit_unit_LDADD = libviewer.la libcore.la $(CHECK_LIBS)
EXTRA_test_unit_unit_DEPENDENCIES = describe.la exeunt$(EXEEXT) $(source_sample)/sample.so
EXTRA_DIST += test/unit/report/saved test/unit/watch/analysis/snapshots

# Optimizing these would take far longer than running them.
unoptimized_objects = $(filter-out test/unit/simulator/% test/unit/watch/analysis/%, \
	$(test_unit_unit_OBJECTS))

# Built with flags of its own, since the tests expect its debug info and its inlining.
source_sample = test/unit/symbolize/source_sample
$(source_sample)/sample.so: $(source_sample)/sample.cpp $(source_sample)/mpicxx.h
	$(AM_V_CXXLD)$(MKDIR_P) $(@D) && $(CXX) -g -O2 -fno-optimize-sibling-calls -fPIC -shared \
		-Wl,--build-id -o $@ $(srcdir)/$(source_sample)/sample.cpp
EXTRA_DIST += $(source_sample)/sample.cpp $(source_sample)/mpicxx.h
CLEANFILES += $(source_sample)/sample.so
