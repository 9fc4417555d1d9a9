# Voxels into patches and back. Patches have the size `(patch..., N)`, or `(patch..., C, N)` with channels.

from_zero(first) = first === nothing ? nothing : integer("first", first, 1) - 1

# Checks that `array` and `patches` fit the grid and each other, and gives the number of spatial axes.
function fitted(grid, array, patches, first)
    count = first === nothing ? length(grid) : size(patches, max(ndims(patches), 1))
    ensure_size("patches", patches, (grid.patch..., channel_axis("array", array, grid.shape)..., count))
    if first !== nothing && integer("first", first, 1) - 1 > length(grid) - count
        refuse("first is $first and the batch has $count patches, but the grid has $(length(grid))")
    end
    return length(grid.shape)
end

"""
    score(grid, array, kind = :sum; pad, fill) -> Vector{Float64}

A number for each patch, found without extracting it. `:sum` adds all its channels and voxels, padding included.
`:foreground` is the share of it that lies in the image and is not 0.
"""
function score(grid::Grid, array::Voxels, kind = :sum; pad = grid.pad, fill = grid.fill, call...)
    channel_axis("array", array, grid.shape)
    options = pack(C.medvox_score_options; score = checked_name("kind", kind, SCORE), padding_options(pad, fill)...)
    image, scores = input("array", array, length(grid.shape)), Vector{Float64}(undef, length(grid))
    execute(C.medvox_grid_score, grid.handle, image, options, scores, length(scores); call...)
    return scores
end

float_type(T) = T == Float64 ? Float64 : Float32

is_scaled(keywords) = any(name -> get(keywords, name, nothing) !== nothing, (:clip, :subtract, :divide))

function blank_patches(grid, array, count, dtype, keywords)
    T = something(dtype, is_scaled(keywords) ? float_type(eltype(array)) : eltype(array))
    T isa Type || refuse("dtype is $(shown(T)), but must be a type", :type)
    return blank(array, T, (grid.patch..., channel_axis("array", array, grid.shape)..., count))
end

# The low and high end of each channel in turn. Each end is `nothing`, a number, or one for each channel.
function clip_pairs(clip)
    clip === nothing && return nothing
    ends = listed(clip)
    length(ends) == 2 || refuse("clip is $(shown(clip)), but must be (low, high), each a number or one per channel")
    lows, highs = doubles("clip", something(ends[1], -Inf)), doubles("clip", something(ends[2], Inf))
    count = max(length(lows), length(highs))
    if count == 0 || !issubset((length(lows), length(highs)), (1, count))
        refuse("clip has $(length(lows)) low ends and $(length(highs)) high ones", :shape)
    end
    return Float64[side[min(channel, end)] for channel in 1:count for side in (lows, highs)]
end

"""
    extract(grid, array, indices = nothing; dtype, clip, subtract, divide, pad, fill)

All patches, or those at `indices`, as an array of size `(patch..., N)`, or `(patch..., C, N)` if `array` has a last
axis of channels. Each patch is contiguous. `pad` and `fill` replace the grid's for this call.

In the same pass each voxel is held within `clip`, which is `(low, high)`, has `subtract` taken off, is divided by
`divide`, and becomes `dtype`. Each number may be given by channel. Those three make `dtype` `Float32` by default, or
`Float64` for `Float64`. The fill is not changed by them.
"""
function extract(grid::Grid, array::Voxels, indices = nothing; dtype = nothing, keywords...)
    chosen = indices === nothing ? grid : subset(grid, indices)
    patches = blank_patches(chosen, array, length(chosen), dtype, keywords)
    return extract!(patches, chosen, array; dtype, keywords...)
end

"""
    extract!(patches, grid, array; first, dtype, clip, subtract, divide, pad, fill) -> patches

[`extract`](@ref) into an array. With `first`, it is a batch: as many patches as it holds, from that index.
"""
function extract!(
    patches::Voxels, grid::Grid, array::Voxels;
    first = nothing, dtype = nothing, clip = nothing, subtract = nothing, divide = nothing, pad = grid.pad,
    fill = grid.fill, call...,
)
    axes = fitted(grid, array, patches, first)
    dtype in (nothing, eltype(patches)) || refuse("patches has type $(eltype(patches)), but dtype is $dtype", :type)
    scaling = (; clip = clip_pairs(clip), subtract, divide)
    options = pack(
        C.medvox_extract_options;
        first = from_zero(first), convert = dtype !== nothing || is_scaled(scaling), scaling...,
        padding_options(pad, fill)...,
    )
    image, stack = input("array", array, axes), output("patches", patches, axes)
    execute(C.medvox_grid_extract, grid.handle, image, options, stack; call...)
    return patches
end

"""
    batches(grid, array, size; keywords...)

Iterates over `(first, patches)`: each batch of `size` patches, with its first index. The next batch overwrites it, so
copy what you keep. The keywords are those of [`extract`](@ref).
"""
function batches(grid::Grid, array::Voxels, size; dtype = nothing, keywords...)
    step, buffers = integer("size", size, 1), Dict{Int,Any}()
    # An array without strides is copied here once, and not for each batch.
    source = input("array", array, length(grid.shape)).array
    return Iterators.map(1:step:length(grid)) do first
        count = min(step, length(grid) - first + 1)
        patches = get!(() -> blank_patches(grid, source, count, dtype, keywords), buffers, count)
        return first, extract!(patches, grid, source; first, dtype, keywords...)
    end
end

blended_type(blend, T) = checked_name("blend", blend, BLEND) == :crop ? T : float_type(T)

"""
    stitch(grid, patches; blend = :mean, sigma = 0.125, fill)

The image that `patches` make up, with `fill` where none lies. `:mean`, `:gaussian` and the Gaussians of `:monai` and
`:nnunet` give `Float32`, or `Float64` for `Float64`; `sigma` is a share of the patch's size. `:crop` takes each voxel
from the patch with the nearest centre, and keeps the type.
"""
function stitch(grid::Grid, patches::Voxels; blend = :mean, keywords...)
    channels = channel_axis("patches", patches, grid.patch, (length(grid),))
    out = blank(patches, blended_type(blend, eltype(patches)), (grid.shape..., channels...))
    return stitch!(out, grid, patches; blend, keywords...)
end

"""
    stitch!(out, grid, patches; first, blend, sigma, fill) -> out

[`stitch`](@ref) into an array. With `first`, `patches` is the batch that starts at that index. Pass the batches in
order with the same `out`: the last result equals that of a single call.
"""
function stitch!(
    out::Voxels, grid::Grid, patches::Voxels; first = nothing, blend = :mean, sigma = 0.125, fill = grid.fill, call...,
)
    axes = fitted(grid, out, patches, first)
    options = pack(C.medvox_stitch_options; blend, sigma, fill, first = from_zero(first))
    stack, image = input("patches", patches, axes), output("out", out, axes)
    execute(C.medvox_grid_stitch, grid.handle, stack, options, image; call...)
    return out
end

"""
    write_back!(array, grid, patches; first) -> array

Writes `patches` over their places in `array`. The last wins, and padding is left out. With `first`, `patches` is the
batch that starts at that index.
"""
function write_back!(array::Voxels, grid::Grid, patches::Voxels; first = nothing, call...)
    axes = fitted(grid, array, patches, first)
    options = pack(C.medvox_write_back_options; first = from_zero(first))
    stack, image = input("patches", patches, axes), output("array", array, axes)
    execute(C.medvox_grid_write_back, grid.handle, stack, options, image; call...)
    return array
end
