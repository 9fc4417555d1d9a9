# The distance transform, and the morphological Hausdorff distance.

"""
    distance_transform(labels, spacing = nothing; label, metric = :euclidean, to_mask = false, dtype = Float64)

Each voxel's exact distance to the nearest voxel outside a mask, or with `to_mask` to the nearest inside it. The mask is
the voxels that hold `label`, by default all that are not 0. With no voxel to reach, every distance is `Inf`.
`metric` may also be `:taxicab` or `:chessboard`, and `dtype` may be `Float32`.
"""
distance_transform(labels::Voxels, spacing = nothing; dtype::Type = Float64, keywords...) =
    distance_transform!(blank(labels, dtype, size(labels)), labels, spacing; keywords...)

"""
    distance_transform!(out, labels, spacing = nothing; label, metric, to_mask) -> out

[`distance_transform`](@ref) into an array of `Float32` or `Float64`.
"""
function distance_transform!(
    out::Voxels, labels::Voxels, spacing = nothing; label = nothing, metric = :euclidean, to_mask::Bool = false, call...,
)
    axes = spatial_rank("labels", labels)
    options = pack(C.medvox_distance_transform_options; metric, to_mask, label)
    tensor, distances = input("labels", labels, axes), output("out", out, axes)
    execute(C.medvox_distance_transform, tensor, axes, steps(spacing, axes), options, distances; call...)
    return out
end

"""
    morphological_hausdorff(a, b; label = 1, percent = 1.0) -> Float64

The face-neighbour dilations after which each mask covers the share `percent` of the other's voxels outside it. This is
a city-block count of voxels, not a Euclidean distance: `Inf` if one mask is empty, and `NaN` if both are.
`label = nothing` takes every voxel that is not 0.
"""
morphological_hausdorff(a::Voxels, b::Voxels; keywords...) = morphological_table(a, b; keywords...).distance[1]

"""
    morphological_table(a, b; label = 1, percent = 1.0) -> Table

[`morphological_hausdorff`](@ref) in full, as one row with both directions, their means and the voxel counts.
"""
morphological_table(a::Voxels, b::Voxels; keywords...) = morphological_table!(nothing, a, b; keywords...)

"""
    morphological_table!(out, a, b; label = 1, percent = 1.0) -> Table

[`morphological_table`](@ref), which also writes [`morphological_map`](@ref) to an array of `Int32` or `Float32`.
"""
function morphological_table!(out::Union{Voxels,Nothing}, a::Voxels, b::Voxels; label = 1, percent = 1.0, call...)
    axes = spatial_rank("a", a)
    options = pack(C.medvox_morphological_hausdorff_options; percent, label)
    maps = input("a", a, axes), input("b", b, axes)
    return tabulate(C.medvox_morphological_hausdorff, maps..., axes, options, output("out", out, axes); call...)
end

"""
    morphological_map(a, b; label = 1)

At each voxel of one mask outside the other, the dilation that reaches it, or -1 if the other is empty. All other voxels
are 0. The elements are `Int32`.
"""
function morphological_map(a::Voxels, b::Voxels; keywords...)
    out = blank(a, Int32, size(a))
    morphological_table!(out, a, b; keywords...)
    return out
end
