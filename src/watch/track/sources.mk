libcore_la_SOURCES += \
	src/watch/track/collective_log.cpp \
	src/watch/track/collective_log.hpp \
	src/watch/track/ledger.cpp \
	src/watch/track/ledger.hpp \
	src/watch/track/requests.cpp \
	src/watch/track/requests.hpp \
	src/watch/track/slot.cpp \
	src/watch/track/slot.hpp \
	src/watch/track/wait_record.hpp
