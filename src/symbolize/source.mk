core_sources += src/symbolize/source.hpp src/symbolize/source.cpp \
	src/symbolize/describer.hpp src/symbolize/describer.cpp \
	src/symbolize/function_name.hpp src/symbolize/function_name.cpp

# The plugin that holds libdw and hwloc. Like the core, it carries a hidden C++ library.
pkglib_LTLIBRARIES += describe.la
describe_sources = src/symbolize/plugin/describe.h src/symbolize/plugin/describe.cpp \
	src/symbolize/plugin/cores.hpp src/symbolize/plugin/cores.cpp \
	src/symbolize/plugin/debug_info.hpp src/symbolize/plugin/debug_info.cpp \
	src/symbolize/plugin/elf_file.hpp src/symbolize/plugin/elf_file.cpp \
	src/symbolize/plugin/process.hpp src/symbolize/plugin/process.cpp
describe_la_CPPFLAGS = $(AM_CPPFLAGS) $(DW_CFLAGS) $(HWLOC_CFLAGS)
describe_la_LIBADD = $(DW_LIBS) $(HWLOC_LIBS)
describe_la_LDFLAGS = -module -avoid-version -Wl,-z,nodelete -Wl,--gc-sections -Wl,--as-needed \
	-Wc,-static-libstdc++ -Wl,--version-script=$(srcdir)/src/symbolize/plugin/exports.map
EXTRA_describe_la_DEPENDENCIES = src/symbolize/plugin/exports.map
EXTRA_DIST += src/symbolize/plugin/exports.map

unit_sources += test/unit/symbolize/source_test.cpp test/unit/symbolize/function_name_test.cpp
test_unit_unit_CPPFLAGS += -DEXEUNT_DESCRIBE_PLUGIN='"$(abs_builddir)/.libs/describe.so"' \
	-DEXEUNT_SOURCE_SAMPLE='"$(abs_builddir)/test/unit/symbolize/source_sample/sample.so"'
EXTRA_test_unit_unit_DEPENDENCIES = describe.la test/unit/symbolize/source_sample/sample.so

# Built with flags of its own, since the tests expect its debug info and its inlining.
source_sample = test/unit/symbolize/source_sample/sample.cpp test/unit/symbolize/source_sample/mpicxx.h
test/unit/symbolize/source_sample/sample.so: $(source_sample)
	$(AM_V_CXXLD)$(MKDIR_P) $(@D) && $(CXX) -g -O2 -fno-optimize-sibling-calls -fPIC -shared \
		-Wl,--build-id -o $@ $(srcdir)/test/unit/symbolize/source_sample/sample.cpp
EXTRA_DIST += $(source_sample)
CLEANFILES += test/unit/symbolize/source_sample/sample.so
