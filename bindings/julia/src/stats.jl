# Statistics of each label, of each component, and of a whole case.

const PERCENTILES = (0.5, 10, 90, 99.5)

neighbours(connectivity) = connectivity === nothing ? 0 : integer("connectivity", connectivity, 1)

# Here `labels` is the map, so the option of that name is `ids`.
function measured_rows(ids, regions)
    ids === nothing || regions === nothing || refuse("ids and regions cannot both be given")
    return row_options(int64s, optional(int64s, "ids", ids), regions)
end

"""
    label_stats(image, labels, spacing = nothing; percentiles = (0.5, 10, 90, 99.5), ignore, nan = :omit, ids, regions)

Measures `image` under each label that is present, 0 included and `ignore` left out. `image` has the size of `labels`,
or a further last axis of channels.

There is a row for each label and channel: `label`, `channel`, `count`, `nan_count`, `min`, `max`, `mean`, `stdev`,
`median`, one such as `p90` for each percentile, `volume`, `fraction`, and `start_i`, `stop_i` and `centroid_i` for each
axis. NaN voxels are left out of the figures, unless `nan` is `:propagate`.

`ids` chooses the labels that get rows, in order. In its place, `regions` such as `["whole" => [1, 2]]` are each measured
as one. A row that has no voxels has a count of 0 and NaN figures.
"""
function label_stats(
    image::Voxels, labels::Voxels, spacing = nothing;
    percentiles = PERCENTILES, ignore = nothing, nan = :omit, ids = nothing, regions = nothing, call...,
)
    axes = spatial_rank("labels", labels)
    channel_axis("image", image, size(labels))
    options = pack(C.medvox_label_stats_options; percentiles, ignore, nan, measured_rows(ids, regions)...)
    tensors = input("image", image, axes), input("labels", labels, axes)
    return tabulate(C.medvox_label_stats, tensors..., axes, steps(spacing, axes), options; call...)
end

"""
    components(labels; connectivity, spacing, background = false, ignore) -> Table

The connected components of every label, a row each: `label`, `component`, `count`, `volume`, `start_i` and `stop_i`.

`connectivity` is a voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D; by default the most. `background`
gives label 0 components too. Voxels with the label `ignore` belong to none.
"""
components(labels::Voxels; keywords...) = components!(nothing, labels; keywords...)

"""
    components!(out, labels; connectivity, spacing, background, ignore) -> Table

[`components`](@ref), which also writes each voxel's `component`, or 0, to the integer array `out`.
"""
function components!(
    out::Union{Voxels,Nothing}, labels::Voxels;
    connectivity = nothing, spacing = nothing, background::Bool = false, ignore = nothing, call...,
)
    axes, connectivity = spatial_rank("labels", labels), neighbours(connectivity)
    options = pack(C.medvox_components_options; connectivity, background, ignore)
    tensor, numbers = input("labels", labels, axes), output("out", out, axes)
    return tabulate(C.medvox_components, tensor, axes, steps(spacing, axes), options, numbers; call...)
end

"""
    CaseStats

What [`case_stats`](@ref) found. Its properties are the tables `geometry`, `crop`, `foreground`, `labels`, `components`
and `histogram`, each made when it is read. A table of something that was not measured has no rows.
"""
struct CaseStats
    handle::Handle{C.medvox_case}
end

new_case(make) = CaseStats(owned(make, C.medvox_case, C.medvox_case_free))

function histogram_options(bins, range)
    bins === nothing && return (;)
    counts = int64s("histogram_bins", bins)
    ranges = all(edge -> edge isa Real, listed(range)) ? Any[range] : listed(range)
    edges = Vector{Float64}[doubles("histogram_range", pair) for pair in ranges]
    count = max(length(counts), length(edges))
    if any(pair -> length(pair) != 2, edges) || !issubset((length(counts), length(edges)), (1, count))
        refuse("histogram_bins is $(shown(bins)) and histogram_range is $(shown(range)), " *
               "but they must be a number and (low, high), or one of those for each channel")
    end
    histogram_ranges = repeat(reduce(vcat, edges), count ÷ length(edges))
    return (; histogram_bins = repeat(counts, count ÷ length(counts)), histogram_ranges)
end

function case_rank(image, labels, spacing)
    labels === nothing || return spatial_rank("labels", labels)
    length(listed(spacing)) > 1 && return length(listed(spacing))
    ndims(image) == 3 || return clamp(ndims(image), 2, 3)
    refuse("image has size $(size(image)), which may be 3D or 2D with channels: give spatial_axes, or a spacing per axis",
           :shape)
end

"""
    case_stats(image, labels = nothing, spacing = nothing; keywords...) -> CaseStats

Measures one case: its geometry, its crop, its foreground and each label. A [`Summary`](@ref) takes the result.

- `percentiles`, `ignore` and `nan`: as in [`label_stats`](@ref).
- `components = false`: also find the connected components of every label, with `connectivity`.
- `histogram_bins` and `histogram_range = (-500, 500)`: for all channels, or one for each. No bins, no histogram.
- `keep_first_axis = false`: leave the first axis uncropped, as MONAI does.
- `spatial_axes`: 2 or 3. Needed only for an image with three axes, if neither `labels` nor `spacing` tells.
"""
function case_stats(
    image::Voxels, labels::Union{Voxels,Nothing} = nothing, spacing = nothing;
    percentiles = PERCENTILES, ignore = nothing, nan = :omit, components::Bool = false, connectivity = nothing,
    histogram_bins = nothing, histogram_range = (-500, 500), keep_first_axis::Bool = false, spatial_axes = nothing,
    call...,
)
    axes = integer("spatial_axes", @something(spatial_axes, case_rank(image, labels, spacing)), 2, 3)
    labels === nothing || channel_axis("image", image, size(labels))
    options = pack(
        C.medvox_case_stats_options; components, connectivity = neighbours(connectivity), keep_first_axis,
        percentiles, ignore, nan, histogram_options(histogram_bins, histogram_range)...,
    )
    tensors = input("image", image, axes), input("labels", labels, axes)
    return new_case(place -> execute(C.medvox_case_stats, tensors..., axes, steps(spacing, axes), options, place; call...))
end

Base.propertynames(::CaseStats, ::Bool = false) = (:geometry, :crop, :foreground, :labels, :components, :histogram)
Base.getproperty(case::CaseStats, name::Symbol) =
    named_table((arguments...) -> checked(C.medvox_case_table, arguments...), case, name)
Base.show(io::IO, case::CaseStats) =
    print(io, "Medvox.CaseStats of ", counted(case.geometry.channels[1], "channel"), " and ",
          counted(length(unique(case.labels.label)), "label"))

function named_table(f, owner, name)
    name in propertynames(owner) || return getfield(owner, name)
    return read_table(place -> f(owner.handle, String(name), place))
end
