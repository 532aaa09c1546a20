include_HEADERS += include/exeunt.h include/exeunt.hpp

binding_sources += \
	src/binding/actions.hpp \
	src/binding/allocation.cpp \
	src/binding/attributes.cpp \
	src/binding/attributes.hpp \
	src/binding/bootstrap.cpp \
	src/binding/bootstrap.hpp \
	src/binding/collectives.cpp \
	src/binding/collectives.hpp \
	src/binding/completion.cpp \
	src/binding/completion.hpp \
	src/binding/engine_port.cpp \
	src/binding/engine_port.hpp \
	src/binding/entry.cpp \
	src/binding/entry.hpp \
	src/binding/errhandlers.cpp \
	src/binding/errhandlers.hpp \
	src/binding/errors.cpp \
	src/binding/errors.hpp \
	src/binding/extensions.cpp \
	src/binding/freeing.cpp \
	src/binding/freeing.hpp \
	src/binding/generalized.cpp \
	src/binding/generalized.hpp \
	src/binding/handles.cpp \
	src/binding/handles.hpp \
	src/binding/library.cpp \
	src/binding/making.cpp \
	src/binding/making.hpp \
	src/binding/meetings.cpp \
	src/binding/meetings.hpp \
	src/binding/messages.cpp \
	src/binding/messages.hpp \
	src/binding/one_sided.cpp \
	src/binding/one_sided.hpp \
	src/binding/patient_wait.hpp \
	src/binding/polled_waitall.cpp \
	src/binding/polled_waitall.hpp \
	src/binding/quick.hpp \
	src/binding/requests.cpp \
	src/binding/requests.hpp \
	src/binding/sessions.cpp \
	src/binding/sessions.hpp \
	src/binding/shortcuts.hpp \
	src/binding/teams.cpp \
	src/binding/teams.hpp \
	src/binding/window_gate.cpp \
	src/binding/window_gate.hpp \
	src/binding/world_model.cpp \
	src/binding/world_model.hpp \
	src/binding/world_ranks.cpp \
	src/binding/world_ranks.hpp \
	src/engine/engine.cpp \
	src/engine/engine.hpp \
	src/engine/entry_point.hpp \
	src/engine/header.hpp \
	src/engine/other_mpi.cpp \
	src/engine/other_mpi.hpp

if ENGINE_OPENMPI
binding_sources += \
	src/engine/openmpi/family.cpp \
	src/engine/openmpi/languages.cpp \
	src/engine/openmpi/traits.hpp
else
binding_sources += \
	src/engine/mpich/family.cpp \
	src/engine/mpich/languages.cpp \
	src/engine/mpich/traits.hpp
endif

generator = \
	maint/generate-wrappers \
	maint/wrappers/__init__.py \
	maint/wrappers/emit.py \
	maint/wrappers/engine.py \
	maint/wrappers/table.py
generated = \
	src/generated/api.cpp \
	src/generated/api.hpp \
	src/generated/wrappers0.cpp \
	src/generated/wrappers1.cpp
generate = $(PYTHON) $(srcdir)/maint/generate-wrappers $(srcdir)/src/binding/calls.txt \
	src/generated/mpi.ii $(ENGINE_LIBRARY)

nodist_libexeunt_la_SOURCES += $(generated)
BUILT_SOURCES += $(generated)
CLEANFILES += $(generated) src/generated/mpi.ii
EXTRA_DIST += $(generator) src/binding/calls.txt

src/generated/mpi.ii: src/engine/header.hpp src/binding/calls.txt $(generator) config.h
	@$(MKDIR_P) src/generated
	$(AM_V_GEN)$(CXX) -E -dD -x c++ -w $(ENGINE_CPPFLAGS) $(srcdir)/src/engine/header.hpp -o $@ && \
	    $(generate) --output src/generated || { rm -f $@; exit 1; }

$(generated): src/generated/mpi.ii
	@test -f $@ || { rm -f src/generated/mpi.ii; $(MAKE) $(AM_MAKEFLAGS) src/generated/mpi.ii; }
