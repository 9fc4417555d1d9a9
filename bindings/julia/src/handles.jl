# Who keeps what alive. `ccall` roots a `Handle` or a `Lent` for as long as C has its pointer.

# Owns a `T *` that the library made.
mutable struct Handle{T}
    pointer::Ptr{T}
end

# Calls `make(place)`, which writes a pointer to `place`, and has `free` release it.
function owned(make, T::Type, free)
    place = Ref(Ptr{T}(0))
    make(place)
    return finalizer(Handle{T}(place[])) do handle
        pointer, handle.pointer = handle.pointer, C_NULL
        free(pointer)
    end
end

Base.unsafe_convert(::Type{Ptr{T}}, handle::Handle{T}) where {T} = handle.pointer

# A second object with the same pointer would outlive the one that frees it.
Base.deepcopy_internal(handle::Handle, ::IdDict) = handle

# A C struct, together with everything that its pointers lead to.
struct Lent{T}
    value::Base.RefValue{T}
    roots::Vector{Any}
end

Base.unsafe_convert(::Type{Ptr{T}}, lent::Lent{T}) where {T} = Base.unsafe_convert(Ptr{T}, lent.value)

# The address of `values`, which stays valid while `roots` is preserved. An empty list is not NULL.
function address(roots, values::Union{Vector,String})
    push!(roots, values)
    return pointer(values)
end
address(roots, texts::Vector{String}) = address(roots, Ptr{UInt8}[address(roots, text) for text in texts])
address(roots, value) = value

# Iterating over keywords would compile a method for each set of them.
function keyword_pairs(keywords)
    given = NamedTuple(keywords)
    return Pair{Symbol,Any}[Pair{Symbol,Any}(name, getfield(given, name)) for name in tuple_items(keys(given))]
end

# A `T` with its `struct_size` set. A field that is left out or `nothing` is zero.
lend(T::Type, roots = Any[]; fields...) = lend_fields(T, Dict{Symbol,Any}(keyword_pairs(fields)), roots)

function c_field(::Type{F}, value, roots::Vector{Any})::F where {F}
    value === nothing && return F(0)
    value isa F && return value
    return value isa Number ? value : address(roots, value)
end

function lend_fields(::Type{T}, given::Dict{Symbol,Any}, roots::Vector{Any} = Any[]) where {T}
    hasfield(T, :struct_size) && (given[:struct_size] = Csize_t(sizeof(T)))
    values = ntuple(Val(fieldcount(T))) do field
        @inline
        c_field(fieldtype(T, field), pop!(given, fieldname(T, field), nothing), roots)
    end
    isempty(given) || error("$T has no field $(first(keys(given)))")
    return Lent(Ref(T(values...)), roots)
end
