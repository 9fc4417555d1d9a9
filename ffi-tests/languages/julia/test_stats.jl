@testset "against brute force: $put" for put in BACKENDS
    image, labels = rand(Int16(-99):Int16(99), 5, 4, 3, 2), zeros(UInt8, 5, 4, 3)
    labels[2:4, 2:4, 1:2] = rand(0:3, 3, 3, 2)
    table = Medvox.label_stats(put(image), put(labels), (1, 2, 3); percentiles = 12.5, ignore = 3)
    @test (table.label, table.channel) == ([0, 0, 1, 1, 2, 2], [1, 2, 1, 2, 1, 2])
    for row in table
        voxels = findall(labels .== row.label)
        values = image[:, :, :, row.channel][voxels]
        @test (row.min, row.max, row.volume) == (extrema(values)..., 6length(voxels))
        @test row.mean ≈ average(values) && row.var"p12.5" ≈ percentile(values, 12.5)
        @test (axis_values(row, "start", 3), axis_values(row, "stop", 3)) == Tuple.(extrema(voxels))
        @test all(axis_values(row, "centroid", 3) .≈ Tuple(sum(voxels)) ./ length(voxels))
    end

    out = put(zeros(Int32, size(labels)))
    found = Medvox.components!(out, put(labels); connectivity = 6, spacing = 2, background = true)
    numbers = Array(out)
    @test sum(found.count) == length(labels)
    for row in found
        voxels = findall(numbers .== row.component)
        @test sort(flood(labels, voxels[1])) == voxels
        @test (row.label, row.volume) == (labels[voxels[1]], 8length(voxels))
        @test (axis_values(row, "start", 3), axis_values(row, "stop", 3)) == Tuple.(extrema(voxels))
    end
end

@testset "cases and summaries: $put" for put in BACKENDS
    image, labels = zeros(Float32, 6, 5, 2), zeros(UInt8, 6, 5)
    image[2:4, 3:5, 1] .= 3
    labels[2:3, 3] .= 1
    histograms = (; histogram_bins = 2, histogram_range = [(0, 4), (-2, 2)])
    case = Medvox.case_stats(put(image), put(labels), (0.5, 2); components = true, histograms...)
    @test (axis_values(case.geometry[1], "shape", 2), axis_values(case.geometry[1], "size", 2)) == ((6, 5), (3, 10))
    @test (axis_values(case.crop[1], "start", 2), axis_values(case.crop[1], "stop", 2)) == ((2, 3), (4, 5))
    @test isempty(case.crop.start_1[2]:case.crop.stop_1[2])
    @test (case.foreground.mean, case.components.count) == ([3, 0], [28, 2])
    @test (case.histogram.channel, case.histogram.count) == ([1, 1, 2, 2], [21, 9, 0, 30])
    @test Medvox.case_stats(put(image); spatial_axes = 2, keep_first_axis = true).crop.shape_1[1] == 6
    @test status(() -> Medvox.case_stats(image)) == :shape

    one = Summary([Medvox.from_bytes(Medvox.CaseStats, Medvox.to_bytes(case))])
    two = push!(deepcopy(one), case)
    @test (length(one), length(two), repr(two)) == (1, 2, "Medvox.Summary of 2 cases")
    @test Medvox.to_bytes(merge(one, one)) == Medvox.to_bytes(two)
    restored = Medvox.from_bytes(Summary, Medvox.to_bytes(two))
    @test all(name -> getproperty(restored, name) == getproperty(two, name), propertynames(two))
    @test [(r.channel, r.axis, r.mean) for r in two.geometry if r.field == "spacing" && r.axis > 0] == [(0, 1, 0.5), (0, 2, 2)]
    @test status(() -> Medvox.from_bytes(Summary, Medvox.to_bytes(two)[1:end-1])) == :format
end

@test Medvox.label_stats([1 NaN; 3 5], [1 1; 1 1]).mean == [3]
@test isnan(Medvox.label_stats([1 NaN; 3 5], [1 1; 1 1]; nan = :propagate).mean[1])
@test length(Medvox.from_bytes(Summary, read(joinpath(ROOT, "ffi-tests", "abi", "summary-format-1.bin")))) > 0

@testset "shapes and regions: $put" for put in BACKENDS
    labels = zeros(UInt8, 6, 5, 4)
    labels[2:5, 2, 3] .= 1
    labels[1, 5, 1] = 2
    rod = Medvox.label_shapes(put(labels), (2, 1, 1); diameter = true, slice_axis = 1, ids = [1, 9])
    @test rod.volume == [8, 0] && rod.diameter[1] == 8 && rod.slice_diameter[1] == 1 && isnan(rod.diameter[2])
    @test (rod.start_1[1], rod.stop_1[1], rod.centroid_3[1]) == (2, 5, 3)
    @test Medvox.label_shapes(put(labels), 1; regions = ["all" => [1, 2]], components = true).count == [1, 4]
    @test Medvox.label_stats(put(labels), put(labels); regions = ["all" => [1, 2]]).mean == [6 / 5]
    @test_throws "ids and regions" Medvox.label_shapes(put(labels), 1; ids = 1, regions = ["all" => 1])
end
