# The Julia package's public signatures, as lines of text. `julia signatures.jl` prints a release's record.
#
#   name NAME                        a public name
#   method SIGNATURE | KEYWORDS      a method of a public function, or one that the package adds to Base
#   default FUNCTION ARGUMENT VALUE  as written in the source, which is the only place that has it

module Signatures

using Medvox

const PUBLIC = filter(!=(:Medvox), names(Medvox))

keywords(method) = filter(name -> !endswith(name, "..."), string.(Base.kwarg_decl(method)))
written(type) = sprint(show, type; context = (:module => Core, :compact => false))
is_public(text) = all(found -> Symbol(found[1]) in PUBLIC, eachmatch(r"Medvox\.([\w!]+)", text))

function method_lines()
    functions = [getglobal(from, name) for from in (Medvox, Base) for name in names(from) if isdefined(from, name)]
    ours = [m for f in functions if f isa Union{Function,Type} for m in methods(f) if m.module === Medvox]
    filter(is_public, ["method $(written(m.sig)) | $(join(keywords(m), ' '))" for m in ours])
end

# An argument with a default is a `:kw` in the call that heads a definition.
function default_lines(code, lines = String[])
    code isa Expr || return lines
    if code.head in (:function, :(=))
        call = code.args[1]
        while Meta.isexpr(call, (:where, :(::)))
            call = call.args[1]
        end
        if Meta.isexpr(call, :call) && call.args[1] in PUBLIC
            for part in call.args[2:end], argument in (Meta.isexpr(part, :parameters) ? part.args : [part])
                Meta.isexpr(argument, :kw) || continue
                name, value = argument.args
                name = Meta.isexpr(name, :(::)) ? name.args[1] : name
                push!(lines, "default $(call.args[1]) $name $(value isa Union{Expr,Symbol} ? value : repr(value))")
            end
        end
    end
    foreach(part -> default_lines(part, lines), code.args)
    return lines
end

function defaults()
    files = [joinpath(folder, name) for (folder, _, names) in walkdir(dirname(pathof(Medvox))) for name in names]
    [line for file in files if endswith(file, ".jl") for line in default_lines(Meta.parseall(read(file, String)))]
end

record() = sort(unique([["name $name" for name in PUBLIC]; method_lines(); defaults()]))

function honoured(line, known_defaults)
    kind, rest = split(line, ' '; limit = 2)
    kind == "name" && return Symbol(rest) in PUBLIC && isdefined(Medvox, Symbol(rest))
    kind == "default" && return line in known_defaults
    text, wanted = split(rest, " |")
    is_public(text) || return false
    signature = Core.eval(@__MODULE__, Meta.parse(text))
    matches = Base._methods_by_ftype(signature, -1, Base.get_world_counter())
    any(m -> m.method.module === Medvox && signature <: m.method.sig && split(wanted) ⊆ keywords(m.method), matches)
end

"The lines of a record that today's package does not honour."
breaks(lines, known_defaults = defaults()) = filter(line -> !honoured(line, known_defaults), lines)

end

abspath(PROGRAM_FILE) == (@__FILE__) && foreach(line -> println(rstrip(line)), Signatures.record())
