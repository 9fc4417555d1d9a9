# The processor time of each main function on 8 x 8 x 8 voxels: of its first call in a fresh process, and the
# median of later ones.
# `make bench-julia` runs it. Name one function, an element type and 2 or 3 axes to time only that.

const CALLS = [
    "compare" => "Medvox.compare(labels, other, spacing)",
    "compare_options" => "Medvox.compare(labels, other, spacing; tolerance = 1, labels = [1, 2], convention = :deepmind)",
    "label_stats" => "Medvox.label_stats(image, labels, spacing)",
    "case_stats" => "Medvox.case_stats(image, labels, spacing).labels",
    "components" => "Medvox.components(labels)",
    "distance_transform" => "Medvox.distance_transform(labels, spacing)",
    "extract" => "Medvox.extract(Medvox.Grid(size(image), 4), image)",
    "stitch" => "Medvox.stitch(Medvox.Grid(size(image), 8), patches)",
    "pad" => "Medvox.pad(image, 1)",
]

# The call stands in a function, so its first time includes all that Julia infers and compiles for a caller.
program(call, type, axes) = """
    using Medvox
    seconds() = ccall(:clock, Clong, ()) / (Sys.iswindows() ? 1e3 : 1e6)
    dims, spacing = ntuple(_ -> 8, $axes), ntuple(_ -> 0.8, $axes)
    labels, other = (rand($type.(0:1), dims) for _ in 1:2)
    image, patches = rand(Float32, dims), rand(Float32, dims..., 1)
    call(labels, other, image, patches, spacing) = $call
    function milliseconds()
        start = seconds()
        Base.invokelatest(call, labels, other, image, patches, spacing)
        return 1000 * (seconds() - start)
    end
    first = milliseconds()
    median = sort([milliseconds() for _ in 1:201])[101]
    print("first ", round(Int, first), " ms, later ", round(median; digits = 2), " ms")
    """

const JULIA = `$(Base.julia_cmd()) --startup-file=no --project=$(Base.active_project())`

run(`$JULIA -e "using Medvox"`)
for (name, call) in CALLS
    isempty(ARGS) || name == ARGS[1] || continue
    source = program(call, get(ARGS, 2, "UInt8"), get(ARGS, 3, "3"))
    println(rpad(name, 20), read(`$JULIA -e $source`, String))
end
