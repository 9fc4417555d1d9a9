# How each kind of option is checked and written into its C struct. options.jl gives each field its kind.
#
# `write_option!(fields, kind, name, value, axes)` adds the C fields that hold one option.

c_number(::Type{Float64}, name, value) = number(name, value)
c_number(T::Type, name, value) = integer(name, value, typemin(T), typemax(T))
c_numbers(T::Type, name, values) = T[c_number(T, name, value) for value in listed(values)]

struct FlagOption end

function write_option!(fields, ::FlagOption, name, value, axes)
    value isa Bool || refuse("$name is $(shown(value)), but must be true or false")
    fields[name] = value
end

# One of some names. If none of them stands for 0, then `nothing` does.
struct ChoiceOption
    codes::Dict{Symbol,Int}
end

function write_option!(fields, kind::ChoiceOption, name, value, axes)
    value === nothing && !(0 in values(kind.codes)) && return
    fields[name] = choice(name, value, kind.codes)
end

# It may be `nothing` if it has a `presence` field, which is 1 if it is given.
Base.@kwdef struct NumberOption
    type::Type
    presence::Union{Symbol,Nothing} = nothing
    zero_is_default::Bool = false
end

function write_option!(fields, kind::NumberOption, name, value, axes)
    if kind.presence !== nothing
        value === nothing && return
        fields[kind.presence] = true
    end
    fields[name] = c_number(kind.type, name, value)
    kind.zero_is_default && fields[name] == 0 && refuse("$name is 0, but must be above 0")
end

# Entries of `width` numbers, given flat. `nothing` is NULL if the list is `optional`, and otherwise no entries.
Base.@kwdef struct ListOption
    type::Type
    count::Symbol
    width::Int
    optional::Bool
end

function write_option!(fields, kind::ListOption, name, value, axes)
    value === nothing && kind.optional && return
    fields[name] = items = c_numbers(kind.type, name, value)
    # Lists that share a count must agree, or the library would read past the end of one.
    wanted = get!(fields, kind.count, length(items) ÷ kind.width) * kind.width
    length(items) == wanted || refuse("$name has $(length(items)) values, but needs $wanted", :shape)
end

# `nothing`, one number for all spatial axes, or one for each.
struct PerAxisOption
    type::Type
end

function write_option!(fields, kind::PerAxisOption, name, value, axes)
    value === nothing && return
    fields[name] = c_numbers(kind.type, name, per_axis(name, value, axes))
end

# Two fields whose sum is exactly the value.
struct FillOption end

function write_option!(fields, ::FillOption, name, value, axes)
    fields[:fill] = rounded = number(name, value)
    is_exact = value isa Integer && abs(rounded) <= 2.0^64
    fields[:fill_integer] = is_exact ? Int64(Int128(value) - Int128(rounded)) : 0
end

# `nothing`, or each name paired with its labels. They take the place of `labels`.
struct RegionsOption end

function write_option!(fields, ::RegionsOption, name, value, axes)
    value === nothing && return
    groups = Vector{Int64}[int64s(name, group) for (_, group) in value]
    names = String[string(key) for (key, _) in value]
    any(contains('\0'), names) && refuse("the regions are $names, but a name cannot hold a zero byte")
    fields[:labels] = reduce(vcat, groups; init = Int64[])
    fields[:label_count] = length(fields[:labels])
    fields[:region_sizes] = Csize_t[length(group) for group in groups]
    fields[:region_names], fields[:region_count] = names, length(groups)
end

# The options struct `T`, lent. An option that is left out has the library's default. `axes` is the number of spatial
# axes, for the options that have a value for each.
function pack(T::Type, axes = 0; options...)
    kinds, fields = OPTIONS[T], Dict{Symbol,Any}()
    for (name, value) in keyword_pairs(options)
        write_option!(fields, kinds[name], name, value, axes)
    end
    return lend_fields(T, fields)
end
