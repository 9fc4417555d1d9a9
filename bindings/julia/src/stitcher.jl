# From a model's outputs to values or labels.

label_type(channels) = channels <= 1 << 8 ? UInt8 : channels <= 1 << 16 ? UInt16 : UInt32

"""
    argmax(logits)

The number of each voxel's largest channel, in the narrowest unsigned type. The channels are the last axis. The result
is a label map, so the first channel gives 0. It also wins a tie, and `NaN` counts as the largest.
"""
function argmax(logits::Voxels; call...)
    labels = blank(logits, label_type(size(logits, max(ndims(logits), 1))), size(logits)[1:end-1])
    return argmax!(labels, logits; call...)
end

"""
    argmax!(labels, logits) -> labels

[`argmax`](@ref) into an array of any integer type.
"""
function argmax!(labels::Voxels, logits::Voxels; call...)
    axes = ndims(logits) - 1
    1 <= axes <= 3 || refuse("logits has size $(size(logits)), but needs 1 to 3 axes and then channels", :shape)
    ensure_size("labels", labels, size(logits)[1:axes])
    execute(C.medvox_argmax, input("logits", logits, axes), output("labels", labels, axes); call...)
    return labels
end

"""
    Stitcher(grid, channels; blend = :gaussian, output = :values, out, sigma = 0.125, fill)

Takes the patches of `grid` batch by batch, through [`add!`](@ref), and keeps count of them. [`finish`](@ref) gives the
result, which is `out` if that is given. `blend`, `sigma` and `fill` are as for [`stitch`](@ref).

`output = :labels` gives the [`argmax`](@ref) of the blend. Labels are finished slab by slab along the first axis, so
that only one patch's depth of logits is held.
"""
mutable struct Stitcher
    handle::Handle{C.medvox_stitcher}
    grid::Grid
    channels::Int
    blend::Symbol
    makes_labels::Bool
    out::Union{Voxels,Nothing}
end

function Stitcher(
    grid::Grid, channels;
    blend = :gaussian, output = :values, out::Union{Voxels,Nothing} = nothing, sigma = 0.125, fill = grid.fill,
)
    channels, options = integer("channels", channels, 1), pack(C.medvox_stitcher_options; blend, output, sigma, fill)
    handle = owned(C.medvox_stitcher, C.medvox_stitcher_free) do place
        checked(C.medvox_stitcher_new, grid.handle, channels, options, place)
    end
    stitcher = Stitcher(handle, grid, channels, Symbol(blend), Symbol(output) == :labels, out)
    out === nothing || ensure_size("out", out, result_size(stitcher))
    return stitcher
end

result_size(stitcher) = stitcher.makes_labels ? stitcher.grid.shape : (stitcher.grid.shape..., stitcher.channels)

function blank_result(stitcher, patches)
    T = stitcher.makes_labels ? label_type(stitcher.channels) : blended_type(stitcher.blend, eltype(patches))
    return blank(patches, T, result_size(stitcher))
end

"""
    add!(stitcher, patches) -> stitcher

Adds the grid's next patches, of size `(patch..., C, N)`. A batch that is refused leaves the stitcher as it was.
"""
function add!(stitcher::Stitcher, patches::Voxels; call...)
    axes = length(stitcher.grid.shape)
    ensure_size("patches", patches, (stitcher.grid.patch..., stitcher.channels, size(patches, axes + 2)))
    out = @something(stitcher.out, blank_result(stitcher, patches))
    execute(C.medvox_stitcher_add, stitcher.handle, input("patches", patches, axes), output("out", out, axes); call...)
    stitcher.out = out
    return stitcher
end

"""
    finish(stitcher)

The values, of size `(shape..., C)`, or the label map. Every patch must have been added.
"""
function finish(stitcher::Stitcher)
    if length(stitcher.grid) == 0
        add!(stitcher, Array{Float32}(undef, stitcher.grid.patch..., stitcher.channels, 0))
    end
    checked(C.medvox_stitcher_finish, stitcher.handle)
    return stitcher.out
end

Base.show(io::IO, stitcher::Stitcher) =
    print(io, "Medvox.Stitcher of ", counted(stitcher.channels, "channel"), " for a ", stitcher.grid)
Base.deepcopy_internal(::Stitcher, ::IdDict) = refuse("a Stitcher cannot be copied", :type)
Serialization.serialize(::Serialization.AbstractSerializer, ::Stitcher) = refuse("a Stitcher cannot be stored", :type)
