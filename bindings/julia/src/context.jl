# One C context for each choice of device, thread count and scratch cap, kept for the life of the process.

const CONTEXTS = Dict{Tuple{Symbol,Int,Int,Int},Handle{C.medvox_context}}()
const CONTEXTS_LOCK = ReentrantLock()

# `gpu` is the GPU that holds the arrays, or nothing.
function parse_device(device, gpu)
    device === nothing && return :auto, 0
    parts = match(r"^(?:cpu|(cuda)(?::([0-9]{1,6}))?)\z", string(device))
    parts === nothing && refuse("device is $(shown(device)), but must be nothing, \"cpu\", \"cuda\" or \"cuda:N\"")
    parts[1] === nothing && return :cpu, 0
    return :cuda, parts[2] === nothing ? @something(gpu, default_gpu()) : parse(Int, parts[2])
end

function context(wanted, gpu, threads, cap)
    device, device_id = parse_device(wanted, gpu)
    threads = integer("threads", something(threads, 0), 0)
    max_device_bytes = integer("max_device_bytes", something(cap, 0), 0)
    return @lock CONTEXTS_LOCK get!(CONTEXTS, (device, device_id, threads, max_device_bytes)) do
        options = pack(C.medvox_context_options; device, device_id, threads, max_device_bytes)
        owned(place -> checked(C.medvox_context_new, options, place), C.medvox_context, C.medvox_context_free)
    end
end

# The count may include a GPU for which the library has no kernels. A context for that one is refused.
function is_usable(gpu)
    try
        context("cuda", gpu, nothing, nothing)
        return true
    catch failure
        failure isa Error || rethrow()
        return false
    end
end

usable_gpus() = filter(is_usable, 0:Int(C.medvox_gpu_count())-1)

# If none is usable it is 0, whose use then gives the reason.
default_gpu() = get(usable_gpus(), 1, 0)

contexts() = @lock CONTEXTS_LOCK collect(values(CONTEXTS))

"""
    devices() -> Vector{String}

The values that `device` can take here: `"cpu"`, then `"cuda:N"` for each GPU that can run the kernels.
"""
devices() = String["cpu"; ["cuda:$number" for number in usable_gpus()]]

"""
    device_bytes() -> Int

The bytes of device memory that the library holds now, as scratch for later calls.
"""
device_bytes() = Int(sum(C.medvox_context_device_bytes, contexts(); init = 0))

"""
    release_memory()

Gives back the device memory that no running call uses.
"""
release_memory() = foreach(held -> checked(C.medvox_context_release_memory, held), contexts())
