# The wrappers, the launcher, and the two libraries that stand in for the engine's.
EXTRA_DIST += \
	src/tools/anchor.c \
	src/tools/exeunt.pc.in \
	src/tools/install-tools \
	src/tools/modulefile.in \
	src/tools/mpicc.in

noinst_DATA = src/tools/anchor.o src/tools/facade.so
CLEANFILES += $(noinst_DATA) src/tools/engine-stub.so

include src/tools/launcher/launcher.mk

src/tools/anchor.o: src/tools/anchor.c
	$(AM_V_CC)$(CC) -fPIC -c -o $@ $(srcdir)/src/tools/anchor.c

# The facade is empty. It has the engine's soname, and needs the core and then the engine. Only by
# an absolute path can it need a library of its own soname, so it links a stub named by that path.
empty_library = $(CC) -shared -nostdlib -fPIC -x c /dev/null -x none

src/tools/engine-stub.so: Makefile
	$(AM_V_CCLD)$(empty_library) -Wl,-soname,$(ENGINE_LIBRARY) -o $@

src/tools/facade.so: libexeunt.la src/tools/engine-stub.so
	$(AM_V_CCLD)$(empty_library) -Wl,-soname,$(ENGINE_SONAME) -Wl,-rpath,'$$ORIGIN/../..' \
	    -Wl,--no-as-needed .libs/libexeunt.so src/tools/engine-stub.so -o $@

install_tools = DESTDIR='$(DESTDIR)' prefix='$(prefix)' bindir='$(bindir)' libdir='$(libdir)' \
	includedir='$(includedir)' datadir='$(datadir)' mandir='$(mandir)' \
	pkglibexecdir='$(pkglibexecdir)' $(srcdir)/src/tools/install-tools

install-exec-local: $(noinst_DATA)
	$(install_tools) install

uninstall-local: $(noinst_DATA)
	$(install_tools) uninstall
