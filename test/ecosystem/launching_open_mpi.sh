# shellcheck shell=bash
# mpiexec over Open MPI's launchers, and their ways to describe a job.
#
# ranks: 0
# needs: !sanitizer openmpi
# timeout: 120
# run: environment_flags
# run: app_file
# run: program_search
# run: other_node
# run: daemons_that_start_daemons
# run: settings_on_other_node
# run: site_variable_list
# run: sanitized_with_variable_list
# run: users_exec_agent
# run: child_of_singleton
# run: site_fixes_the_agent
# needs: openmpi4
# shellcheck source=test/ecosystem/launching.bash
. "$(dirname "$0")/launching.bash"

test_name=$1
export HOME=$PWD # for the user's parameter files
mkdir -p .openmpi .prte

is_orte() {
    [[ $(mpiexec --version) != *'Open MPI) '[5-9]* ]]
}

# Open MPI 5's daemons refuse the loopback device. So the test starts again in a network namespace
# of its own, with a device that leads nowhere.
enter_network_namespace() {
    if [[ -z ${IN_NETWORK_NAMESPACE-} ]]; then
        need ip
        unshare -rn ip link add type veth || skip 'needs a network namespace'
        IN_NETWORK_NAMESPACE=1 exec unshare -rn bash -euo pipefail "$0" "$test_name"
    fi
    ip link add veth0 type veth peer name veth1
    ip address add 192.0.2.1/24 dev veth0
    for device in lo veth0 veth1; do ip link set $device up; done
}

# Lets -H name 127.0.0.2 and its neighbours as other nodes. A test calls this first.
use_other_nodes() {
    write_ssh
    unset LD_LIBRARY_PATH
    if is_orte; then
        export OMPI_MCA_plm_rsh_agent=$PWD/ssh
    else
        enter_network_namespace
        export PRTE_MCA_plm_ssh_agent=$PWD/ssh
    fi
}

environment_flags() {
    prints "libm.so.6:$prefix" mpiexec -x LD_PRELOAD=libm.so.6 -n 1 printenv LD_PRELOAD
    prints "libm.so.6:$prefix" mpiexec -n 1 true : -x LD_PRELOAD=libm.so.6 -n 1 printenv LD_PRELOAD
}

app_file() {
    build_pinned
    echo '-x LD_PRELOAD=libm.so.6 -n 1 ./pinned' >job
    on_exeunt mpiexec --app job
    echo '-n 1 ./pinned' >>job
    on_exeunt mpiexec --app job
}

program_search() {
    build_pinned
    on_exeunt mpiexec -n 1 pinned
    mkdir tools
    mv pinned tools
    on_exeunt mpiexec --path "$PWD/tools" -n 1 pinned
    on_exeunt mpiexec -wdir tools -n 1 pinned
    PATH=$PWD/tools:$PATH on_exeunt mpiexec -n 1 pinned
    cp tools/pinned tools/sleep # a namesake of a program in /usr/bin
    PATH=$PWD/tools:$PATH on_exeunt mpiexec --noprefix -n 1 sleep
}

other_node() {
    use_other_nodes
    build_pinned_with_site_library
    on_exeunt mpiexec -H 127.0.0.2:2 -n 2 ./pinned
    on_exeunt mpiexec -H 127.0.0.2:2 -n 1 ./pinned : -H 127.0.0.2:2 -n 1 ./pinned
    prints libexeunt mpiexec -H 127.0.0.2:2 -n 1 true : -H 127.0.0.2:2 -n 1 printenv LD_PRELOAD
}

# As in a large job, where the daemons start one another in a tree.
daemons_that_start_daemons() {
    use_other_nodes
    export OMPI_MCA_routed_radix=1 PRTE_MCA_rml_base_radix=1
    local output
    output=$(EXEUNT_LEAKS=report mpiexec -H 127.0.0.2,127.0.0.3,127.0.0.4 -n 3 \
        printenv LD_PRELOAD EXEUNT_LEAKS)
    [[ $(grep -c -e libexeunt -e '^report$' <<<"$output") == 6 ]] || fail "the ranks had: $output"
}

settings_on_other_node() {
    use_other_nodes
    # shellcheck disable=SC2016
    export EXEUNT_REPORT_DIR='a b;c=d "$(e)" `f` %41+é'\'
    local launch=(mpiexec -H 127.0.0.2:2)
    prints "$EXEUNT_REPORT_DIR" "${launch[@]}" -n 1 printenv EXEUNT_REPORT_DIR
    prints chosen "${launch[@]}" -x EXEUNT_REPORT_DIR=chosen -n 1 printenv EXEUNT_REPORT_DIR
}

site_variable_list() {
    use_other_nodes
    build_pinned
    local launch=(mpiexec -H 127.0.0.2:2 -n 1)
    OMPI_MCA_mca_base_env_list=SITE=centre on_exeunt "${launch[@]}" ./pinned
    echo 'mca_base_env_list = SITE=centre;LD_PRELOAD=libm.so.6' >.openmpi/mca-params.conf
    on_exeunt "${launch[@]}" ./pinned
    prints centre "${launch[@]}" printenv SITE
    prints "libm.so.6:$prefix" "${launch[@]}" printenv LD_PRELOAD
}

# Open MPI cuts the value of a listed variable at "=", so ASAN_OPTIONS cannot travel in the list.
sanitized_with_variable_list() {
    use_other_nodes
    echo 'const char *__asan_default_options(void) { return "detect_leaks=0"; }' >options.c
    build_pinned -fsanitize=address options.c
    OMPI_MCA_mca_base_env_list=SITE=centre on_exeunt mpiexec -H 127.0.0.2 -n 1 ./pinned
}

with_users_agent() {
    prints 'the agent got hello' "$@"
    on_exeunt "$@"
}

users_exec_agent() {
    use_other_nodes
    build_pinned
    # shellcheck disable=SC2016
    printf '%s\n' '#!/bin/sh' 'echo "the agent got $1"' shift 'exec "$@"' >agent
    chmod +x agent
    local agent="$PWD/agent hello"
    if is_orte; then
        OMPI_MCA_orte_fork_agent=$agent with_users_agent mpiexec -n 1 ./pinned
        with_users_agent mpiexec --mca orte_fork_agent "$agent" -n 1 ./pinned
        echo "orte_fork_agent = $agent" >.openmpi/mca-params.conf
    else
        PRTE_MCA_odls_base_exec_agent=$agent with_users_agent mpiexec -n 1 ./pinned
        with_users_agent mpiexec --prtemca odls_base_exec_agent "$agent" -n 1 ./pinned
        with_users_agent mpiexec --runtime-options "exec-agent=$agent" -n 1 ./pinned
        echo "odls_base_exec_agent = $agent" >.prte/mca-params.conf
    fi
    with_users_agent mpiexec -n 1 ./pinned
    with_users_agent mpiexec -H 127.0.0.2 -n 1 ./pinned
}

# The parent links Exeunt, and env -u leaves it no preload to pass on.
child_of_singleton() {
    build_pinned
    mpicc "$programs/leak.c" -o parent
    # Open MPI 5 looks for its daemon on PATH, and that has a switch of its own for root.
    export PATH=$PATH:${ENGINE_MPICC%/*} PRTE_ALLOW_RUN_AS_ROOT=1 PRTE_ALLOW_RUN_AS_ROOT_CONFIRM=1
    on_exeunt exeunt run env -u LD_PRELOAD ./parent ./pinned
}

# The override file wins over our agent, so the variables are forwarded instead.
site_fixes_the_agent() {
    use_other_nodes
    build_pinned
    mkdir etc
    echo 'orte_fork_agent = env' >etc/openmpi-mca-params-override.conf
    export OPAL_SYSCONFDIR=$PWD/etc
    on_exeunt mpiexec -n 1 ./pinned
    prints libexeunt mpiexec -H 127.0.0.2:2 -n 1 true : -H 127.0.0.2:2 -n 1 printenv LD_PRELOAD
    echo 'mca_base_env_list = SITE=centre' >etc/openmpi-mca-params.conf
    prints centre mpiexec -H 127.0.0.2 -n 1 printenv SITE LD_PRELOAD
}

"$test_name"
echo passed
