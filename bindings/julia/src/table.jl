"""
    Table(name => values, ...)

Named columns of equal length, of `Int64`, `Float64` or `String`.

`table.dice`, `table[:dice]` and `table["p99.5"]` are columns, and `keys(table)` lists them. `table[i]` is a row as a
named tuple, and iterating gives the rows. `table[1:3]`, `table[table.dice .> 0]` and `filter(f, table)` are tables of
some rows. `NamedTuple(table)` holds the columns, as `DataFrame` and `CSV.write` take.
"""
struct Table
    names::Vector{Symbol}
    columns::Vector{Vector}
    # Of the columns that have one. Only `read_table` fills it.
    roles::Dict{Symbol,Int32}

    Table(names::Vector{Symbol}, columns::Vector{Vector}, roles::Dict{Symbol,Int32}) = new(names, columns, roles)
end

function Table(columns::Pair...)
    names, values = Symbol[], Vector[]
    for column in tuple_items(columns)
        push!(names, Symbol(column.first))
        push!(values, table_column(column.first, column.second))
    end
    allunique(names) || refuse("the columns are $names, but each needs its own name")
    allequal(map(length, values)) || refuse("the columns' lengths are $(map(length, values)), but must agree", :shape)
    return Table(names, values, Dict{Symbol,Int32}())
end

table_column(name, values::AbstractVector{<:Integer}) = convert(Vector{Int64}, values)
table_column(name, values::AbstractVector{<:Real}) = convert(Vector{Float64}, values)
table_column(name, values::AbstractVector{<:AbstractString}) = convert(Vector{String}, values)
table_column(name, values) = refuse("column $name is a $(typeof(values)), but must hold numbers or strings", :type)

Base.keys(table::Table) = copy(getfield(table, :names))
Base.values(table::Table) = copy(getfield(table, :columns))
Base.haskey(table::Table, name::Union{Symbol,AbstractString}) = Symbol(name) in keys(table)
Base.propertynames(table::Table, ::Bool = false) = keys(table)
Base.getproperty(table::Table, name::Symbol) = table[name]
Base.length(table::Table) = isempty(keys(table)) ? 0 : length(values(table)[1])
Base.firstindex(::Table) = 1
Base.lastindex(table::Table) = length(table)
Base.eachindex(table::Table) = Base.OneTo(length(table))
Base.getindex(table::Table, row::Integer) = NamedTuple{Tuple(keys(table))}(Tuple(c[row] for c in values(table)))
Base.iterate(table::Table, row = 1) = row > length(table) ? nothing : (table[row], row + 1)
Base.NamedTuple(table::Table) = NamedTuple{Tuple(keys(table))}(Tuple(values(table)))
Base.:(==)(a::Table, b::Table) = keys(a) == keys(b) && isequal(values(a), values(b))
Base.hash(table::Table, seed::UInt) = hash(values(table), hash(keys(table), seed))

function Base.getindex(table::Table, name::Union{Symbol,AbstractString})
    position = findfirst(==(Symbol(name)), keys(table))
    return position === nothing ? throw(KeyError(name)) : values(table)[position]
end

function Base.getindex(table::Table, rows::Union{AbstractVector{<:Integer},Colon})
    return Table(keys(table), Vector[column[rows] for column in values(table)], copy(getfield(table, :roles)))
end

Base.filter(keep, table::Table) = table[Bool[keep(row) for row in table]]

const ROLES = Dict(
    C.MEDVOX_ROLE_KEY => :key, C.MEDVOX_ROLE_INDEX => :index, C.MEDVOX_ROLE_SCORE => :score,
    C.MEDVOX_ROLE_SETTING => :setting,
)

role_code(table::Table, name) = get(getfield(table, :roles), Symbol(name), Int32(C.MEDVOX_ROLE_NONE))

"""
    Medvox.role(table, name)

What a column is for: `:key`, `:index` (a position, from 1), `:score` or `:setting`. It is `nothing` for the columns that
you give to `Table`.
"""
role(table::Table, name::Union{Symbol,AbstractString}) =
    haskey(table, name) ? get(ROLES, role_code(table, name), nothing) : throw(KeyError(name))

function column_values(accessor, ::Type{T}, handle::Handle{C.medvox_table}, name::String) where {T}
    start, rows = Ref(Ptr{T}(0)), C.medvox_table_row_count(handle)
    checked(accessor, handle, name, start)
    return rows == 0 ? T[] : copy(unsafe_wrap(Array, start[], rows))
end

function read_values(handle::Handle{C.medvox_table}, name::String, kind)
    kind == C.MEDVOX_COLUMN_INT64 && return column_values(C.medvox_table_int64, Int64, handle, name)
    kind == C.MEDVOX_COLUMN_FLOAT64 && return column_values(C.medvox_table_float64, Float64, handle, name)
    return map(unsafe_string, column_values(C.medvox_table_text, Ptr{UInt8}, handle, name))
end

# `aggregate` gives a caller's own float columns back with no role. Release 1.0 shifted those that have these names.
const INDEX_WITHOUT_ROLE = r"^(item|channel|axis|(start|centroid|index|worst_pred|worst_ref)_\d)$"

# C's -1 for no index becomes 0 when 1 is added. Its exclusive `stop_i` is no index: it is the inclusive one from 1.
is_index(name::String, code::Int32) =
    code == C.MEDVOX_ROLE_NONE ? occursin(INDEX_WITHOUT_ROLE, name) : code == C.MEDVOX_ROLE_INDEX

function with_axis_from_one(name::String)
    has_axis = length(name) > 1 && isdigit(name[end]) && name[prevind(name, lastindex(name))] == '_'
    return Symbol(has_axis ? string(chop(name), parse(Int, name[end]) + 1) : name)
end

function copy_table(handle::Handle{C.medvox_table})
    codes = Vector{Int32}(undef, C.medvox_table_column_count(handle))
    checked(C.medvox_table_roles, handle, codes, length(codes))
    column = lend_fields(C.medvox_column, Dict{Symbol,Any}())
    names, columns, roles = Symbol[], Vector[], Dict{Symbol,Int32}()
    GC.@preserve handle for (position, code) in enumerate(codes)
        checked(C.medvox_table_column, handle, position - 1, column)
        name = unsafe_string(column.value[].name)
        values = read_values(handle, name, column.value[].kind)
        push!(names, with_axis_from_one(name))
        push!(columns, is_index(name, code) ? values .+ 1 : values)
        roles[names[end]] = code
    end
    return Table(names, columns, roles)
end

# Copies the table that `make(place)` writes to `place`.
function read_table(make)
    handle = owned(make, C.medvox_table, C.medvox_table_free)::Handle{C.medvox_table}
    try
        return copy_table(handle)
    finally
        finalize(handle)
    end
end

# As `execute`, for a function whose last output is a table.
tabulate(f, arguments...; call...) = read_table(place -> execute(f, arguments..., place; call...))

const COLUMN_KINDS =
    Dict(Int64 => C.MEDVOX_COLUMN_INT64, Float64 => C.MEDVOX_COLUMN_FLOAT64, String => C.MEDVOX_COLUMN_TEXT)

function write_table(table::Table)
    roots = Any[]
    columns = C.medvox_column[
        lend(C.medvox_column, roots; name = String(name), values, kind = COLUMN_KINDS[eltype(values)]).value[]
        for (name, values) in zip(keys(table), values(table))
    ]
    # Our indices count from 1, so to the library they are keys, which come back as they went.
    codes = replace(Int32[role_code(table, name) for name in keys(table)], C.MEDVOX_ROLE_INDEX => C.MEDVOX_ROLE_KEY)
    sizes = length(columns), length(table)
    return owned(C.medvox_table, C.medvox_table_free) do place
        GC.@preserve roots if isempty(getfield(table, :roles))
            checked(C.medvox_table_new, columns, sizes..., place)
        else
            checked(C.medvox_table_new_with_roles, columns, codes, sizes..., place)
        end
    end
end
