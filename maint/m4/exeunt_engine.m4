# EXEUNT_ENGINE: find the MPI that moves the data. All is learnt from its compiler wrappers.
AC_DEFUN([EXEUNT_ENGINE], [
AC_ARG_VAR([MPICC], [the engine's C wrapper (default: MPICH's)])
AC_ARG_VAR([MPICXX], [the engine's C++ wrapper (default: the one beside MPICC)])
AC_ARG_VAR([MPIFC], [the engine's Fortran wrapper (default: the one beside MPICC), or "no"])
AC_ARG_VAR([MPIEXEC], [the engine's launcher (default: the one beside MPICC)])

exeunt_chosen=$MPICC
AS_IF([test -z "$MPICC"], [AC_PATH_PROGS([MPICC], [mpicc.mpich mpicc])])
MPICC=`command -v "$MPICC"` ||
    EXEUNT_MISSING([the MPI wrapper ${exeunt_chosen:-mpicc.mpich}], [mpich libmpich-dev])
AS_CASE([$MPICC], [/*], [], [MPICC=$PWD/$MPICC])

EXEUNT_BESIDE([MPICXX], [mpicxx])
EXEUNT_BESIDE([MPIFC], [mpifort])
EXEUNT_BESIDE([MPIEXEC], [mpiexec])
dnl mpicc_abi has no launcher of its own.
AS_IF([test -z "$MPIEXEC"], [MPIEXEC=`command -v "${MPICC%/*}/mpiexec"`])
AS_IF([test -z "$MPIEXEC"], [AC_MSG_ERROR([there is no mpiexec beside $MPICC; set MPIEXEC])])

ENGINE_LANGUAGES=
EXEUNT_WRAPPER([C], [$MPICC], [gcc cc])
AS_IF([test -z "$ENGINE_C_COMPILER"], [AC_MSG_ERROR(["$MPICC -show" did not give a command])])
EXEUNT_WRAPPER([CXX], [$MPICXX], [g++ c++])
EXEUNT_WRAPPER([Fortran], [$MPIFC], [gfortran])
AC_SUBST([ENGINE_LANGUAGES])

EXEUNT_ENGINE_HEADER
EXEUNT_ENGINE_LIBRARY_FILE
AS_IF([test -z "$exeunt_chosen" && test "$engine_family" = openmpi],
    [AC_MSG_ERROR([the default engine, MPICH, was not found (Debian package: mpich libmpich-dev).
To build on Open MPI, give MPICC=$MPICC])])
])

# EXEUNT_BESIDE(VARIABLE, TOOL): mpicc.mpich goes with mpiexec.mpich, and so on.
AC_DEFUN([EXEUNT_BESIDE], [
AS_CASE([$$1],
    [no], [$1=],
    [""], [$1=`command -v "${MPICC%/*}/$2${MPICC@%:@@%:@*/mpicc}"`],
    [exeunt_tool=`command -v "$$1"` || AC_MSG_ERROR([$1=$$1 was not found])
     AS_CASE([$exeunt_tool], [/*], [$1=$exeunt_tool], [$1=$PWD/$exeunt_tool])])
])

# EXEUNT_WRAPPER(LANGUAGE, WRAPPER, OTHER-COMPILERS): split what "WRAPPER -show" prints into
# ENGINE_<LANGUAGE>_COMPILER, _COMPILE and _LINK. The compiler is empty if there is none.
AC_DEFUN([EXEUNT_WRAPPER], [
AC_MSG_CHECKING([for the engine's $1 compiler])
ENGINE_$1_COMPILER= ENGINE_$1_COMPILE= ENGINE_$1_LINK=
AS_IF([test -n "$2" && exeunt_shown=`"$2" -show 2>&AS_MESSAGE_LOG_FD`], [
    AS_CASE([$exeunt_shown], [*/exeunt/*-lmpi*],
        [AC_MSG_ERROR([$2 is Exeunt's own wrapper; set MPICC to the engine's])])
    eval "set -- $exeunt_shown"
    dnl Conda's wrappers name a compiler that is a separate package.
    for exeunt_word in "$[1]" $3; do
        command -v "$exeunt_word" >/dev/null && ENGINE_$1_COMPILER=$exeunt_word && break
    done
    shift
    exeunt_last=
    for exeunt_word; do
        AS_CASE([$exeunt_last:$exeunt_word],
            [-Xlinker:* | *:-Xlinker | *:-[[Ll]]* | *:-Wl,*],
                [AS_VAR_APPEND([ENGINE_$1_LINK], [" $exeunt_word"])],
            [*:-pthread],
                [AS_VAR_APPEND([ENGINE_$1_LINK], [" $exeunt_word"])
                 AS_VAR_APPEND([ENGINE_$1_COMPILE], [" $exeunt_word"])],
            dnl Left over from the build of Debian's package.
            [*:-O[[0-9]] | *:-ffile-prefix-map=*], [],
            [AS_CASE(["$ENGINE_$1_COMPILE "], [*" $exeunt_word "*], [],
                [AS_VAR_APPEND([ENGINE_$1_COMPILE], [" $exeunt_word"])])])
        exeunt_last=$exeunt_word
    done])
AS_IF([test -n "$ENGINE_$1_COMPILER"],
    [ENGINE_LANGUAGES="${ENGINE_LANGUAGES:+$ENGINE_LANGUAGES }$1"])
AC_MSG_RESULT([${ENGINE_$1_COMPILER:-none}])
AC_SUBST([ENGINE_$1_COMPILER])
AC_SUBST([ENGINE_$1_COMPILE])
AC_SUBST([ENGINE_$1_LINK])
])

# EXEUNT_ENGINE_HEADER: how to include mpi.h, where it is, and whose it is.
AC_DEFUN([EXEUNT_ENGINE_HEADER], [
AC_MSG_CHECKING([which MPI the engine is])
ENGINE_CPPFLAGS="-DMPICH_SKIP_MPICXX -DOMPI_SKIP_MPICXX"
for exeunt_word in $ENGINE_C_COMPILE; do
    AS_CASE([$exeunt_word],
        [-I/usr/include], [],
        [-I*], [AS_VAR_APPEND([ENGINE_CPPFLAGS], [" -isystem ${exeunt_word@%:@-I}"])],
        [-D*], [AS_VAR_APPEND([ENGINE_CPPFLAGS], [" $exeunt_word"])])
done
cat >conftest.c <<'END'
#include <mpi.h>
#if defined MPI_ABI_VERSION
exeunt_engine "abi|MPI standard ABI|" MPI_ABI_VERSION . MPI_ABI_SUBVERSION
#elif defined OPEN_MPI
exeunt_engine "openmpi|Open MPI|" OMPI_MAJOR_VERSION . OMPI_MINOR_VERSION . OMPI_RELEASE_VERSION
#elif defined I_MPI_VERSION
exeunt_engine "mpich|Intel MPI|" I_MPI_VERSION
#elif defined MPICH_VERSION
exeunt_engine "mpich|MPICH|" MPICH_VERSION
#endif
END
$CC -E $ENGINE_CPPFLAGS conftest.c >conftest.i 2>&AS_MESSAGE_LOG_FD ||
    EXEUNT_MISSING([the mpi.h of $MPICC], [libmpich-dev or libopenmpi-dev])
exeunt_found=`$SED -n '/^@%:@/d; /^exeunt_engine /,$ { s/^exeunt_engine //; p; }' conftest.i | tr -d '"\n'`
ENGINE_HEADER=`$SED -n 's|^@%:@ 1 "\(.*/mpi\.h\)".*|\1|p' conftest.i | $SED 1q`
rm -f conftest.c conftest.i
AS_IF([test -z "$exeunt_found"],
    [AC_MSG_ERROR([$MPICC is not of MPICH's family, Open MPI's, or the standard ABI])])
engine_family=${exeunt_found%%|*}
ENGINE_NAME=`AS_ECHO(["$exeunt_found"]) | cut -d '|' -f 2`
ENGINE_VERSION=`AS_ECHO(["$exeunt_found"]) | cut -d '|' -f 3 | tr -d ' '`
AC_MSG_RESULT([$ENGINE_NAME $ENGINE_VERSION])

AM_CONDITIONAL([ENGINE_MPICH], [test "$engine_family" = mpich])
AM_CONDITIONAL([ENGINE_OPENMPI], [test "$engine_family" = openmpi])
AM_CONDITIONAL([ENGINE_ABI], [test "$engine_family" = abi])
AC_SUBST([ENGINE_FAMILY], [$engine_family])
AC_SUBST([ENGINE_CPPFLAGS])
AC_SUBST([ENGINE_HEADER])
AC_SUBST([ENGINE_NAME])
AC_SUBST([ENGINE_VERSION])
AC_DEFINE_UNQUOTED([EXEUNT_ENGINE_NAME], ["$ENGINE_NAME"], [The engine's name.])
AC_DEFINE_UNQUOTED([EXEUNT_ENGINE_VERSION], ["$ENGINE_VERSION"], [The version in its mpi.h.])
])

# EXEUNT_ENGINE_LIBRARY_FILE: ask the linker which library defines PMPI_Init.
AC_DEFUN([EXEUNT_ENGINE_LIBRARY_FILE], [
AC_MSG_CHECKING([for the engine's library])
AS_ECHO(['char PMPI_Init(void); int main(void) { return PMPI_Init(); }']) >conftest.c
LC_ALL=C $CC conftest.c -o conftest $ENGINE_C_LINK -Wl,--trace-symbol=PMPI_Init >conftest.out 2>&1
cat conftest.out >&AS_MESSAGE_LOG_FD
exeunt_found=`$SED -n 's|^\(.*: \)\{0,1\}\(/.*\): .*definition of PMPI_Init$|\2|p' conftest.out`
rm -f conftest conftest.c conftest.out
ENGINE_SONAME=`$OBJDUMP -p "$exeunt_found" 2>/dev/null | $SED -n 's/^ *SONAME *//p'`
AS_IF([test -z "$ENGINE_SONAME"],
    [AC_MSG_ERROR([$MPICC does not link a shared MPI library; see config.log])])
dnl By its soname, so that an upgrade of the engine does not break the path.
exeunt_found=`realpath "$exeunt_found"`
ENGINE_LIBRARY=${exeunt_found%/*}/$ENGINE_SONAME
AC_MSG_RESULT([$ENGINE_LIBRARY])

AC_SUBST([ENGINE_LIBRARY])
AC_SUBST([ENGINE_SONAME])
AC_DEFINE_UNQUOTED([EXEUNT_ENGINE_LIBRARY], ["$ENGINE_LIBRARY"], [The engine, for dlopen.])
AC_DEFINE_UNQUOTED([EXEUNT_ENGINE_SONAME], ["$ENGINE_SONAME"], [The engine's soname.])
])
