include_HEADERS += include/exeunt.h include/exeunt.hpp

libexeunt_la_SOURCES += \
	src/pmpi/actions.hpp \
	src/pmpi/allocation.cpp \
	src/pmpi/attr/attributes.cpp \
	src/pmpi/attr/attributes.hpp \
	src/pmpi/coll/collectives.cpp \
	src/pmpi/coll/collectives.hpp \
	src/pmpi/coll/shares.hpp \
	src/pmpi/comm/create.cpp \
	src/pmpi/comm/create.hpp \
	src/pmpi/comm/group_collective.cpp \
	src/pmpi/comm/group_collective.hpp \
	src/pmpi/comm/world_ranks.cpp \
	src/pmpi/comm/world_ranks.hpp \
	src/pmpi/entry.cpp \
	src/pmpi/entry.hpp \
	src/pmpi/errors/abort_signal.cpp \
	src/pmpi/errors/abort_signal.hpp \
	src/pmpi/errors/arguments.cpp \
	src/pmpi/errors/arguments.hpp \
	src/pmpi/errors/causes.cpp \
	src/pmpi/errors/causes.hpp \
	src/pmpi/errors/diagnosis.cpp \
	src/pmpi/errors/diagnosis.hpp \
	src/pmpi/errors/engine_errors.cpp \
	src/pmpi/errors/engine_errors.hpp \
	src/pmpi/errors/errhandlers.cpp \
	src/pmpi/errors/errhandlers.hpp \
	src/pmpi/errors/error_classes.cpp \
	src/pmpi/errors/error_classes.hpp \
	src/pmpi/errors/error_text.cpp \
	src/pmpi/errors/error_text.hpp \
	src/pmpi/errors/errors.cpp \
	src/pmpi/errors/errors.hpp \
	src/pmpi/errors/file_errors.cpp \
	src/pmpi/errors/file_errors.hpp \
	src/pmpi/errors/own_stack.cpp \
	src/pmpi/errors/own_stack.hpp \
	src/pmpi/extensions.cpp \
	src/pmpi/handles.cpp \
	src/pmpi/handles.hpp \
	src/pmpi/init/bootstrap.cpp \
	src/pmpi/init/bootstrap.hpp \
	src/pmpi/init/engine_ops.cpp \
	src/pmpi/init/engine_ops.hpp \
	src/pmpi/init/library.cpp \
	src/pmpi/init/sessions.cpp \
	src/pmpi/init/sessions.hpp \
	src/pmpi/init/world_model.cpp \
	src/pmpi/init/world_model.hpp \
	src/pmpi/object/create.cpp \
	src/pmpi/object/create.hpp \
	src/pmpi/object/free.cpp \
	src/pmpi/object/free.hpp \
	src/pmpi/pt2pt/matched_messages.hpp \
	src/pmpi/pt2pt/messages.cpp \
	src/pmpi/pt2pt/messages.hpp \
	src/pmpi/request/backoff_wait.hpp \
	src/pmpi/request/completion.cpp \
	src/pmpi/request/completion.hpp \
	src/pmpi/request/generalized.cpp \
	src/pmpi/request/generalized.hpp \
	src/pmpi/request/exhaustion.cpp \
	src/pmpi/request/exhaustion.hpp \
	src/pmpi/request/polled_waitall.cpp \
	src/pmpi/request/polled_waitall.hpp \
	src/pmpi/request/polling.cpp \
	src/pmpi/request/polling.hpp \
	src/pmpi/request/requests.cpp \
	src/pmpi/request/requests.hpp \
	src/pmpi/rma/one_sided.cpp \
	src/pmpi/rma/one_sided.hpp \
	src/pmpi/rma/win_free.cpp \
	src/pmpi/rma/win_free.hpp

if ENGINE_OPENMPI
libexeunt_la_SOURCES += \
	src/pmpi/errors/openmpi.cpp \
	src/pmpi/fortran/openmpi.cpp
else
libexeunt_la_SOURCES += \
	src/pmpi/errors/mpich.cpp \
	src/pmpi/fortran/mpich.cpp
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
	src/generated/calls.hpp \
	src/generated/checked.cpp \
	src/generated/unchecked.hpp \
	src/generated/wrappers0.cpp \
	src/generated/wrappers1.cpp
generate = $(PYTHON) $(srcdir)/maint/generate-wrappers $(srcdir)/src/pmpi/calls.txt \
	src/generated/mpi.ii $(ENGINE_LIBRARY)

nodist_libexeunt_la_SOURCES += $(generated)
BUILT_SOURCES += $(generated)
CLEANFILES += $(generated) src/generated/mpi.ii
EXTRA_DIST += $(generator) src/pmpi/calls.txt

src/generated/mpi.ii: src/engine/header.hpp src/pmpi/calls.txt $(generator) config.h
	@$(MKDIR_P) src/generated
	$(AM_V_GEN)$(CXX) -E -dD -x c++ -w $(ENGINE_CPPFLAGS) $(srcdir)/src/engine/header.hpp -o $@ && \
	    $(generate) --output src/generated || { rm -f $@; exit 1; }

$(generated): src/generated/mpi.ii
	@test -f $@ || { rm -f src/generated/mpi.ii; $(MAKE) $(AM_MAKEFLAGS) src/generated/mpi.ii; }
