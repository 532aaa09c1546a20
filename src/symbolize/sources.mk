libcore_la_SOURCES += \
	src/symbolize/describer.cpp \
	src/symbolize/describer.hpp \
	src/symbolize/frame_pointer.cpp \
	src/symbolize/frame_pointer.hpp \
	src/symbolize/function_name.cpp \
	src/symbolize/function_name.hpp \
	src/symbolize/source.cpp \
	src/symbolize/source.hpp

# The plugin that holds libdw and hwloc. Like the core, it carries a hidden C++ library.
pkglib_LTLIBRARIES += describe.la
describe_la_SOURCES = \
	src/symbolize/plugin/cores.cpp \
	src/symbolize/plugin/cores.hpp \
	src/symbolize/plugin/debug_info.cpp \
	src/symbolize/plugin/debug_info.hpp \
	src/symbolize/plugin/describe.cpp \
	src/symbolize/plugin/describe.h \
	src/symbolize/plugin/elf_file.cpp \
	src/symbolize/plugin/elf_file.hpp \
	src/symbolize/plugin/process.cpp \
	src/symbolize/plugin/process.hpp
describe_la_CPPFLAGS = $(AM_CPPFLAGS) $(DW_CFLAGS) $(HWLOC_CFLAGS)
describe_la_LIBADD = $(DW_LIBS) $(HWLOC_LIBS)
describe_la_LDFLAGS = -module -avoid-version -Wl,-z,nodelete -Wl,--gc-sections -Wl,--as-needed \
	-Wc,-static-libstdc++ -Wl,--version-script=$(srcdir)/src/symbolize/plugin/exports.map
EXTRA_describe_la_DEPENDENCIES = src/symbolize/plugin/exports.map
EXTRA_DIST += src/symbolize/plugin/exports.map
