@testset "against brute force: $put, $dims" for put in BACKENDS, dims in Any[(7, 5), (3, 4, 3)]
    pred, ref, n = rand(0:2, dims), rand(0:2, dims), length(dims)
    spacing = (0.7, 1.3, 2.9)[1:n]
    table = Medvox.compare(put(pred), put(ref), spacing; percentiles = (50, 95), tolerance = Dict(2 => 1.0, 1 => 0.1))
    points = Medvox.surface_points(put(pred), put(ref), spacing; labels = 2)
    @test table.label == [1, 2]
    for row in table
        a, b = pred .== row.label, ref .== row.label
        there, back = nearest(edges(a), edges(b), spacing), nearest(edges(b), edges(a), spacing)
        @test row.dice ≈ 2count(a .& b) / (count(a) + count(b))
        @test row.hd ≈ maximum([there; back])
        @test row.hd95 ≈ max(percentile(there, 95), percentile(back, 95))
        @test row.assd ≈ average([there; back])
        @test row.nsd ≈ average([there; back] .<= (0.1, 1.0)[row.label])
        from, to = CartesianIndex(axis_values(row, "worst_pred", n)), CartesianIndex(axis_values(row, "worst_ref", n))
        @test a[from] && b[to] && euclidean(from, to, spacing) ≈ row.hd
        row.label == 2 || continue
        listed = Dict(CartesianIndex(axis_values(p, "index", n)) => p.distance for p in points if p.side == "pred")
        @test length(listed) == length(there) && [listed[voxel] for voxel in edges(a)] ≈ there
    end

    inside, outside = findall(ref .== 1), findall(ref .!= 1)
    @test Array(Medvox.distance_transform(put(ref), spacing; label = 1))[inside] ≈ nearest(inside, outside, spacing)
    reach = Array(Medvox.distance_transform(put(ref), spacing; label = 1, to_mask = true, dtype = Float32))
    @test eltype(reach) == Float32 && reach[outside] ≈ nearest(outside, inside, spacing)
end

@testset "morphological: $put" for put in BACKENDS
    a, b = zeros(UInt8, 8, 9), zeros(UInt8, 8, 9)
    a[2, 2] = b[5, 6] = 1
    @test Medvox.morphological_hausdorff(put(a), put(b)) == 7
    @test Medvox.morphological_hausdorff(put(2a), put(b); label = nothing, percent = 0.5) == 7
    @test Array(Medvox.morphological_map(put(a), put(b))) == 7 * (a + b)
    @test status(() -> Medvox.morphological_table(a, b; percent = 0)) == :argument
end

@testset "channels, items and regions count from 1" begin
    pred, ref = rand(0:3, 6, 5, 2), rand(0:3, 6, 5, 2)
    hot(labels) = Bool[labels[i, j, item] == c for i in 1:6, j in 1:5, c in 1:3, item in 1:2]
    spacings, chosen = [(1, 2), (3, 0.5)], (; labels = [3, 1], tolerance = [3 => 2.0, 1 => 0.6], ignore = 2)
    each = [Medvox.compare(pred[:, :, item], ref[:, :, item], spacings[item]; chosen...) for item in 1:2]
    table = Medvox.compare(hot(pred), hot(ref), spacings; channels = true, batch = true, chosen...)
    @test (table.item, table.label) == ([1, 1, 2, 2], [3, 1, 3, 1])
    @test table.assd == [each[1].assd; each[2].assd] && table.nsd == [each[1].nsd; each[2].nsd]
    @test Medvox.aggregate(table) == Medvox.aggregate(each)
    @test Medvox.aggregate(each; statistic = :max).hd == reverse(max.(each[1].hd, each[2].hd))
    @test_throws "labels is 0" Medvox.compare(hot(pred), hot(ref), 1; channels = true, batch = true, labels = 0)

    regions = Medvox.compare(pred, ref, 1; regions = ["whole" => 1:3, "core" => 3], tolerance = (core = 0.5,))
    @test (regions.label, regions.region) == ([1, 2], ["whole", "core"])
    @test regions.hd[1] == Medvox.compare(pred .> 0, ref .> 0, 1).hd[1]
    @test isequal(regions.nsd, [NaN; Medvox.compare(pred, ref, 1; labels = 3, tolerance = 0.5).nsd])
    @test Medvox.aggregate(regions).region == ["whole", "core"]
end

@testset "empty masks" begin
    table = Medvox.compare([0 0; 0 0], [0 1; 0 0], 1; empty = 9, percentiles = ())
    @test (table.status, table.hd, table.worst_pred_1) == (["pred_empty"], [9], [0])
    @test !haskey(table, :hd95)
    @test isnan(Medvox.compare([0 0; 0 0], [0 1; 0 0], 1; empty = "nan").hd[1])
    @test Medvox.aggregate([table]; skip_misses = true).misses == [1]
end
