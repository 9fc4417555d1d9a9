# The few names of CUDA.jl that Medvox's extension uses. The test says where memory comes from.
module CUDA

struct CuPtr{T}
    address::UInt
end
Base.UInt(pointer::CuPtr) = pointer.address

struct CuStream
    handle::Ptr{Nothing}
end
stream() = CuStream(C_NULL)

struct CuArray{T,N} <: DenseArray{T,N}
    memory::Any
end
const StridedCuArray{T,N} = CuArray{T,N}

Base.size(array::CuArray) = size(array.memory)
Base.strides(array::CuArray) = strides(array.memory)
Base.pointer(array::CuArray{T}) where {T} = CuPtr{T}(UInt(pointer(array.memory)))
Base.similar(array::CuArray, ::Type{T}, dims::Dims{N}) where {T,N} = CuArray{T,N}(similar(array.memory, T, dims))

end
