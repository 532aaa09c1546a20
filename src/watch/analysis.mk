core_sources += src/watch/schema/snapshot.hpp src/watch/analysis/analysis.hpp src/watch/analysis/analysis.cpp \
	src/watch/analysis/blame.hpp src/watch/analysis/blame.cpp \
	src/watch/analysis/buckets.hpp \
	src/watch/analysis/divergence.hpp src/watch/analysis/divergence.cpp \
	src/watch/analysis/graph.hpp src/watch/analysis/graph.cpp \
	src/watch/analysis/groups.hpp src/watch/analysis/groups.cpp \
	src/watch/analysis/locks.hpp src/watch/analysis/locks.cpp \
	src/watch/analysis/messages.hpp src/watch/analysis/messages.cpp \
	src/watch/analysis/mismatch.hpp src/watch/analysis/mismatch.cpp \
	src/watch/analysis/graph_builder.hpp src/watch/analysis/graph_builder.cpp \
	src/watch/analysis/objects.hpp src/watch/analysis/objects.cpp \
	src/watch/analysis/waits_for.hpp src/watch/analysis/waits_for.cpp

unit_sources += test/unit/watch/analysis/checks.hpp test/unit/watch/analysis/snapshot_builder.hpp \
	test/unit/watch/analysis/deadlock_test.cpp test/unit/watch/analysis/mismatch_test.cpp \
	test/unit/watch/analysis/fixture_test.cpp \
	test/unit/watch/analysis/stall_test.cpp test/unit/watch/analysis/property_test.cpp \
	test/unit/simulator/program.hpp test/unit/simulator/program.cpp \
	test/unit/simulator/machine.hpp test/unit/simulator/machine.cpp test/unit/simulator/capture.cpp
test_unit_unit_CPPFLAGS += -DEXEUNT_SNAPSHOTS='"$(abs_srcdir)/test/unit/watch/analysis/snapshots"'
EXTRA_DIST += test/unit/watch/analysis/snapshots

EXTRA_PROGRAMS += test/bench/analysis-scale
test_bench_analysis_scale_SOURCES = test/bench/analysis_scale.cpp
test_bench_analysis_scale_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/test/unit
test_bench_analysis_scale_LDADD = libcore.la
CLEANFILES += test/bench/analysis-scale
