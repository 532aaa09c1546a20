# The collector of one rank frees a window that the other ranks still hold.
using MPI

function make_field(comm)
    return MPI.Win_create(zeros(16), comm)
end

@noinline function run_step(comm, kept)
    field = make_field(comm)
    MPI.Comm_rank(comm) == 0 || push!(kept, field)
    return nothing
end

function main()
    MPI.Init(threadlevel = Symbol(get(ARGS, 1, "serialized")))
    comm, kept = MPI.COMM_WORLD, MPI.Win[]
    run_step(comm, kept)
    GC.gc()
    total = MPI.Allreduce(1, +, comm)
    foreach(MPI.free, kept)
    MPI.Finalize()
    println("passed, with $total ranks")
end

main()
