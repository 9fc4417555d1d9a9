const DECLARED = filter(startswith("medvox_"), string.(names(Medvox.C; all = true)))
const STRUCTS = filter(x -> x isa DataType && isconcretetype(x), Any[getfield(Medvox.C, Symbol(n)) for n in DECLARED])
const HEADER = joinpath(ROOT, "include", "medvox.h")

@testset "every export and every field is used" begin
    files = filter(!endswith("abi.jl"), readdir(dirname(pathof(Medvox)); join = true))
    code = replace(join(map(file -> read(file, String), files)), r"\"\"\".*?\"\"\""s => "", r"#.*" => "")
    words = Set(String[word.match for word in eachmatch(r"\w+", code)])
    exports = String[found[1] for found in eachmatch(r"\b(medvox_\w+)\((?!\*)", read(HEADER, String))]
    @test length(exports) > 50
    @test setdiff(exports, DECLARED) == []
    @test [name for name in exports if isdisjoint(words, (name, name * "_with"))] == []
    fields = String[string(field) for T in STRUCTS if hasfield(T, :struct_size) for field in fieldnames(T)]
    @test setdiff(fields, words) == ["reserved"]
end

@testset "the C compiler agrees on every struct's size and offsets" begin
    claims = String[]
    for T in STRUCTS
        push!(claims, "sizeof($(nameof(T))) == $(sizeof(T))")
        for (i, field) in enumerate(fieldnames(T))
            push!(claims, "offsetof($(nameof(T)), $field) == $(fieldoffset(T, i))")
        end
    end
    source = join(String["_Static_assert($claim, \"$claim\");\n" for claim in claims])
    @test length(STRUCTS) == count(r"typedef struct \w+ \{", read(HEADER, String))
    @test success(pipeline(`cc -std=c11 -fsyntax-only -include $HEADER -x c -`; stdin = IOBuffer(source), stderr))
end

@testset "the library" begin
    @test Medvox.version() == pkgversion(Medvox)
    @test_throws r"is missing.*set MEDVOX_LIBRARY" Medvox.open_library(joinpath(ROOT, "no-such-library.so"))
    @test_throws "or no libmedvox" Medvox.open_library("libm.so.6")
end

@testset "public names have docstrings" begin
    documented = Symbol[binding.var for binding in keys(Docs.meta(Medvox))]
    @test setdiff(Medvox.PUBLIC, documented) == []
end
