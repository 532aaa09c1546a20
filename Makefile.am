ACLOCAL_AMFLAGS = -I maint/m4

AM_CPPFLAGS = -I$(srcdir)/src -I$(builddir)/src -I$(srcdir)/include $(ASSERTION_FLAGS)
common_flags = $(WARNING_FLAGS) $(SANITIZER_FLAGS) -pthread -fvisibility=hidden -fno-plt \
	-ffunction-sections -fdata-sections
AM_CFLAGS = $(common_flags)
AM_CXXFLAGS = -std=c++20 $(common_flags) -fvisibility-inlines-hidden $(pch_flags)

# The fragments below append to these.
bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
lib_LTLIBRARIES = libexeunt.la
pkglib_LTLIBRARIES =
noinst_LTLIBRARIES = libcore.la
check_LTLIBRARIES =
include_HEADERS =
noinst_HEADERS =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = .ci .clang-format .clang-tidy .flake8

# Everything that does not include mpi.h. It is the same for every engine.
libcore_la_SOURCES =
libcore_la_CPPFLAGS = $(AM_CPPFLAGS) $(UCX_CFLAGS)
libcore_la_CXXFLAGS = $(AM_CXXFLAGS)

# The library in every rank. It is preloaded into other processes too, and conda and Julia bring
# their own libstdc++, so it carries a hidden copy and needs only libc, libm and libgcc_s.
libexeunt_la_SOURCES =
nodist_libexeunt_la_SOURCES =
libexeunt_la_CPPFLAGS = $(AM_CPPFLAGS) $(ENGINE_CPPFLAGS)
# An exported function's frame must outlive its last call, which is told where that frame is.
libexeunt_la_CXXFLAGS = $(AM_CXXFLAGS) -fno-optimize-sibling-calls
libexeunt_la_LIBADD = libcore.la
libexeunt_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,nodelete -Wl,--gc-sections -Wl,--as-needed \
	-Wc,-static-libstdc++ -Wl,--exclude-libs,libstdc++.a \
	-Wl,--version-script=$(srcdir)/src/exports.map
if !SANITIZED
libexeunt_la_LDFLAGS += -Wl,-z,defs
endif
EXTRA_libexeunt_la_DEPENDENCIES = src/exports.map
EXTRA_DIST += src/exports.map

include src/util/sources.mk
include src/symbolize/sources.mk
include src/report/sources.mk
include src/engine/sources.mk
include src/watch/schema/sources.mk
include src/watch/track/sources.mk
include src/objects/sources.mk
include src/watch/analysis/sources.mk
include src/watch/explain/sources.mk
include src/watch/capture/sources.mk
include src/watch/agent/sources.mk
include src/lifecycle/sources.mk
include src/deferred_free/sources.mk
include src/pmpi/sources.mk
include src/check/sources.mk
include src/tools/exeunt.mk
include doc/man/man.mk
include src/tools/tools.mk
include test/test.mk
include test/unit/sources.mk
include test/fuzz/fuzz.mk
include test/bench/bench.mk
include src/pch.mk

# No list names the tests, the manual's pages or the maintainer's tools, so whole folders go into
# the tarball, less what a build in the source tree leaves in them.
dist-hook:
	cd $(srcdir) && tar -cf - --exclude=aux --exclude='.?*' --exclude='*.o' --exclude='*.l[ao]' \
	    --exclude='*~' --exclude=__pycache__ --exclude=test/unit/unit *.md doc maint test | \
	    (cd $(abs_builddir)/$(distdir) && tar -xf - --skip-old-files)
