libcore_la_SOURCES += \
	src/symbolize/describer.cpp \
	src/symbolize/describer.hpp \
	src/symbolize/frame.cpp \
	src/symbolize/frame.hpp \
	src/symbolize/frame_pointer.cpp \
	src/symbolize/frame_pointer.hpp \
	src/symbolize/function_name.cpp \
	src/symbolize/function_name.hpp \
	src/symbolize/place.cpp \
	src/symbolize/place.hpp \
	src/symbolize/python/interpreter.cpp \
	src/symbolize/python/interpreter.hpp \
	src/symbolize/python/line_table.cpp \
	src/symbolize/python/line_table.hpp \
	src/symbolize/python/places.cpp \
	src/symbolize/python/places.hpp \
	src/symbolize/python/shutdown.cpp \
	src/symbolize/python/shutdown.hpp \
	src/symbolize/return_address.hpp \
	src/symbolize/runtimes/bindings.cpp \
	src/symbolize/runtimes/bindings.hpp \
	src/symbolize/runtimes/cxx_exception.cpp \
	src/symbolize/runtimes/cxx_exception.hpp \
	src/symbolize/runtimes/julia.cpp \
	src/symbolize/runtimes/julia.hpp \
	src/symbolize/runtimes/memory.hpp \
	src/symbolize/source.cpp \
	src/symbolize/source.hpp \
	src/symbolize/source_text.cpp \
	src/symbolize/source_text.hpp \
	src/symbolize/thread.cpp \
	src/symbolize/thread.hpp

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
	src/symbolize/plugin/process.hpp \
	src/util/process/proc.cpp
describe_la_CPPFLAGS = $(AM_CPPFLAGS) $(DW_CFLAGS) $(HWLOC_CFLAGS)
describe_la_LIBADD = $(DW_LIBS) $(HWLOC_LIBS)
describe_la_LDFLAGS = -module -avoid-version -Wl,-z,nodelete -Wl,--gc-sections -Wl,--as-needed \
	-Wc,-static-libstdc++ -Wl,--version-script=$(srcdir)/src/symbolize/plugin/exports.map
EXTRA_describe_la_DEPENDENCIES = src/symbolize/plugin/exports.map
EXTRA_DIST += src/symbolize/plugin/exports.map
