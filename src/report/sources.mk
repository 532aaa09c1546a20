libcore_la_SOURCES += \
	src/report/debug_log.cpp \
	src/report/debug_log.hpp \
	src/report/first_stderr.cpp \
	src/report/first_stderr.hpp \
	src/report/folding.cpp \
	src/report/folding.hpp \
	src/report/json.cpp \
	src/report/notice.hpp \
	src/report/output.cpp \
	src/report/output.hpp \
	src/report/printable.cpp \
	src/report/printable.hpp \
	src/report/publish.cpp \
	src/report/rank_set.cpp \
	src/report/rank_set.hpp \
	src/report/report.cpp \
	src/report/report.hpp \
	src/report/schema.hpp \
	src/report/stack_text.cpp \
	src/report/stack_text.hpp \
	src/report/text.cpp \
	src/report/thread_stack.hpp \
	src/report/wording.cpp \
	src/report/wording.hpp

# What only the command needs, and so stays out of the library in every rank.
noinst_LTLIBRARIES += libviewer.la
libviewer_la_SOURCES = \
	src/report/viewer/graph.cpp \
	src/report/viewer/graph.hpp \
	src/report/viewer/html.cpp \
	src/report/viewer/html.hpp \
	src/report/viewer/load.cpp \
	src/report/viewer/load.hpp \
	src/report/viewer/tally.cpp \
	src/report/viewer/tally.hpp \
	src/report/viewer/markup.hpp \
	src/report/viewer/style.hpp
