# Runs cases.txt through the Julia package, on column-major arrays. Indices are printed as they come, from 1.

using Medvox

const WORDS = String.(split(replace(read(stdin, String), r"#.*" => "")))

word() = popfirst!(WORDS)
number(T = Float64) = parse(T, word())
numbers(T, count) = T[number(T) for _ in 1:count]
reversed(array) = permutedims(array, ndims(array):-1:1)
flat(voxels) = Int[index for voxel in voxels for index in Tuple(voxel)]
columns(table) = Pair[key => table[key] for key in keys(table)]

function read_scene()
    axes = number(Int)
    shape, spacing = numbers(Int, axes), numbers(Float64, axes)
    volume(T) = reversed(reshape(numbers(T, prod(shape)), reverse(shape)...))
    return volume(UInt8), volume(UInt8), volume(Float32), spacing
end

function patch_and_stitch(image)
    axes = ndims(image)
    border, pad, fill, blend = word(), word(), number(), word()
    patch, stride, offset = numbers(Int, axes), numbers(Int, axes), numbers(Int, axes)
    grid = Medvox.Grid(size(image), patch; stride, offset, border, pad, fill)
    patches = Medvox.extract(grid, image)
    raised = patches .+ reshape(0:length(grid)-1, ones(Int, axes)..., :)
    return Pair[
        :locations => flat(grid.locations),
        :patches => permutedims(patches, (axes + 1, 1:axes...)),
        :stitched => Medvox.stitch(grid, raised; blend),
    ]
end

function run_case(operation, pred, ref, image, spacing)
    out = similar(ref, Int32)
    if operation == "compare"
        options = (convention = word(), metric = word(), percentiles = number(), tolerance = number())
        return columns(Medvox.compare(pred, ref, spacing; options...))
    elseif operation == "overlaps"
        return columns(Medvox.overlaps(pred, ref; ignore = [number(Int)]))
    elseif operation == "lesions"
        options = (matching = word(), threshold = number(), tolerance = number())
        return columns(Medvox.compare_lesions(pred, ref, spacing; options...)[Symbol(word())])
    elseif operation == "label_stats"
        return columns(Medvox.label_stats(image, ref, spacing; percentiles = number(), ignore = number(Int)))
    elseif operation == "defaults"
        f, first = word() == "compare" ? (Medvox.compare, pred) : (Medvox.label_stats, image)
        return columns(f(first, ref, spacing))
    elseif operation == "morphological"
        table = Medvox.morphological_table!(out, pred, ref; label = number(Int), percent = number())
        return push!(columns(table), :map => out)
    elseif operation == "components"
        return push!(columns(Medvox.components!(out, ref; connectivity = number(Int), spacing)), :map => out)
    elseif operation == "transform"
        options = (label = number(Int), metric = word(), to_mask = number(Bool))
        return Pair[:map => Medvox.distance_transform(ref, spacing; options...)]
    elseif operation == "shapes"
        return columns(Medvox.label_shapes(ref, spacing; diameter = true))
    elseif operation == "clean_up"
        rules = (largest = (Medvox.keep_largest,), small = (Medvox.remove_small, 3), holes = (Medvox.fill_holes,))
        f, more... = rules[Symbol(word())]
        return Pair[:map => f(ref, more...; connectivity = number(Int))]
    elseif operation == "windows"
        return Pair[:locations => flat(Medvox.grid_windows(size(ref), numbers(Int, ndims(ref))).locations)]
    elseif operation == "sample"
        seed = number(Int)
        grid = Medvox.grid_sample(ref, numbers(Int, ndims(ref)), 5; seed)
        return Pair[:centres => flat(grid.centres), :locations => flat(grid.locations)]
    elseif operation == "grid"
        return patch_and_stitch(image)
    end
    error("unknown operation $operation")
end

# A Float32's own shortest digits would be read back as another Float64.
text(value) = string(value isa Float32 ? Float64(value) : value)

while !isempty(WORDS)
    operation = word()
    if operation == "scene"
        global scene = read_scene()
    else
        name = word()
        for (key, values) in run_case(operation, scene...)
            println(name, " ", key, " ", join(map(text, reversed(values)), " "))
        end
    end
end
