@testset "locations" begin
    grid = Grid((5, 7), (3, 4))
    @test grid.locations == CartesianIndex.([(1, 1), (1, 5), (4, 1), (4, 5)])
    @test grid.valid[end] == CartesianIndices((1:2, 1:3))
    @test repr(grid) == "Medvox.Grid of 4 patches of (3, 4) in (5, 7)"
    @test Grid((5, 7), (3, 4); border = :shift).locations[end] == CartesianIndex(3, 4)
    @test Grid((9, 9), 4; overlap = (1, 0.5)).stride == (3, 2)
    @test Grid(9, 4; offset = 2).locations[1] == CartesianIndex(3)
    @test grid[[4, 1]].indices == [4, 1] && grid[[false, true, true, false]].indices == [2, 3]
    @test Medvox.grid_at((5, 7), 2, [CartesianIndex(0, 7), (2, 2)]).valid[1] == CartesianIndices((2:2, 1:1))
    @test isempty(Grid((2, 2), 3; border = :drop).locations)
    @test status(() -> grid[[0]]) == :argument
    chosen = Medvox.select(grid, [5, 1, 9, 7]; above = 1, below = 9, order = :highest, count = 3, fill_up = true)
    @test (chosen.indices, chosen.filler, chosen.stride) == ([4, 1, 0], [false, false, true], nothing)
end

@testset "against brute force: $put" for put in BACKENDS
    image = rand(Int16(0):Int16(9), 5, 4, 3, 2)
    grid = Grid((5, 4, 3), (3, 2, 2); stride = 2, offset = (-1, 0, 0), fill = -7)
    expected = stack([patch_at(image[:, :, :, c], at, grid.patch, -7) for c in 1:2, at in grid.locations])
    patches = Medvox.extract(grid, put(image))
    @test eltype(patches) == Int16 && Array(patches) == expected
    @test Array(Medvox.extract(grid, put(image[:, :, :, 2]), [3, 1])) == expected[:, :, :, 2, [3, 1]]
    @test Medvox.score(grid, put(image)) == vec(sum(expected; dims = 1:4))
    @test Medvox.score(grid, put(image), :foreground) ≈ vec(sum(expected .> 0; dims = 1:4)) / 24
    for (blend, T) in (:mean => Float32, :gaussian => Float32, :crop => Int16)
        whole = Array(Medvox.stitch(grid, patches; blend))
        @test eltype(whole) == T && whole == image
    end

    blended, written, firsts = put(zeros(size(image))), put(zero(image)), Int[]
    for (first, batch) in Medvox.batches(grid, put(image), 5)
        push!(firsts, first)
        Medvox.stitch!(blended, grid, batch; first)
        Medvox.write_back!(written, grid, batch; first)
    end
    @test firsts == [1, 6, 11] && Array(blended) == image && Array(written) == image
    @test_throws "has size (4, 5, 3)" Medvox.extract(grid, put(zeros(4, 5, 3)))
    @test_throws "first is 2" Medvox.write_back!(written, grid, patches; first = 2)

    small = [1 2 3; 4 5 6]
    @test Array(Medvox.pad(put(small), [(1, 0), (-1, 2)]; mode = :wrap)) == small[[2, 1, 2], [2, 3, 1, 2]]
    @test Array(Medvox.pad(put(UInt64[1]), (0, 1); fill = typemax(UInt64) - 1)) == [1, typemax(UInt64) - 1]
end

@test Medvox.pad([1.0, 2.0], 1; mode = :mean) == [1.5, 1, 2, 1.5]
@test status(() -> Medvox.pad([1, 2], -2)) == :shape
@test status(() -> Medvox.pad(UInt8[1], 1; fill = -1)) == :argument
