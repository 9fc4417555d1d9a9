@testset "strided arrays are read and written in place" begin
    parent = rand(UInt8(0):UInt8(2), 6, 8, 5)
    permuted = PermutedDimsArray(parent, (3, 1, 2))
    for labels in Any[parent, view(parent, 2:5, 8:-2:1, :), view(parent, :, 3, :), permuted, view(permuted, 5:-1:2, :, 2:7)]
        @test Medvox.input("labels", labels, ndims(labels)).lent.value[].data == pointer(labels)
        @test Medvox.components(labels) == Medvox.components(Array(labels))
    end
    canvas = fill(-1.0, 5, 12, 8)
    Medvox.distance_transform!(PermutedDimsArray(view(canvas, :, 12:-2:1, :), (2, 3, 1)), parent)
    @test permutedims(canvas[:, 12:-2:1, :], (2, 3, 1)) == Medvox.distance_transform(parent)
    @test all(==(-1), canvas[:, 1:2:11, :])
end

@testset "other arrays are copied as inputs and refused as outputs" begin
    labels = rand(0:2, 5, 4)
    for array in Any[labels .> 0, view(labels .> 0, 1:3, :), view(labels, [3, 1, 2], :), reshape(1:6, 2, 3), labels']
        @test Medvox.components(array) == Medvox.components(Array(array))
    end
    @test status(() -> Medvox.distance_transform!(view(zeros(5, 4), [5, 4, 3, 2, 1], :), labels)) == :layout
end

@testset "element types" begin
    for T in (Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64, Float16, Float32, Float64)
        lowest = T <: Unsigned ? 200 : -3
        @test Medvox.components(T[lowest 0; 0 7]).label == [lowest, 7]
    end
    @test status(() -> Medvox.components(zeros(ComplexF32, 2, 2))) == :type
    @test status(() -> Medvox.components(Any[1 2; 3 4])) == :type
    @test length(Medvox.components(zeros(UInt8, 0, 3))) == 0
end

@testset "errors carry the status and the message" begin
    labels = [1 0; 0 1]
    @test_throws r"^Medvox.Error\(:spacing\): .*-2" Medvox.compare(labels, labels, (1, -2))
    @test status(() -> Medvox.compare(labels, labels, (1, 1, 1))) == :spacing
    @test status(() -> Medvox.compare(labels, labels / 2, 1)) == :label
    @test status(() -> Medvox.compare(labels, [1 0], 1)) == :shape
    @test status(() -> Medvox.components([1, 0])) == :shape
    @test status(() -> Medvox.components(labels; ignore = typemax(UInt64))) == :overflow
    @test status(() -> Medvox.components(labels; ignore = 0.5)) == :argument
    @test status(() -> Medvox.components(labels; device = "gpu")) == :argument
    @test_throws "must be one of :chessboard, :euclidean, :taxicab" Medvox.compare(labels, labels, 1; metric = :l2)
    @test_throws MethodError Medvox.compare(labels, labels, 1; tolerence = 1)
end

@testset "progress" begin
    labels, shares = rand(0:2, 9, 8, 7), Float64[]
    expected = Medvox.compare(labels, reverse(labels), 1; labels = 1:2, threads = 1)
    # The options and the copy of the BitArray are reachable only through the call.
    collecting = share -> (push!(shares, share); GC.gc(false); yield())
    @test Medvox.compare(labels, reverse(labels), 1; labels = 1:2, progress = collecting) == expected
    @test !isempty(shares) && issorted(shares) && 0 <= shares[1] && shares[end] <= 1
    @test Medvox.components(labels .> 0; progress = collecting) == Medvox.components(Array(labels .> 0))
    @test_throws DomainError Medvox.compare(labels, labels, 1; progress = share -> throw(DomainError(share)))
end

@testset "handles" begin
    grid = Grid((4, 4), 2)
    twin = deepcopy(grid)
    @test twin.handle === grid.handle
    finalize(grid.handle)
    @test status(() -> Medvox.extract!(zeros(2, 2, 0), twin, zeros(4, 4))) == :null_pointer
end
