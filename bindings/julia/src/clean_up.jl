# Removing components from a label map, and filling its holes.

# Calls `f`, which takes `rule` between the number of axes and the options.
function clean_up!(f, out, segmentation, rule...; labels = nothing, connectivity = nothing, call...)
    axes = spatial_rank("segmentation", segmentation)
    options = pack(C.medvox_clean_up_options; labels, connectivity = neighbours(connectivity))
    execute(f, input("segmentation", segmentation, axes), axes, rule..., options, output("out", out, axes); call...)
    return out
end

blank_like(array) = blank(array, eltype(array), size(array))

"""
    keep_largest(segmentation, count = 1; labels, connectivity)

Keeps the `count` largest components of each label, or of each of `labels`. Among equals, the one stays whose first
voxel comes first with the last axis fastest. `connectivity` is as for [`components`](@ref).
"""
keep_largest(segmentation::Voxels, count = 1; keywords...) =
    keep_largest!(blank_like(segmentation), segmentation, count; keywords...)

"""
    keep_largest!(out, segmentation, count = 1; labels, connectivity) -> out

[`keep_largest`](@ref) into an array of the map's size and type, which may be the map itself.
"""
keep_largest!(out::Voxels, segmentation::Voxels, count = 1; keywords...) =
    clean_up!(C.medvox_keep_largest, out, segmentation, integer("count", count, 1); keywords...)

"""
    remove_small(segmentation, min_voxels; labels, connectivity)
    remove_small(segmentation; min_volume, spacing, labels, connectivity)

Removes each component that has fewer than `min_voxels` voxels, or less than `min_volume` by `spacing`.
"""
remove_small(segmentation::Voxels, min_voxels = nothing; keywords...) =
    remove_small!(blank_like(segmentation), segmentation, min_voxels; keywords...)

"""
    remove_small!(out, segmentation, min_voxels = nothing; min_volume, spacing, labels, connectivity) -> out

[`remove_small`](@ref) into an array of the map's size and type, which may be the map itself.
"""
function remove_small!(
    out::Voxels, segmentation::Voxels, min_voxels = nothing; min_volume = nothing, spacing = nothing, keywords...,
)
    (min_voxels === nothing) != (min_volume === nothing) || refuse("give either min_voxels or min_volume")
    (min_volume === nothing) == (spacing === nothing) ||
        refuse("min_volume needs spacing, and min_voxels takes none", :spacing)
    least = min_voxels === nothing ? number("min_volume", min_volume) : Float64(integer("min_voxels", min_voxels, 0))
    voxel = steps(spacing, spatial_rank("segmentation", segmentation))
    return clean_up!(C.medvox_remove_small, out, segmentation, voxel, least; keywords...)
end

"""
    fill_holes(segmentation; labels, connectivity)

Fills each component of 0 that does not reach the border and touches one label alone. No labelled voxel changes.
`connectivity` is that of the holes, and by default 4 or 6.
"""
fill_holes(segmentation::Voxels; keywords...) = fill_holes!(blank_like(segmentation), segmentation; keywords...)

"""
    fill_holes!(out, segmentation; labels, connectivity) -> out

[`fill_holes`](@ref) into an array of the map's size and type, which may be the map itself.
"""
fill_holes!(out::Voxels, segmentation::Voxels; keywords...) = clean_up!(C.medvox_fill_holes, out, segmentation; keywords...)
