# The extension for CUDA.jl, against a mock of that package whose arrays lie in the driver's memory.

push!(LOAD_PATH, joinpath(@__DIR__, "mock"))
using CUDA: CuArray

if length(Medvox.devices()) > 1
    let labels = rand(UInt8.(0:2), 6, 5, 4), on_gpu = CuArray{UInt8,3}(Medvox.DeviceArray(labels))
        @test Medvox.components(on_gpu) == Medvox.components(labels)
        padded = Medvox.pad(on_gpu, 1)
        @test padded isa CuArray && Array(padded.memory) == Medvox.pad(labels, 1)
    end
end
