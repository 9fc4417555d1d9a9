"""
    DeviceArray(array; device = nothing, stream = nothing)
    DeviceArray{T}(undef, dims...; device = nothing, stream = nothing)

An array on the GPU with the number `device`, by default the first in `devices()`. Every function takes it in place of a
host array, and `Array(a)` copies it back. The garbage collector frees it, and `finalize(a)` does so at once. Work on it
is ordered on `stream`, which must outlive it. See `unsafe_wrap` for memory that you own.
"""
struct DeviceArray{T,N}
    memory::Handle{Cvoid}
    dims::Dims{N}
    strides::Dims{N}
    device::Int
    stream::Ptr{Cvoid}
    owner::Any
end

raw_address(name, value::Ptr) = Ptr{Cvoid}(value)
raw_address(name, value) = Ptr{Cvoid}(integer(name, value, 0, typemax(UInt64)))
stream_handle(stream) = raw_address("stream", something(stream, 0))

on_stream(stream) = lend(C.medvox_call; stream)

column_major(dims) = ntuple(axis -> prod(dims[1:axis-1]; init = 1), length(dims))

function checked_dims(T, dims)
    element_type("the array", T)
    lengths = Tuple(int64s("dims", dims, 0))
    fits = prod(BigInt, max.(lengths, 1); init = big(sizeof(T))) <= typemax(Int)
    return fits ? lengths : refuse("dims is $lengths, which overflows", :overflow)
end

function allocate(device, bytes)
    attempt() = owned(Cvoid, pointer -> C.medvox_device_free(pointer, C_NULL)) do place
        checked(C.medvox_device_alloc, device, bytes, place)
    end
    try
        return attempt()
    catch failure
        failure isa Error && failure.status == :out_of_memory || rethrow()
    end
    # The collector does not see device memory, so dead arrays may hold all of it.
    GC.gc()
    release_memory()
    return attempt()
end

function DeviceArray{T}(::UndefInitializer, dims::Tuple; device = nothing, stream = nothing) where {T}
    dims, device = checked_dims(T, dims), integer("device", @something(device, default_gpu()), 0, typemax(Int32))
    memory = allocate(device, prod(dims) * sizeof(T))
    return DeviceArray{T,length(dims)}(memory, dims, column_major(dims), device, stream_handle(stream), nothing)
end

DeviceArray{T}(::UndefInitializer, dims::Integer...; place...) where {T} = DeviceArray{T}(undef, dims; place...)

function DeviceArray(array::AbstractArray{T}; place...) where {T}
    host, result = convert(Array, array), DeviceArray{T}(undef, size(array); place...)
    checked(C.medvox_device_copy, result.memory, host, sizeof(host), on_stream(result.stream))
    return result
end

"""
    unsafe_wrap(DeviceArray{T}, pointer, dims; strides = nothing, stream = nothing, owner = nothing)

The caller's own device memory as a `DeviceArray`, without a copy. `pointer` and `stream` are each a `Ptr` or an
integer. `strides` count elements, and are column-major by default. The memory is never freed from here, but `owner`
stays alive for as long as the result does.
"""
function Base.unsafe_wrap(
    ::Type{DeviceArray{T}}, pointer, dims::Tuple; strides = nothing, stream = nothing, owner = nothing,
) where {T}
    dims, start = checked_dims(T, dims), raw_address("pointer", pointer)
    strides = Tuple(int64s("strides", per_axis("strides", something(strides, column_major(dims)), length(dims))))
    place = Ref(C.medvox_memory(C.MEDVOX_MEMORY_CUDA, 0))
    prod(dims) == 0 || checked(C.medvox_device_locate, start, place)
    place[].device_type == C.MEDVOX_MEMORY_CUDA || refuse("pointer is $start, which is not device memory", :device)
    return DeviceArray{T,length(dims)}(Handle(start), dims, strides, place[].device_id, stream_handle(stream), owner)
end

Base.size(array::DeviceArray) = array.dims
Base.size(array::DeviceArray, axis::Integer) = axis > ndims(array) ? 1 : array.dims[axis]
Base.ndims(array::DeviceArray) = length(array.dims)
Base.length(array::DeviceArray) = prod(array.dims)
Base.eltype(::Type{<:DeviceArray{T}}) where {T} = T
Base.strides(array::DeviceArray) = array.strides
Base.pointer(array::DeviceArray{T}) where {T} = Ptr{T}(array.memory.pointer)
Base.finalize(array::DeviceArray) = finalize(array.memory)
Base.similar(array::DeviceArray, T::Type = eltype(array), dims::Dims = size(array)) =
    DeviceArray{T}(undef, dims; array.device, array.stream)
Base.show(io::IO, array::DeviceArray) =
    print(io, join(size(array), '×'), " Medvox.DeviceArray{", eltype(array), "} on cuda:", array.device)

# Padding by nothing is the library's copy between any strides.
Base.copy(array::DeviceArray) = pad(array, 0)
Base.deepcopy_internal(array::DeviceArray, seen::IdDict) = get!(() -> copy(array), seen, array)

function Base.Array(array::DeviceArray{T}) where {T}
    dense = strides(array) == column_major(size(array)) ? array : copy(array)
    host = Array{T}(undef, size(array))
    GC.@preserve dense checked(C.medvox_device_copy, host, dense.memory, sizeof(host), on_stream(dense.stream))
    dense === array || finalize(dense)
    return host
end

"""
    synchronize(array::DeviceArray)

Waits for the work on the array's stream.
"""
synchronize(array::DeviceArray) = checked(C.medvox_device_synchronize, array.device, on_stream(array.stream))
