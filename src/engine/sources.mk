libexeunt_la_SOURCES += \
	src/engine/engine.cpp \
	src/engine/engine.hpp \
	src/engine/entry_point.hpp \
	src/engine/header.hpp \
	src/engine/other_mpi.cpp \
	src/engine/other_mpi.hpp

if ENGINE_OPENMPI
libexeunt_la_SOURCES += \
	src/engine/openmpi/family.cpp \
	src/engine/openmpi/traits.hpp
else
libexeunt_la_SOURCES += \
	src/engine/mpich/family.cpp \
	src/engine/mpich/traits.hpp
endif
