# Julia arguments as C values.

shown(value) = repr(value; context = :limit => true)

# As `collect(Any, items)`, in code that serves every type of tuple.
function tuple_items(items::Tuple)
    result = Vector{Any}(undef, nfields(items))
    for position in eachindex(result)
        result[position] = getfield(items, position)
    end
    return result
end

listed(values::Union{AbstractArray,AbstractSet,Base.Generator,Base.ValueIterator}) = Any[v for v in values][:]
listed(values::Tuple) = tuple_items(values)
listed(::Nothing) = Any[]
listed(value) = Any[value]

number(name, value::Real) = Float64(value)
number(name, value) = refuse("$name is $(shown(value)), but must be a number")

function integer(name, value, least = typemin(Int64), most = typemax(Int64))
    value isa Real && isinteger(value) || refuse("$name is $(shown(value)), but must be a whole number")
    value < least && refuse("$name is $value, but must be at least $least")
    value > most && refuse("$name is $value, but must be at most $most", :overflow)
    return most > typemax(Int64) ? UInt64(value) : Int64(value)
end

doubles(name, values) = Float64[number(name, value) for value in listed(values)::Vector{Any}]
int64s(name, values, limits...) = Int64[integer(name, value, limits...) for value in listed(values)]

# Applies `f(name, value, ...)` unless the value is `nothing`.
optional(f, name, value, more...) = value === nothing ? nothing : f(name, value, more...)

function per_axis(name, values, axes, status = :shape)
    items = values isa Number ? fill(values, axes) : listed(values)
    length(items) == axes && return items
    refuse("$name is $(shown(values)), but must be one number or $axes, one per spatial axis", status)
end

steps(spacing, axes) = doubles("spacing", per_axis("spacing", something(spacing, 1), axes, :spacing))

function spatial_rank(name, array, others = 0)
    axes = ndims(array) - others
    axes in (2, 3) || refuse("$name has size $(size(array)), but needs 2 or 3 spatial axes", :shape)
    return axes
end

function choice(name, value, choices)
    value isa Union{Symbol,AbstractString} && haskey(choices, Symbol(value)) && return choices[Symbol(value)]
    refuse("$name is $(shown(value)), but must be one of $(join(repr.(sort!(collect(keys(choices)))), ", "))")
end

# The name itself, once it is known to be among `choices`.
function checked_name(name, value, choices)
    choice(name, value, choices)
    return Symbol(value)
end
