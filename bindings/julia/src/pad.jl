# Pad modes, and padding a whole array.

const TORCH_PAD_MODES = Dict(:replicate => :edge, :circular => :wrap)
const PAD_MODES = merge(PAD, Dict(alias => PAD[mode] for (alias, mode) in TORCH_PAD_MODES))
const GRID_PAD_MODES = filter(mode -> mode.second <= C.MEDVOX_PAD_SYMMETRIC, PAD_MODES)

# The library's name for one of `modes`.
function pad_mode(name, value, modes)
    mode = checked_name(name, value, modes)
    return get(TORCH_PAD_MODES, mode, mode)
end

# The widths before each axis, and the padded size.
function padding(array, widths)
    rows = all(width -> width isa Number, listed(widths)) ? Any[widths] : listed(widths)
    pairs = Vector{Int64}[int64s("widths", row, -2^61, 2^61) for row in rows]
    if !(length(pairs) in (1, ndims(array))) || any(pair -> !(length(pair) in (1, 2)), pairs)
        refuse("widths is $(shown(widths)), but must be a number, (before, after), or $(ndims(array)) of those", :shape)
    end
    length(pairs) == 1 && (pairs = repeat(pairs, ndims(array)))
    dims = Tuple(length + first(pair) + last(pair) for (length, pair) in zip(size(array), pairs))
    any(<(0), dims) && refuse("widths is $(shown(widths)), which crops more than the size $(size(array))", :shape)
    return Int64[first(pair) for pair in pairs], dims
end

"""
    pad(array, widths; mode = :constant, fill = 0)

`array` with a border. `widths` is a number, `(before, after)`, or one of those for each axis. A negative width crops.

`mode` is `:constant`, `:edge` or `:replicate`, `:wrap` or `:circular`, `:reflect` or `:symmetric`. On the CPU it may
also be `:minimum`, `:maximum`, `:mean`, `:median` or `:linear_ramp`. `fill` is the constant, and the end of a ramp.
"""
pad(array::Voxels, widths; keywords...) =
    pad!(blank(array, eltype(array), padding(array, widths)[2]), array, widths; keywords...)

"""
    pad!(out, array, widths; mode, fill) -> out

[`pad`](@ref) into an array of the padded size and the same element type.
"""
function pad!(out::Voxels, array::Voxels, widths; mode = :constant, fill = 0, call...)
    (before, dims), axes = padding(array, widths), ndims(array)
    ensure_size("out", out, dims)
    options = pack(C.medvox_pad_options; pad = pad_mode("mode", mode, PAD_MODES), fill)
    execute(C.medvox_pad, input("array", array, axes), before, options, output("out", out, axes); call...)
    return out
end
