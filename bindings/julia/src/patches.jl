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

blank_patches(grid, array, count) =
    blank(array, eltype(array), (grid.patch..., channel_axis("array", array, grid.shape)..., count))

"""
    extract(grid, array, indices = nothing; pad, fill)

All patches, or those at `indices`, as an array of size `(patch..., N)`, or `(patch..., C, N)` if `array` has a last
axis of channels. Each patch is contiguous. `pad` and `fill` replace the grid's for this call.
"""
function extract(grid::Grid, array::Voxels, indices = nothing; keywords...)
    chosen = indices === nothing ? grid : subset(grid, indices)
    return extract!(blank_patches(chosen, array, length(chosen)), chosen, array; keywords...)
end

"""
    extract!(patches, grid, array; first, pad, fill) -> patches

[`extract`](@ref) into an array. With `first`, it is a batch: as many patches as it holds, from that index.
"""
function extract!(patches::Voxels, grid::Grid, array::Voxels; first = nothing, pad = grid.pad, fill = grid.fill, call...)
    axes = fitted(grid, array, patches, first)
    options = pack(C.medvox_extract_options; padding_options(pad, fill)..., first = from_zero(first))
    image, stack = input("array", array, axes), output("patches", patches, axes)
    execute(C.medvox_grid_extract, grid.handle, image, options, stack; call...)
    return patches
end

"""
    batches(grid, array, size; pad, fill)

Iterates over `(first, patches)`: each batch of `size` patches, with its first index. The next batch overwrites it, so
copy what you keep.
"""
function batches(grid::Grid, array::Voxels, size; keywords...)
    step, buffers = integer("size", size, 1), Dict{Int,Any}()
    # An array without strides is copied here once, and not for each batch.
    source = input("array", array, length(grid.shape)).array
    return Iterators.map(1:step:length(grid)) do first
        count = min(step, length(grid) - first + 1)
        patches = get!(() -> blank_patches(grid, source, count), buffers, count)
        return first, extract!(patches, grid, source; first, keywords...)
    end
end

"""
    stitch(grid, patches; blend = :mean, sigma = 0.125, fill)

The image that `patches` make up, with `fill` where none lies. `:mean` and `:gaussian` give `Float32`, or `Float64` for
`Float64`; `sigma` is a share of the patch's size. `:crop` takes each voxel from the patch with the nearest centre, and
keeps the type.
"""
function stitch(grid::Grid, patches::Voxels; blend = :mean, keywords...)
    keeps_type = checked_name("blend", blend, BLEND) == :crop || eltype(patches) == Float64
    channels = channel_axis("patches", patches, grid.patch, (length(grid),))
    out = blank(patches, keeps_type ? eltype(patches) : Float32, (grid.shape..., channels...))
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
