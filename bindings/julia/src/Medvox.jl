"""
Label statistics, grid patching and surface distances for medical images, on the CPU or an NVIDIA GPU.

Nothing is exported: write `Medvox.compare`, or import the names that you use.

An array's spatial axes come first, then any channel axis, then any batch axis. Indices count from 1, and boxes include
both ends. A choice is a `Symbol` or a string. Every function that reads voxels also takes these keywords:

- `device`: `"cpu"`, `"cuda"` or `"cuda:N"`. By default, wherever the inputs are.
- `threads`: CPU threads. By default, every core.
- `max_device_bytes`: a cap on the call's scratch memory on the GPU.
- `stream`: a CUDA stream's handle. By default, that of the first [`DeviceArray`](@ref) among the arguments.
- `progress`: a function of the share done, from 0 to 1. If it throws, the call stops and throws that exception.
"""
module Medvox

using Libdl: Libdl
using Serialization: Serialization

# The time goes in the library. Each conversion is compiled once for all types, ahead of time: see warm_up.jl.
Base.Experimental.@compiler_options optimize=1 max_methods=1
@nospecialize

include("library.jl")
include("abi.jl")
include("handles.jl")
include("convert.jl")
include("packing.jl")
include("options.jl")
include("device_array.jl")
include("tensor.jl")
include("context.jl")
include("call.jl")
include("table.jl")
include("table_text.jl")
include("table_storage.jl")
include("compare.jl")
include("lesions.jl")
include("transform.jl")
include("stats.jl")
include("shapes.jl")
include("summary.jl")
include("clean_up.jl")
include("pad.jl")
include("grid.jl")
include("patches.jl")
include("stitcher.jl")
include("storage.jl")
include("warm_up.jl")

const PUBLIC = (
    :CaseStats, :DeviceArray, :Error, :Grid, :Stitcher, :Summary, :Table, :add!, :aggregate, :argmax,
    :argmax!, :batches, :case_stats, :compare, :compare_lesions, :components, :components!, :device_bytes,
    :devices, :distance_transform, :distance_transform!, :extract, :extract!, :fill_holes, :fill_holes!, :finish,
    :from_bytes, :grid_at, :grid_sample, :grid_windows, :keep_largest, :keep_largest!, :label_shapes, :label_stats,
    :morphological_hausdorff, :morphological_map, :morphological_table, :morphological_table!, :overlaps, :pad, :pad!,
    :release_memory, :remove_small, :remove_small!, :role, :score, :select, :stitch, :stitch!, :subset,
    :surface_points, :synchronize, :to_bytes, :to_csv, :version, :write_back!,
)
VERSION >= v"1.11" && eval(Expr(:public, PUBLIC...))

end
