bin_PROGRAMS += exeunt
exeunt_SOURCES = \
	src/tools/exeunt/commands.hpp \
	src/tools/exeunt/info.cpp \
	src/tools/exeunt/main.cpp \
	src/tools/exeunt/report.cpp \
	src/tools/exeunt/run.cpp \
	src/tools/exeunt/status.cpp \
	src/tools/exeunt/summary.cpp \
	src/tools/exeunt/terminal.cpp
exeunt_LDADD = libviewer.la libcore.la
exeunt_LDFLAGS = -Wl,--gc-sections -Wl,--as-needed
