# Finds libmedvox at the first call, so that a package that depends on this one precompiles without it.

"""
    Error

What a failed call throws. `status` names the C status, such as `:shape`, `:spacing` or `:no_gpu`, and `message` says
what was wrong.
"""
struct Error <: Exception
    status::Symbol
    message::String
end

Base.showerror(io::IO, error::Error) = print(io, "Medvox.Error(:", error.status, "): ", error.message)

refuse(message, status = :argument) = throw(Error(status, message))

const LIBRARY = Ref(C_NULL)

const LIBRARY_FILE = Sys.iswindows() ? "medvox.dll" : Sys.isapple() ? "libmedvox.dylib" : "libmedvox.so.1"

in_archive(folder) = joinpath(folder, Sys.iswindows() ? "bin" : "lib", LIBRARY_FILE)

# What MEDVOX_LIBRARY names, else the library of the archive that this package lies in, else the system's.
function library_path()
    named = get(ENV, "MEDVOX_LIBRARY", "")
    isempty(named) || return isdir(named) ? in_archive(named) : named
    packaged = in_archive(normpath(something(pkgdir(@__MODULE__), ""), "..", "..", ".."))
    return isfile(packaged) ? packaged : LIBRARY_FILE
end

function open_library(path)
    advice = "Unpack this release's archive for $(Sys.KERNEL) on $(Sys.ARCH), and set MEDVOX_LIBRARY to its folder."
    library = try
        Libdl.dlopen(path)
    catch failure
        failure isa ErrorException || rethrow()
        problem = isfile(path) ? "is damaged, or was built for another machine" : "is missing"
        refuse("$path $problem. $advice\n$(failure.msg)", :library)
    end
    reports = Libdl.dlsym(library, :medvox_abi_version; throw_error = false)
    if reports === nothing || abi_version(reports) < C.MEDVOX_ABI_VERSION
        refuse("$path is too old, or no libmedvox: this package needs ABI $(C.MEDVOX_ABI_VERSION). $advice", :library)
    end
    return library
end

abi_version(reports::Ptr{Cvoid}) = ccall(reports, UInt32, ())

function entry_point(name::Symbol)
    LIBRARY[] == C_NULL && (LIBRARY[] = open_library(library_path()))
    return Libdl.dlsym(LIBRARY[], name)
end

"""
    version() -> VersionNumber

The release of the loaded library.
"""
version() = VersionNumber(unsafe_string(C.medvox_version()))

# Calls a function whose last parameter is the error, and throws its failure. `nothing` stands for NULL.
function checked(f, arguments...)
    given = Vector{Any}(undef, nfields(arguments) + 1)
    for position in 1:nfields(arguments)
        argument = getfield(arguments, position)
        given[position] = argument === nothing ? C_NULL : argument
    end
    error = Ref{C.medvox_error}()
    GC.@preserve error given begin
        given[end] = place = Base.unsafe_convert(Ptr{C.medvox_error}, error)
        status = f(given...)
        status == C.MEDVOX_OK && return nothing
        refuse(unsafe_string(Ptr{UInt8}(place)), Symbol(unsafe_string(C.medvox_status_name(status))))
    end
end
