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
CLEANFILES += launcher/common.o launcher/common.cpp

# Never sanitized: a sanitizer's run-time library cannot be linked statically or into the proxy.
launcher_compile = $(CXX) -I$(srcdir)/src $(CPPFLAGS) -std=c++20 $(WARNING_FLAGS) -fPIC \
	-fvisibility=hidden -ffunction-sections -fdata-sections $(CXXFLAGS)
launcher_link = $(launcher_compile) $(LDFLAGS) -Wl,--gc-sections -Wl,--as-needed

# As one unit, for the reason that bundles.mk gives.
launcher/common.o: $(launcher_sources)
	@$(MKDIR_P) launcher && printf '#include "%s"\n' \
	    $(patsubst src/%,%,$(filter %.cpp,$(launcher_sources))) >launcher/common.cpp
	$(AM_V_CXX)$(launcher_compile) -c -o $@ launcher/common.cpp

$(launcher_programs): launcher/%: src/tools/launcher/programs/%.cpp launcher/common.o
	$(AM_V_CXXLD)$(launcher_link) $(STATIC_LDFLAGS) -o $@ $^

launcher/hydra_hook.so: src/tools/launcher/programs/hydra_hook.cpp launcher/common.o
	$(AM_V_CXXLD)$(launcher_link) -shared -static-libstdc++ -static-libgcc \
	    -Wl,--exclude-libs,ALL -o $@ $^ -ldl
