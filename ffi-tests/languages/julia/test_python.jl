# The same logical arrays, column-major here and row-major in Python, give the same tables but for the index base.

const ONE_MORE = ("channel", "axis", "start", "centroid", "index", "worst_pred", "worst_ref")

volumes, spacing = cat(rand(0x00:0x02, 7, 6, 5, 2), rand(UInt8, 7, 6, 5, 2); dims = 4), (0.7, 1.3, 2.9)
pred, ref, image = volumes[:, :, :, 1], volumes[:, :, :, 2], volumes[:, :, :, 3:4]
case = Medvox.case_stats(image, ref, spacing; components = true, histogram_bins = 3)
starts = Medvox.select(Grid(size(ref), 3; max_offset = 2, seed = 5); count = 4, order = :random, seed = 6).locations

function ours(name)
    name == "points" && return Medvox.surface_points(pred, ref, spacing; labels = 1, convention = :deepmind)
    name == "components" && return Medvox.components(ref; connectivity = 6)
    name == "morphological" && return Medvox.morphological_table(pred, ref)
    name == "grid" && return Table(("start_$axis" => getindex.(starts, axis) for axis in 1:3)...)
    startswith(name, "case_") && return getproperty(case, Symbol(chopprefix(name, "case_")))
    startswith(name, "summary_") && return getproperty(Summary([case]), Symbol(chopprefix(name, "summary_")))
    return Medvox.compare(pred, ref, spacing; tolerance = 1, convention = name)
end

tables = Dict{String,Table}()
peer = pipeline(`python $(joinpath(@__DIR__, "python_peer.py"))`; stdin = IOBuffer(vec(volumes)))
lines = readlines(peer)
for line in lines
    name, column, texts... = String.(split(line))
    stem, axis = match(r"^(.*?)(?:_(\d))?$", column)
    values = get!(() -> ours(name), tables, name)[axis === nothing ? stem : "$(stem)_$(parse(Int, axis) + 1)"]
    theirs = eltype(values) == String ? texts : parse.(eltype(values), texts) .+ (stem in ONE_MORE)
    @testset let name = name, column = column
        @test isequal(values, theirs) || eltype(values) == Float64 && isapprox(values, theirs; rtol = 1e-12, nans = true)
    end
end
@test length(tables) == 17 && length(lines) == sum(table -> length(keys(table)), values(tables))
