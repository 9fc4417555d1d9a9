# A table in Julia's `serialize`. Version 1 is the names and then the columns. Later ones start with their number.

const TABLE_VERSION = 2

function Serialization.serialize(stream::Serialization.AbstractSerializer, table::Table)
    Serialization.serialize_type(stream, Table)
    Serialization.serialize(stream, (TABLE_VERSION, keys(table), values(table), getfield(table, :roles)))
end

function Serialization.deserialize(stream::Serialization.AbstractSerializer, ::Type{Table})
    stored = Serialization.deserialize(stream)
    stored isa Vector{Symbol} && return Table((stored .=> Serialization.deserialize(stream))...)
    stored[1] <= TABLE_VERSION || refuse("the stored table has version $(stored[1]), which needs a later Medvox")
    _, names, columns, roles = stored
    table = Table((names .=> columns)...)
    merge!(getfield(table, :roles), roles)
    return table
end
