# The size and shape of each structure.

"""
    label_shapes(labels, spacing; keywords...) -> Table

Measures each label but 0, as the Image Biomarker Standardisation Initiative defines it. The columns are `label`,
`count`, `volume`, `mesh_volume`, `area`, `sphericity`, `axis_major`, `axis_minor`, `axis_least`, `elongation`,
`flatness`, and `start_i`, `stop_i` and `centroid_i` for each axis. In 2D a volume is an area, and an area a perimeter.

- `components = false`: each connected component gets a row, with its number in `component`. See `connectivity` in
  [`components`](@ref).
- `diameter = false`: adds `diameter`, the largest distance between two points of the surface.
- `slice_axis`: adds `slice_diameter`, the same within one slice across this axis of a 3D map.
- `ids` and `regions`: as in [`label_stats`](@ref).
"""
function label_shapes(
    labels::Voxels, spacing;
    components::Bool = false, diameter::Bool = false, slice_axis = nothing, ids = nothing, regions = nothing,
    connectivity = nothing, call...,
)
    axes = spatial_rank("labels", labels)
    options = pack(
        C.medvox_label_shapes_options; components, diameter, connectivity = neighbours(connectivity),
        slice_axis = slice_axis === nothing ? nothing : integer("slice_axis", slice_axis, 1, 3) - 1,
        measured_rows(ids, regions)...,
    )
    return tabulate(C.medvox_label_shapes, input("labels", labels, axes), axes, steps(spacing, axes), options; call...)
end
