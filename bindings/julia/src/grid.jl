# Where patches lie.

"""
    Grid(shape, patch; stride, overlap, offset = 0, max_offset, seed, border = :pad, pad = :constant, fill = 0)

An immutable list of patches of one size, for images whose 1 to 3 spatial axes have the size `shape`. From one patch to
the next, the last axis changes fastest.

`patch`, `stride`, `overlap`, `offset` and `max_offset` are each a number or one per axis. A size of 0 takes the whole
axis. In place of `stride`, `overlap` is a share of the patch, or a number of voxels if it is an integer. `offset` is
the number of voxels before the first patch. With `max_offset`, it is drawn by `seed` from `offset:max_offset`.

`border` ends each axis: `:pad` with the fewest patches that cover it, `:drop` with the last that fits, `:shift` with
one moved back inside, and `:trailing` with every patch that starts inside. `pad` and `fill` say what lies outside the
image: `:constant`, `:edge`, `:wrap`, `:reflect` or `:symmetric`.

Beside `shape`, `patch`, `stride`, `offset`, `pad` and `fill`, it has these vectors, each made when it is read:

- `locations`: each patch's first voxel, as a `CartesianIndex`.
- `valid`: the `CartesianIndices`, within each patch, of the part that is not padding.
- `indices`: each patch's index in the grid that it was taken from, or 0 for a filler.
- `filler`: which patches lie nowhere and hold only the fill.
- `centres`: the voxels that [`grid_sample`](@ref) drew, or `nothing` for any other grid.
"""
struct Grid
    handle::Handle{C.medvox_grid}
    shape::Dims
    patch::Dims
    stride::Union{Dims,Nothing}
    offset::Union{Dims,Nothing}
    pad::Symbol
    fill::Real
    # What `serialize` needs beside the above: a regular grid's border, a subset's whole, or a sample's centres.
    origin::Union{Symbol,Grid,Vector{<:CartesianIndex},Nothing}
end

Grid(handle, shape, patch, stride, offset, pad, fill) = Grid(handle, shape, patch, stride, offset, pad, fill, nothing)

# The grid that `f(arguments..., place)` makes.
function new_grid(f, arguments...; pad, fill, origin = nothing)
    # A bad mode or fill is refused now, and not at its first use.
    choice("pad", pad, GRID_PAD_MODES)
    number("fill", fill)
    handle = owned(place -> f(arguments..., place), C.medvox_grid, C.medvox_grid_free)
    lists = [zeros(Int64, C.medvox_grid_spatial_axes(handle)) for _ in 1:4]
    checked(C.medvox_grid_geometry, handle, lists...)
    shape, patch, stride, offset = map(Tuple, lists)
    is_regular = stride[1] != 0
    stride, offset = is_regular ? (stride, offset) : (nothing, nothing)
    return Grid(handle, shape, patch, stride, offset, Symbol(pad), fill, origin)
end

padding_options(pad, fill) = (; pad = pad_mode("pad", pad, GRID_PAD_MODES), fill)
seed_value(seed) = seed === nothing ? rand(UInt64) : integer("seed", seed, 0, typemax(UInt64))

function extents(shape, patch)
    lengths = int64s("shape", shape)
    return length(lengths), lengths, int64s("patch", per_axis("patch", patch, length(lengths)))
end

function overlap_options(overlap, axes)
    overlap === nothing && return (;)
    items = per_axis("overlap", overlap, axes)
    overlap_voxels = int64s("overlap", Any[item isa Integer ? item : 0 for item in items])
    return (; overlap_voxels, overlap_fraction = doubles("overlap", Any[item isa Integer ? 0 : item for item in items]))
end

function Grid(
    shape, patch;
    stride = nothing, overlap = nothing, offset = 0, max_offset = nothing, seed = nothing, border = :pad,
    pad = :constant, fill = 0,
)
    axes, lengths, sizes = extents(shape, patch)
    seed = max_offset === nothing && seed === nothing ? 0 : seed_value(seed)
    options = pack(C.medvox_grid_options, axes; border, stride, offset, max_offset, seed, overlap_options(overlap, axes)...)
    return new_grid(checked, C.medvox_grid_new, axes, lengths, sizes, options; pad, fill, origin = Symbol(border))
end

"""
    grid_at(shape, patch, locations; pad = :constant, fill = 0) -> Grid

Patches whose first voxels are at `locations`, each a `CartesianIndex` or a tuple. They may lie outside the image.
"""
function grid_at(shape, patch, locations; pad = :constant, fill = 0)
    axes, lengths, sizes = extents(shape, patch)
    starts = Int64[]
    for location in listed(locations)
        indices = int64s("locations", location isa CartesianIndex ? Tuple(location) : location, -typemax(Int64))
        length(indices) == axes || refuse("locations holds $(shown(location)), but each needs $axes indices", :shape)
        append!(starts, indices .- 1)
    end
    count = length(starts) ÷ max(axes, 1)
    return new_grid(checked, C.medvox_grid_new_at, axes, lengths, sizes, starts, count; pad, fill)
end

"""
    grid_windows(shape, patch; overlap = 0.5, convention = :monai, pad = :constant, fill = 0) -> Grid

The sliding windows that `:monai` or `:nnunet` would give a model. `overlap` is a share of the patch: a number, or one
per axis. An axis that is shorter than the patch is padded on both sides.
"""
function grid_windows(shape, patch; overlap = 0.5, convention = :monai, pad = :constant, fill = 0)
    axes, lengths, sizes = extents(shape, patch)
    options = pack(C.medvox_windows_options, axes; overlap, convention)
    return new_grid(checked, C.medvox_grid_windows, axes, lengths, sizes, options; pad, fill)
end

function weight_options(weights)
    weights === nothing && return (;)
    is_keyed(weights) || refuse("weights is $(shown(weights)), but must pair each label with its weight")
    pairs = keyed(weights)
    return (; weight_labels = int64s("a key of weights", map(first, pairs)), weights = map(last, pairs))
end

with_centres(grid::Grid, centres) = Grid(grid.handle, grid.shape, grid.patch, nothing, nothing, grid.pad, grid.fill, centres)

"""
    grid_sample(labels, patch, count; weights, seed, pad = :constant, fill = 0) -> Grid

`count` patches round voxels of `labels`, which the grid's `centres` lists. Each patch is moved into the image.

A draw takes a label by `weights`, such as `[1 => 2, 2 => 1]`, among those that are present, and then one of its voxels.
Without weights, 0 and not 0 are equally likely.
"""
function grid_sample(labels::Voxels, patch, count; weights = nothing, seed = nothing, pad = :constant, fill = 0, call...)
    axes, _, sizes = extents(size(labels), patch)
    1 <= axes <= 3 || refuse("labels has size $(size(labels)), but must have 1 to 3 axes and no channels", :shape)
    count = integer("count", count, 0, typemax(Int32))
    options = pack(C.medvox_sample_options; seed = seed_value(seed), weight_options(weights)...)
    tensor, drawn = input("labels", labels, axes), Matrix{Int64}(undef, axes, count)
    grid = new_grid(; pad, fill) do place
        execute(C.medvox_grid_sample, tensor, axes, sizes, count, options, drawn, place; call...)
    end
    return with_centres(grid, voxels_from_one(drawn, grid.shape))
end

"""
    subset(grid, indices) -> Grid
    grid[indices]

The patches at `indices`, in that order. A vector of `Bool` is a mask.
"""
function subset(grid::Grid, indices)
    if indices isa AbstractVector{Bool}
        ensure_size("indices", indices, (length(grid),))
        indices = findall(indices)
    end
    return subset_from_zero(grid, int64s("indices", indices, 1, length(grid)) .- 1)
end

subset_from_zero(grid, chosen) =
    new_grid(checked, C.medvox_grid_subset, grid.handle, chosen, length(chosen); grid.pad, grid.fill, origin = grid)

"""
    select(grid, scores = nothing; count, order = :grid, below, above, fill_up = false, seed) -> Grid

The patches whose `scores` are strictly `below` and `above`, put in `order` and cut to `count`. `order` may also be
`:lowest`, `:highest` or `:random`; ties keep the grid's order. `fill_up` appends fillers until there are `count`.
Extract an image and its labels with the one result, and they stay together.
"""
function select(
    grid::Grid, scores::Union{AbstractVector{<:Real},Nothing} = nothing;
    count = nothing, order = :grid, below = nothing, above = nothing, fill_up::Bool = false, seed = nothing,
    progress = nothing,
)
    seed = checked_name("order", order, ORDER) == :random ? seed_value(seed) : 0
    options = pack(C.medvox_select_options; count, order, below, above, fill_up, seed)
    given = scores === nothing ? (nothing, 0) : (convert(Vector{Float64}, scores), length(scores))
    return new_grid(; grid.pad, grid.fill, origin = grid) do place
        watched(C.medvox_grid_select_with, (grid.handle, given..., options, place), nothing, something(progress, identity))
    end
end

# One of the three outputs of `medvox_grid_locations`, with a column of `height` values for each patch.
function describe(grid, which, height)
    values = Matrix{Int64}(undef, height, length(grid))
    checked(C.medvox_grid_locations, grid.handle, 0, length(grid), ntuple(i -> i == which ? values : nothing, 3)...)
    return values
end

voxels_from_one(columns, ::Dims{N}) where {N} = reinterpret(CartesianIndex{N}, vec(columns)) .+ oneunit(CartesianIndex{N})

valid_box(ends::Tuple) = CartesianIndices(ntuple(axis -> ends[2axis-1]+1:ends[2axis], length(ends) ÷ 2))
valid_boxes(grid, ::Dims{N}) where {N} = valid_box.(reinterpret(NTuple{2N,Int64}, vec(describe(grid, 2, 2N))))

function Base.getproperty(grid::Grid, name::Symbol)
    name == :locations && return voxels_from_one(describe(grid, 1, length(grid.shape)), grid.shape)
    name == :centres && return grid.origin isa Vector ? copy(grid.origin) : nothing
    name == :valid && return valid_boxes(grid, grid.shape)
    name == :indices && return vec(describe(grid, 3, 1)) .+ 1
    name == :filler && return vec(describe(grid, 3, 1)) .== C.MEDVOX_FILLER
    return getfield(grid, name)
end

Base.propertynames(::Grid, ::Bool = false) =
    (:shape, :patch, :stride, :offset, :pad, :fill, :locations, :valid, :indices, :filler, :centres)
Base.length(grid::Grid) = Int(C.medvox_grid_count(grid.handle))
Base.lastindex(grid::Grid) = length(grid)
Base.getindex(grid::Grid, indices::AbstractVector) = subset(grid, indices)
Base.show(io::IO, grid::Grid) =
    print(io, "Medvox.Grid of ", counted(length(grid), "patch", "patches"), " of ", grid.patch, " in ", grid.shape)
