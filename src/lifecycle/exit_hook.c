/* A library that is loaded only at exit, for the place of its destructor. See exit.cpp. */

/* NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): the core sets it */
__attribute__((visibility("default"))) void (*exeunt_on_unload)(void);

__attribute__((destructor)) static void on_unload(void) {
    if (exeunt_on_unload) exeunt_on_unload();
}
