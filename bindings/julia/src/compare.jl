# Overlap and surface distances between two segmentations.

const METRICS = named("MEDVOX_METRIC_")
const CONVENTIONS = named("MEDVOX_CONVENTION_")
const SURFACES = named("MEDVOX_SURFACE_")
const POOLINGS = named("MEDVOX_POOLING_")
const PERCENTILE_RULES = named("MEDVOX_PERCENTILE_")
const STATISTICS = named("MEDVOX_STATISTIC_")
const EMPTY_RULES = delete!(named("MEDVOX_EMPTY_"), :constant)

is_keyed(values) =
    values isa Union{AbstractDict,NamedTuple,Pair} || (!isempty(listed(values)) && all(v -> v isa Pair, listed(values)))
keyed(values::Union{AbstractDict,NamedTuple}) = Pair[key => value for (key, value) in pairs(values)]
keyed(values) = listed(values)

# `ids(name, values)` converts labels, or the channel numbers that stand for them.
function row_fields(ids, labels, regions)
    regions === nothing && return (; labels = optional(ids, "labels", labels), label_count = length(listed(labels)))
    labels === nothing && is_keyed(regions) ||
        refuse("regions must pair each name with its labels, and cannot be given with labels")
    groups = Vector{Int64}[ids("regions", group) for (_, group) in keyed(regions)]
    labels = reduce(vcat, groups; init = Int64[])
    region_names = String[string(name) for (name, _) in keyed(regions)]
    any(contains('\0'), region_names) && refuse("the regions are $region_names, but a name cannot hold a zero byte")
    region_sizes = Csize_t[length(group) for group in groups]
    return (; labels, label_count = length(labels), region_sizes, region_names, region_count = length(groups))
end

function tolerance_fields(ids, tolerance, rows)
    tolerance_labels = nothing
    if is_keyed(tolerance)
        names, tolerance = map(first, keyed(tolerance)), map(last, keyed(tolerance))
        if haskey(rows, :region_names)
            positions = Dict(Symbol(name) => position - 1 for (position, name) in enumerate(rows.region_names))
            tolerance_labels = Int64[choice("a key of tolerance", string(name), positions) for name in names]
        else
            tolerance_labels = ids("a key of tolerance", names)
        end
    end
    tolerances = doubles("tolerance", tolerance)
    return (; tolerances, tolerance_labels, tolerance_count = length(tolerances))
end

empty_fields(empty::Real) = (; empty = C.MEDVOX_EMPTY_CONSTANT, empty_value = Float64(empty))
empty_fields(empty) = (; empty = choice("empty", empty, EMPTY_RULES))

function measure(
    f, pred, ref, spacing, tolerance, fields;
    labels = nothing, regions = nothing, convention = :monai, surface = nothing, metric = :euclidean, ignore = nothing,
    channels::Bool = false, batch::Bool = false, call...,
)
    axes = spatial_rank("pred", pred, channels + batch)
    ensure_size("ref", ref, size(pred))
    ids(name, values) = channels ? int64s(name, values, 1, size(pred, axes + 1)) .- 1 : int64s(name, values)
    spacing_per_item = batch && any(item -> item isa Union{Tuple,AbstractVector}, listed(spacing))
    spacings = spacing_per_item ? listed(spacing) : Any[spacing]
    if spacing_per_item && length(spacings) != last(size(pred))
        refuse("spacing has $(length(spacings)) items, but the batch has $(last(size(pred)))", :spacing)
    end
    rows = row_fields(ids, labels, regions)
    options = lend(
        C.medvox_compare_options;
        convention = choice("convention", convention, CONVENTIONS),
        surface = optional(choice, "surface", surface, SURFACES),
        metric = choice("metric", metric, METRICS),
        ignore_fields(ignore === nothing ? nothing : ids("ignore", Any[ignore])[1])...,
        channels, batch, spacing_per_item, rows..., tolerance_fields(ids, tolerance, rows)..., fields...,
    )
    all_steps = Float64[step for item in spacings for step in steps(item, axes)]
    maps = input("pred", pred, axes), input("ref", ref, axes)
    return tabulate(f, maps..., axes, all_steps, options; call...)
end

"""
    compare(pred, ref, spacing; keywords...) -> Table

Scores a predicted label map against a reference: Dice, Hausdorff and surface distances, with a row for each label.
`spacing` is the voxel size in mm: a number, or one per spatial axis. With `batch`, it may be a vector of those tuples.

- `labels`: the rows, in order. By default each non-zero label of either map, ascending.
- `percentiles = 95`: each adds a column such as `hd95`.
- `tolerance`: for surface Dice (`nsd`), in mm: a number, one per chosen row, or pairs by label or region name.
- `convention = :monai`: or `:medpy`, `:deepmind` or `:itk`.
- `metric = :euclidean`: or `:taxicab` or `:chessboard`.
- `ignore`: voxels where `ref` holds this label are cleared in both maps.
- `regions`: rows that are unions of labels, such as `["whole" => [1, 2, 4]]`. `label` is then the region's position.
- `channels = false`: an axis of masks follows the spatial ones. A channel's number stands for a label.
- `batch = false`: the last axis counts separate cases, which the column `item` tells apart.
- `empty = :inf`: the distance where one mask is empty. Or `:nan`, `:diagonal` or a number.
- `surface` (`:edges`, `:elements`, `:solid`), `pooling` (`:larger`, `:pooled`) and `percentile_rule` (`:linear`,
  `:step`) each replace that part of the convention.
"""
function compare(
    pred::Voxels, ref::Voxels, spacing;
    percentiles = 95, tolerance = nothing, empty = :inf, pooling = nothing, percentile_rule = nothing, keywords...,
)
    fields = (;
        pooling = optional(choice, "pooling", pooling, POOLINGS),
        percentile_rule = optional(choice, "percentile_rule", percentile_rule, PERCENTILE_RULES),
        percentile_fields(percentiles)..., empty_fields(empty)...,
    )
    return measure(C.medvox_compare, pred, ref, spacing, tolerance, fields; keywords...)
end

"""
    surface_points(pred, ref, spacing; labels, regions, convention, surface, metric, ignore, channels, batch) -> Table

Every point that [`compare`](@ref) measures with the same arguments. The columns are `label`, `side` ("pred" or "ref"),
`index_1` and so on, `distance`, and `weight`: a surface element's area, else 1.
"""
surface_points(pred::Voxels, ref::Voxels, spacing; keywords...) =
    measure(C.medvox_surface_points, pred, ref, spacing, nothing, (;); keywords...)

"""
    aggregate(tables; statistic = :mean, skip_misses = false) -> Table

Reduces the tables that [`compare`](@ref) gave for many cases to a row for each label, and counts the misses.
`statistic` is `:mean`, `:median`, `:min` or `:max`. `skip_misses` leaves rows with one empty mask out of it.
"""
function aggregate(tables; statistic = :mean, skip_misses::Bool = false)
    options = lend(C.medvox_aggregate_options; statistic = choice("statistic", statistic, STATISTICS), skip_misses)
    given = listed(tables)
    all(table -> table isa Table, given) || refuse("tables must hold the tables that compare returns", :type)
    copies = map(write_table, given)
    pointers = Ptr{C.medvox_table}[copy.pointer for copy in copies]
    try
        return GC.@preserve copies read_table(place -> checked(C.medvox_aggregate, pointers, length(given), options, place))
    finally
        foreach(finalize, copies)
    end
end
