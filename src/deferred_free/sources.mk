libcore_la_SOURCES += \
	src/deferred_free/deferred_free.cpp \
	src/deferred_free/deferred_free.hpp \
	src/deferred_free/deferrer.cpp \
	src/deferred_free/deferrer.hpp \
	src/deferred_free/participant.cpp \
	src/deferred_free/participant.hpp \
	src/deferred_free/protocol.hpp \
	src/deferred_free/window.cpp \
	src/deferred_free/window.hpp
