# One call that reads voxels: its context, its stream and its callback.

mutable struct Watcher
    progress::Any
    failure::Union{Nothing,Some}
end

# No exception may unwind through the library, so one is kept here until the call has returned.
function report(data::Ptr{Cvoid}, share::Float64)::Int32
    watcher = unsafe_pointer_to_objref(data)::Watcher
    try
        reenable_sigint(() -> watcher.progress(share))
        return 0
    catch failure
        watcher.failure = Some(failure)
        return 1
    end
end

reporter() = @cfunction(report, Int32, (Ptr{Cvoid}, Float64))

function watched(f, arguments, stream, progress)
    watcher, task = Watcher(progress, nothing), current_task()
    call = lend(C.medvox_call; stream, progress = reporter(), progress_data = pointer_from_objref(watcher))
    # A callback that yields must come back on this thread, whose CUDA context the library has set.
    sticky, task.sticky = task.sticky, true
    try
        GC.@preserve watcher disable_sigint(() -> checked(f, arguments..., call))
    catch
        watcher.failure === nothing && rethrow()
    finally
        task.sticky = sticky
    end
    watcher.failure === nothing || throw(something(watcher.failure))
    return nothing
end

# Calls `f(context, arguments..., call, error)`. An array's own stream is ordered before and after the call's.
function execute(
    f, arguments...; device = nothing, threads = nothing, max_device_bytes = nothing, stream = nothing, progress = nothing,
)
    arrays = Any[a.array for a in arguments if a isa Tensor && a.array isa DeviceArray]
    gpu = isempty(arrays) ? nothing : arrays[1].device
    held = context(device, gpu, threads, max_device_bytes)
    stream = stream === nothing && !isempty(arrays) ? arrays[1].stream : stream_handle(stream)
    # The library refuses arrays on a second GPU.
    others = unique(Ptr{Cvoid}[array.stream for array in arrays if array.device == gpu && array.stream != stream])
    foreach(other -> checked(C.medvox_device_order_streams, gpu, other, stream), others)
    try
        watched(f, (held, arguments...), stream, something(progress, identity))
    finally
        foreach(other -> checked(C.medvox_device_order_streams, gpu, stream, other), others)
    end
end
