# What holds a handle, in Julia's `serialize`, which `pmap` also uses. A pointer would arrive as NULL.
#
# Each is stored as its version and its contents.

const STORED_VERSION = 1
const Stored = Union{Grid,CaseStats,Summary,DeviceArray}

contents(value::Union{CaseStats,Summary}) = to_bytes(value)
restored(T::Type{<:Union{CaseStats,Summary}}, bytes) = from_bytes(T, bytes)

# A stream means nothing in another process.
contents(array::DeviceArray) = Array(array), array.device
restored(::Type{<:DeviceArray}, (values, device)) = DeviceArray(values; device)

function contents(grid::Grid)
    grid.origin isa Grid && return :subset, grid.origin, grid.indices .- 1
    padding = (; grid.pad, grid.fill)
    grid.origin isa Vector && return :sample, with_centres(grid, nothing), grid.centres
    grid.origin === nothing && return :at, (grid.shape, grid.patch, grid.locations), padding
    return :regular, (grid.shape, grid.patch), (; grid.stride, grid.offset, border = grid.origin, padding...)
end

function restored(::Type{Grid}, (kind, given, more))
    kind == :subset && return subset_from_zero(given, more)
    kind == :sample && return with_centres(given, more)
    return kind == :at ? grid_at(given...; more...) : Grid(given...; more...)
end

function Serialization.serialize(stream::Serialization.AbstractSerializer, value::Stored)
    Serialization.serialize_type(stream, typeof(value))
    Serialization.serialize(stream, (STORED_VERSION, contents(value)))
end

function Serialization.deserialize(stream::Serialization.AbstractSerializer, T::Type{<:Stored})
    stored = Serialization.deserialize(stream)
    stored isa Tuple || refuse("this $(nameof(T)) was stored without its contents, by Medvox 1.0.0", :format)
    stored[1] <= STORED_VERSION || refuse("the stored $(nameof(T)) has version $(stored[1]), which needs a later Medvox")
    return restored(T, stored[2])
end
