# Arrays as `medvox_tensor`.
#
# The spatial axes keep their order, so ties and marching cubes see the array that any other language would index the
# same way. Only the channel and batch axes move, from the back to the front, and only in the shape and strides.

const Voxels = Union{AbstractArray,DeviceArray}

function element_type(name, T)
    code = if T == Bool
        C.MEDVOX_TYPE_BOOL
    elseif T in (Int8, Int16, Int32, Int64)
        C.MEDVOX_TYPE_INT
    elseif T in (UInt8, UInt16, UInt32, UInt64)
        C.MEDVOX_TYPE_UINT
    elseif T in (Float16, Float32, Float64)
        C.MEDVOX_TYPE_FLOAT
    elseif isprimitivetype(T) && nameof(T) == :BFloat16
        C.MEDVOX_TYPE_BFLOAT
    else
        refuse("$name has elements of type $T, but needs Bool, or integers or floats of up to 64 bits", :type)
    end
    return C.medvox_dtype(code, 8 * sizeof(T), 1)
end

# No trait tells whether an array has the strided interface: one without it throws.
function is_strided(name, array)
    start = try
        strides(array)
        Base.elsize(array) == sizeof(eltype(array)) || return false
        pointer(array)
    catch failure
        failure isa Union{MethodError,ArgumentError,ErrorException} || rethrow()
        return false
    end
    return start isa Ptr || refuse("$name is not in host memory, and is no strided array of CUDA.jl", :device)
end

# A package extension wraps the arrays of its GPU package here.
as_device_array(array) = array

struct Tensor
    lent::Lent{C.medvox_tensor}
    array::Any
end

Base.unsafe_convert(P::Type{Ptr{C.medvox_tensor}}, tensor::Tensor) = Base.unsafe_convert(P, tensor.lent)

# `axes` is the number of spatial axes.
function Tensor(name, array::Voxels, axes::Int; written = false)
    dtype = element_type(name, eltype(array))
    array = as_device_array(array)
    if array isa DeviceArray
        device = C.medvox_memory(C.MEDVOX_MEMORY_CUDA, array.device)
    else
        device = C.medvox_memory(C.MEDVOX_MEMORY_HOST, 0)
        Base.has_offset_axes(array) && refuse("$name has axes $(Base.axes(array)), but they must start at 1", :shape)
        if !is_strided(name, array)
            written && refuse("$name is a $(typeof(array)), but an output must be a strided array", :layout)
            array = Array(array)
        end
    end
    ndim = ndims(array)::Int
    order = Int[1:ndim;]
    axes < ndim && (order = Int[ndim:-1:axes+1; 1:axes])
    shape, gaps = Vector{Int64}(tuple_items(size(array))[order]), Vector{Int64}(tuple_items(strides(array))[order])
    data = Ptr{Cvoid}(pointer(array))
    return Tensor(lend(C.medvox_tensor, Any[array]; data, device, ndim, dtype, shape, strides = gaps), array)
end

input(name, array, axes) = array === nothing ? nothing : Tensor(name, array, axes)
output(name, array, axes) = array === nothing ? nothing : Tensor(name, array, axes; written = true)

# A new column-major array in the memory of `like`.
blank(like::DeviceArray, T, dims) = similar(like, T, dims)
blank(like, T, dims) = Array{T}(undef, checked_dims(T, dims))

# The library would show these sizes with the channel axis in front.
function ensure_size(name, array, wanted...)
    size(array) in wanted || refuse("$name has size $(size(array)), but must have $(join(wanted, " or "))", :shape)
    return nothing
end

# The length of the channel axis, as a tuple of none or one, of an array of size `(spatial..., channels..., last...)`.
function channel_axis(name, array, spatial, last = ())
    channels = ndims(array) > length(spatial) + length(last) ? (size(array, length(spatial) + 1),) : ()
    ensure_size(name, array, (spatial..., channels..., last...))
    return channels
end
