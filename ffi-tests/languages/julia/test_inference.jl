using Serialization: deserialize, serialize

@test first.(Tuple.(Medvox.grid_windows(200, 96; convention = :nnunet).locations)) == [1, 36, 70, 105]

@testset "windows to labels: $put" for put in BACKENDS
    image = rand(Int16(-9):Int16(9), 7, 6, 2, 3)
    grid, scaling = Medvox.grid_windows((7, 6, 2), (4, 3, 4)), (clip = (-5, [5, 6, 7]), subtract = 1, divide = 2)
    expected = (clamp.(image, -5, reshape([5, 6, 7], 1, 1, 1, 3)) .- 1) ./ 2
    values, labels = Medvox.Stitcher(grid, 3; blend = :monai), Medvox.Stitcher(grid, 3; output = :labels)
    @test_throws "has size (4, 3, 4, 2, 1)" Medvox.add!(values, put(zeros(Float32, 4, 3, 4, 2, 1)))
    for (_, batch) in Medvox.batches(grid, put(image), 5; scaling...)
        @test status(() -> Medvox.finish(values)) == :argument
        Medvox.add!(values, batch)
        Medvox.add!(labels, batch)
    end
    @test eltype(Medvox.finish(values)) == Float32 && Array(Medvox.finish(values)) == expected
    largest = dropdims(mapslices(argmax, expected; dims = 4); dims = 4) .- 1
    @test eltype(Medvox.finish(labels)) == UInt8 && Array(Medvox.finish(labels)) == largest
    @test Array(Medvox.argmax(put(expected))) == largest
    @test eltype(Medvox.extract(grid, put(image); dtype = Float16)) == Float16
    @test_throws "divide" Medvox.extract(grid, put(image); divide = 0)
    @test_throws "cannot be stored" serialize(IOBuffer(), values)
end

@testset "sampling: $put" for put in BACKENDS
    labels = zeros(UInt8, 8, 9)
    labels[2, 9], labels[5, 5] = 1, 2
    grid = Medvox.grid_sample(put(labels), 4, 2; weights = [1 => 3], seed = 1)
    @test grid.centres == fill(CartesianIndex(2, 9), 2) && grid.locations == fill(CartesianIndex(1, 6), 2)
    buffer = IOBuffer()
    serialize(buffer, grid)
    again = deserialize(seekstart(buffer))
    @test (again.centres, again.locations) == (grid.centres, grid.locations)
    @test Grid(4, 2).centres === nothing
    @test status(() -> Medvox.grid_sample(put(labels), 4, 2; weights = Dict(7 => 1))) == :argument
end

@testset "clean-up: $put" for put in BACKENDS
    map = UInt8[1 1 1 0 1; 1 0 1 0 0; 1 1 1 0 2]
    @test Array(Medvox.keep_largest(put(map))) == [1 1 1 0 0; 1 0 1 0 0; 1 1 1 0 2]
    @test Array(Medvox.remove_small(put(map), 2; labels = 2)) == [1 1 1 0 1; 1 0 1 0 0; 1 1 1 0 0]
    @test sum(Array(Medvox.remove_small(put(map); min_volume = 7, spacing = (2, 3)))) == 8
    same = put(copy(map))
    @test Medvox.fill_holes!(same, same) === same && Array(same) == [1 1 1 0 1; 1 1 1 0 0; 1 1 1 0 2]
    @test_throws "min_voxels or min_volume" Medvox.remove_small(put(map))
end
