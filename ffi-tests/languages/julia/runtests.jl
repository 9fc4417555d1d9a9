# Runs the named test files, or all of them. `make test-julia` sets up the library, the stand-in driver and Python.

using Medvox, Random, Test
using Medvox: DeviceArray, Grid, Summary, Table

const ROOT = dirname(dirname(dirname(@__DIR__)))
const HAS_GPU = length(Medvox.devices()) > 1
HAS_GPU || get(ENV, "MEDVOX_REQUIRE_GPU", "") != "1" || error("MEDVOX_REQUIRE_GPU is set, but there is no GPU")

# Each puts an array where a back end reads it. `Array` brings it back.
const BACKENDS = HAS_GPU ? Any[identity, DeviceArray] : Any[identity]

# The status that `f` fails with.
function status(f)
    try
        f()
    catch failure
        failure isa Medvox.Error || rethrow()
        return failure.status
    end
    return :ok
end

axis_values(row, name, axes) = ntuple(axis -> row[Symbol(name, "_", axis)], axes)

include("oracle.jl")

const FILES = [
    "abi", "arrays", "compare", "stats", "patches", "inference", "tables", "device", "storage", "cuda_extension",
    "python", "docs",
]
@testset "Medvox" verbose = true begin
    @testset "$name" for name in (isempty(ARGS) ? FILES : ARGS)
        Random.seed!(1)
        include("test_$name.jl")
    end
    isempty(ARGS) && include("../../abi/test_release.jl")
end
