# mpiexec, `exeunt run`, and what they put on each node. install-tools installs these.
launcher_sources = \
	src/tools/launcher/elf_file.cpp \
	src/tools/launcher/elf_file.hpp \
	src/tools/launcher/forwarded_settings.cpp \
	src/tools/launcher/forwarded_settings.hpp \
	src/tools/launcher/hydra.cpp \
	src/tools/launcher/hydra.hpp \
	src/tools/launcher/injection.cpp \
	src/tools/launcher/injection.hpp \
	src/tools/launcher/installation.cpp \
	src/tools/launcher/installation.hpp \
	src/tools/launcher/linkage.cpp \
	src/tools/launcher/linkage.hpp \
	src/tools/launcher/mca_parameters.cpp \
	src/tools/launcher/mca_parameters.hpp \
	src/tools/launcher/open_mpi.cpp \
	src/tools/launcher/open_mpi.hpp \
	src/tools/launcher/process.cpp \
	src/tools/launcher/process.hpp \
	src/tools/launcher/text.cpp \
	src/tools/launcher/text.hpp
EXTRA_DIST += $(launcher_sources) src/tools/launcher/programs

launcher_programs = launcher/mpiexec launcher/run launcher/exec_agent launcher/hydra_pmi_proxy
noinst_DATA += $(launcher_programs) launcher/hydra_hook.so
launcher_objects = $(patsubst src/tools/%.cpp,%.o,$(filter %.cpp,$(launcher_sources)))
CLEANFILES += $(launcher_objects)

# Never sanitized: a sanitizer's run-time library cannot be linked statically or into the proxy.
launcher_compile = $(CXX) -I$(srcdir)/src $(CPPFLAGS) -std=c++20 $(WARNING_FLAGS) -fPIC \
	-fvisibility=hidden -ffunction-sections -fdata-sections $(CXXFLAGS)
launcher_link = $(launcher_compile) $(LDFLAGS) -Wl,--gc-sections -Wl,--as-needed

# Built again when any header changes, since Automake does not track these objects.
$(launcher_objects): launcher/%.o: src/tools/launcher/%.cpp $(filter %.hpp,$(launcher_sources))
	$(AM_V_CXX)$(MKDIR_P) launcher && $(launcher_compile) -c -o $@ $<

$(launcher_programs): launcher/%: src/tools/launcher/programs/%.cpp $(launcher_objects)
	$(AM_V_CXXLD)$(launcher_link) $(STATIC_LDFLAGS) -o $@ $^

launcher/hydra_hook.so: src/tools/launcher/programs/hydra_hook.cpp $(launcher_objects)
	$(AM_V_CXXLD)$(launcher_link) -shared -static-libstdc++ -static-libgcc \
	    -Wl,--exclude-libs,ALL -o $@ $^ -ldl
