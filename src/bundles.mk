# Each area is compiled as one unit. The standard headers and templates cost more than our own
# code does, so this builds several times faster than a unit for each file. Private names must
# therefore be unique within an area.
bundled_sources = $(core_sources) $(pmpi_sources) $(viewer_sources) $(command_sources) \
	$(describe_sources) $(unit_sources)
EXTRA_DIST += $(bundled_sources) src/engine/mpich src/engine/openmpi

bundle_analysis = $(filter src/watch/analysis%,$(core_sources))
bundle_compose = $(filter src/watch/explain%,$(core_sources))
bundle_agent = $(filter src/watch/agent/% src/watch/service% src/watch/status%,$(core_sources))
bundle_report = $(filter src/report/%,$(core_sources))
bundle_lifecycle = $(filter src/lifecycle/%,$(core_sources))
bundle_records = $(filter-out $(bundle_analysis) $(bundle_compose) $(bundle_agent) \
	$(bundle_report) $(bundle_lifecycle),$(core_sources))
bundle_binding = $(pmpi_sources)
bundle_viewer = $(viewer_sources)
bundle_command = $(command_sources)
bundle_describe = $(describe_sources)
bundle_core_tests = $(filter test/unit/core/%,$(unit_sources))
bundle_agent_tests = $(filter test/unit/watch/agent/%,$(unit_sources))
bundle_analysis_tests = $(filter test/unit/analysis% test/unit/simulator/%,$(unit_sources))
bundle_report_tests = $(filter-out $(bundle_core_tests) $(bundle_agent_tests) \
	$(bundle_analysis_tests),$(unit_sources))

libcore_la_SOURCES =
nodist_libcore_la_SOURCES = bundles/agent.cpp bundles/compose.cpp bundles/lifecycle.cpp \
	bundles/report.cpp bundles/analysis.cpp bundles/records.cpp
nodist_libexeunt_la_SOURCES += bundles/binding.cpp
libviewer_la_SOURCES =
nodist_libviewer_la_SOURCES = bundles/viewer.cpp
exeunt_SOURCES =
nodist_exeunt_SOURCES = bundles/command.cpp
describe_la_SOURCES =
nodist_describe_la_SOURCES = bundles/describe.cpp
nodist_test_unit_unit_SOURCES = bundles/report_tests.cpp bundles/analysis_tests.cpp \
	bundles/core_tests.cpp bundles/agent_tests.cpp

# Optimizing these would take far longer than running them.
$(patsubst %,bundles/test_unit_unit-%_tests.o,report core agent): override CXXFLAGS += -O0

bundles = $(nodist_libcore_la_SOURCES) bundles/binding.cpp $(nodist_libviewer_la_SOURCES) \
	$(nodist_exeunt_SOURCES) $(nodist_describe_la_SOURCES) $(nodist_test_unit_unit_SOURCES)
CLEANFILES += $(bundles)

# Left alone if its list has not changed. A make that `stage` starts may be here at the same time.
$(bundles): bundles/%.cpp: Makefile
	@$(MKDIR_P) bundles && printf '#include "%s"\n' \
	    $(patsubst test/unit/%,%,$(patsubst src/%,%,$(filter %.cpp,$(bundle_$*)))) >$@.$$$$ && \
	    if cmp -s $@.$$$$ $@; then rm $@.$$$$; else mv $@.$$$$ $@; fi
