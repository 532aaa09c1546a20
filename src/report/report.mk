core_sources += \
	src/report/json.cpp \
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
	src/report/text.cpp \
	src/report/wording.cpp \
	src/report/wording.hpp

unit_sources += \
	test/unit/report/publish_test.cpp \
	test/unit/report/support.cpp \
	test/unit/report/support.hpp \
	test/unit/util/settings_test.cpp \
	test/unit/report/text_test.cpp
test_unit_unit_CPPFLAGS += -DEXEUNT_SOURCE_ROOT='"$(abs_srcdir)"'
