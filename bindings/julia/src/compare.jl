# Overlap and surface distances between two segmentations.

const EMPTY_RULES = delete!(copy(EMPTY), :constant)

is_keyed(values) =
    values isa Union{AbstractDict,NamedTuple,Pair} || (!isempty(listed(values)) && all(v -> v isa Pair, listed(values)))
keyed(values::Union{AbstractDict,NamedTuple}) = Pair[key => value for (key, value) in pairs(values)]
keyed(values) = listed(values)

# `ids(name, values)` converts labels, or the channel numbers that stand for them.
function row_options(ids, labels, regions)
    regions === nothing && return (; labels = optional(ids, "labels", labels))
    labels === nothing && is_keyed(regions) ||
        refuse("regions must pair each name with its labels, and cannot be given with labels")
    return (; regions = Pair[name => ids("regions", group) for (name, group) in keyed(regions)])
end

function tolerance_options(ids, tolerance, rows)
    is_keyed(tolerance) || return (; tolerances = doubles("tolerance", tolerance))
    names, tolerances = map(first, keyed(tolerance)), doubles("tolerance", map(last, keyed(tolerance)))
    haskey(rows, :regions) || return (; tolerances, tolerance_labels = ids("a key of tolerance", names))
    positions = Dict(Symbol(name) => position - 1 for (position, (name, _)) in enumerate(rows.regions))
    tolerance_labels = Int64[choice("a key of tolerance", string(name), positions) for name in names]
    return (; tolerances, tolerance_labels)
end

empty_options(empty::Real) = (; empty = :constant, empty_value = empty)
empty_options(empty) = (; empty = checked_name("empty", empty, EMPTY_RULES))

# `scoring` has the options that `surface_points` lacks. `run` takes the arguments of `execute`, from the maps on.
function measure(
    run, pred, ref, spacing, tolerance, scoring;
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
    rows = row_options(ids, labels, regions)
    ignored = ignore === nothing ? Int64[] : ids("ignore", ignore)
    ignoring = length(ignored) == 1 ? (; ignore = ignored[1]) : (; ignore_labels = ignored)
    options = pack(
        C.medvox_compare_options; convention, surface, metric, channels, batch, spacing_per_item,
        rows..., ignoring..., tolerance_options(ids, tolerance, rows)..., scoring...,
    )
    all_steps = Float64[step for item in spacings for step in steps(item, axes)]
    maps = input("pred", pred, axes), input("ref", ref, axes)
    return run(maps..., axes, all_steps, options; call...)
end

# As `measure`, with the keywords of `compare`.
function score_pair(
    run, pred, ref, spacing;
    percentiles = 95, tolerance = nothing, empty = :inf, pooling = nothing, percentile_rule = nothing,
    both_empty = :nan, keywords...,
)
    scoring = (; percentiles, pooling, percentile_rule, both_empty, empty_options(empty)...)
    return measure(run, pred, ref, spacing, tolerance, scoring; keywords...)
end

compare_table(arguments...; call...) = tabulate(C.medvox_compare, arguments...; call...)
points_table(arguments...; call...) = tabulate(C.medvox_surface_points, arguments...; call...)

"""
    compare(pred, ref, spacing; keywords...) -> Table

Scores a predicted label map against a reference: Dice, Hausdorff and surface distances, with a row for each label.
`spacing` is the voxel size in mm: a number, or one per spatial axis. With `batch`, it may be a vector of those tuples.

- `labels`: the rows, in order. By default each non-zero label of either map, ascending.
- `percentiles = 95`: each adds a column such as `hd95`.
- `tolerance`: for surface Dice (`nsd`), in mm: a number, one per chosen row, or pairs by label or region name.
- `convention = :monai`: or `:medpy`, `:deepmind` or `:itk`.
- `metric = :euclidean`: or `:taxicab` or `:chessboard`.
- `ignore`: voxels where `ref` holds this label, or one of these, are cleared in both maps.
- `regions`: rows that are unions of labels, such as `["whole" => [1, 2, 4]]`. `label` is then the region's position.
- `channels = false`: an axis of masks follows the spatial ones. A channel's number stands for a label.
- `batch = false`: the last axis counts separate cases, which the column `item` tells apart.
- `empty = :inf`: the distance where one mask is empty. Or `:nan`, `:diagonal` or a number.
- `both_empty = :nan`: the scores where both are. `:perfect` gives overlaps of 1 and distances of 0, kept in means.
- `surface` (`:edges`, `:elements`, `:solid`), `pooling` (`:larger`, `:pooled`) and `percentile_rule` (`:linear`,
  `:step`) each replace that part of the convention.
"""
function compare(
    pred::Voxels, ref::Voxels, spacing;
    percentiles = 95, tolerance = nothing, empty = :inf, pooling = nothing, percentile_rule = nothing, keywords...,
)
    scoring = (; percentiles, tolerance, empty, pooling, percentile_rule)
    return score_pair(compare_table, pred, ref, spacing; scoring..., keywords...)
end

"""
    surface_points(pred, ref, spacing; labels, regions, convention, surface, metric, ignore, channels, batch) -> Table

Every point that [`compare`](@ref) measures with the same arguments. The columns are `label`, `side` ("pred" or "ref"),
`index_1` and so on, `distance`, and `weight`: a surface element's area, else 1.
"""
surface_points(pred::Voxels, ref::Voxels, spacing; keywords...) =
    measure(points_table, pred, ref, spacing, nothing, (;); keywords...)

"""
    aggregate(tables; statistic = :mean, skip_misses = false) -> Table

Reduces the tables that [`compare`](@ref) gave for many cases to a row for each label, and counts the misses.
`statistic` is `:mean`, `:median`, `:min` or `:max`. `skip_misses` leaves rows with one empty mask out of it.
"""
function aggregate(tables; statistic = :mean, skip_misses::Bool = false)
    options = pack(C.medvox_aggregate_options; statistic, skip_misses)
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
