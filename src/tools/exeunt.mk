# What only the command needs, and so stays out of the library in every rank.
viewer_sources = \
	src/report/viewer/graph.cpp \
	src/report/viewer/graph.hpp \
	src/report/viewer/html.cpp \
	src/report/viewer/html.hpp \
	src/report/viewer/load.cpp \
	src/report/viewer/load.hpp \
	src/report/viewer/markup.hpp \
	src/report/viewer/style.hpp
noinst_LTLIBRARIES += libviewer.la

bin_PROGRAMS += exeunt
command_sources = \
	src/tools/exeunt/commands.hpp \
	src/tools/exeunt/info.cpp \
	src/tools/exeunt/main.cpp \
	src/tools/exeunt/report.cpp \
	src/tools/exeunt/run.cpp \
	src/tools/exeunt/status.cpp \
	src/tools/exeunt/terminal.cpp
exeunt_LDADD = libviewer.la libcore.la
exeunt_LDFLAGS = -Wl,--gc-sections -Wl,--as-needed

unit_sources += test/unit/tools/command_test.cpp test/unit/report/html_test.cpp test/unit/report/json_test.cpp
test_unit_unit_LDADD += libviewer.la libcore.la
test_unit_unit_CPPFLAGS += -DEXEUNT_COMMAND='"$(abs_builddir)/exeunt$(EXEEXT)"'
EXTRA_test_unit_unit_DEPENDENCIES += exeunt$(EXEEXT)
EXTRA_DIST += test/unit/report/saved/version-1.json

include test/fuzz/fuzz.mk
