# Lets every function take CUDA.jl's arrays in place, on the current task's stream. It has not been run on a GPU.
module MedvoxCUDAExt

using CUDA: CUDA, CuPtr, StridedCuArray
using Medvox: Medvox, DeviceArray

Medvox.raw_address(name, value::CuPtr) = Ptr{Cvoid}(UInt(value))
Medvox.raw_address(name, stream::CUDA.CuStream) = Ptr{Cvoid}(stream.handle)

# Taking the pointer makes CUDA.jl order any other stream's work on the array before the current one's.
Medvox.as_device_array(array::StridedCuArray{T}) where {T} = unsafe_wrap(
    DeviceArray{T}, pointer(array), size(array); strides = strides(array), stream = CUDA.stream(), owner = array,
)

Medvox.blank(like::StridedCuArray, T, dims) = similar(like, T, Medvox.checked_dims(T, dims))

end
