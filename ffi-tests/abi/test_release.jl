# Each release's Julia signatures, and proof that a break is found. ffi-tests/languages/julia/runtests.jl includes this.

using Serialization: deserialize, serialize

include("signatures.jl")

@testset "$release" for release in filter(startswith("release-"), readdir(@__DIR__))
    @test Signatures.breaks(readlines(joinpath(@__DIR__, release, "julia-signatures.txt"))) == []
end

@testset "a serialized table opens" begin
    stored = deserialize(joinpath(@__DIR__, "release-0cd9485", "table.jls"))
    @test stored == Medvox.Table(:label => [1, 2], :dice => [0.5, NaN], :status => ["ok", "both_empty"])

    fresh, buffer = Medvox.compare(UInt8[0 1; 1 1], UInt8[1 1; 0 1], (1, 1)), IOBuffer()
    serialize(buffer, [fresh, fresh])
    again = deserialize(seekstart(buffer))
    @test again == [fresh, fresh]
    @test Medvox.role(again[2], :worst_pred_1) == :index
end

@testset "a break is found" begin
    broken = [
        "name gone",
        "method Tuple{typeof(Medvox.compare), Any} |",
        "method Tuple{typeof(Medvox.devices)} | gone",
        "default compare percentiles (90,)",
    ]
    @test Signatures.breaks(broken) == broken
end

# No method lists these, since each function passes them on.
@testset "the keywords of every call" begin
    call = (device = "cpu", threads = 1, max_device_bytes = 2^20, stream = C_NULL, progress = _ -> nothing)
    labels = UInt8[0 1; 1 1]
    @test Medvox.compare(labels, labels, (1, 1); call...).dice == [1]
    @test Medvox.label_stats(labels, labels, (1, 1); call...).count == [1, 3]
    @test Medvox.extract(Medvox.Grid((2, 2), 2), labels; call...)[:, :, 1] == labels
end

@testset "keywords that are passed on, and their defaults" begin
    a, b, spacing = UInt8[0 1 1; 1 1 0; 0 0 2], UInt8[1 1 0; 2 0 0; 0 1 2], (1, 2)
    grid, padding = Medvox.Grid((3, 3), 2), (pad = :constant, fill = 0)
    pair = (labels = nothing, regions = nothing, convention = :monai, surface = nothing, metric = :euclidean)
    pair = (; pair..., ignore = nothing, channels = false, batch = false)
    calls = [
        (Medvox.compare, (a, b, spacing), pair),
        (Medvox.surface_points, (a, b, spacing), pair),
        (Medvox.distance_transform, (a,), (label = nothing, metric = :euclidean, to_mask = false)),
        (Medvox.morphological_hausdorff, (a, b), (label = 1, percent = 1.0)),
        (Medvox.morphological_table, (a, b), (label = 1, percent = 1.0)),
        (Medvox.morphological_map, (a, b), (label = 1,)),
        (Medvox.components, (a,), (connectivity = nothing, spacing = nothing, background = false, ignore = nothing)),
        (Medvox.extract, (grid, a), padding),
        (first ∘ Medvox.batches, (grid, a, 2), padding),
        (Medvox.stitch, (grid, Medvox.extract(grid, a)), (sigma = 0.125, fill = 0)),
        (Medvox.pad, (a, 1), (mode = :constant, fill = 0)),
    ]
    for (f, arguments, keywords) in calls
        @test isequal(f(arguments...; keywords...), f(arguments...))
    end
end
