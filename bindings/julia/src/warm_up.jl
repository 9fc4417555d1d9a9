# Runs each job once while the package is precompiled, so that a caller's first call finds its code compiled.

function warm_up_calls(T, dims)
    labels, image, spacing = ones(T, dims), ones(Float32, dims), map(_ -> 1.0, dims)
    grid() = Grid(dims, 2; overlap = 0.5)
    return [
        () -> compare(labels, labels, spacing),
        () -> compare(labels, labels, spacing; tolerance = 1, labels = [1], percentiles = [95], convention = :deepmind),
        () -> compare(labels, labels, [spacing...]; tolerance = 1.0),
        () -> label_stats(image, labels, spacing),
        () -> Summary([case_stats(image, labels, spacing)]).labels,
        () -> case_stats(image, labels, spacing).labels,
        () -> components(labels),
        () -> distance_transform(labels, spacing),
        () -> stitch(grid(), extract(grid(), image)),
        () -> select(grid(), score(grid(), image); order = :highest),
        () -> pad(image, 1),
    ]
end

function warm_up()
    for dims in ((4, 4, 4), (4, 4)), T in (UInt8, Bool, Int16, Int32, Int64), call in warm_up_calls(T, dims)
        try
            Base.invokelatest(call)
        catch failure
            failure isa Error || rethrow()
        end
    end
    # Without a library, no call gets as far as these.
    precompile(copy_table, (Handle{C.medvox_table},))
    foreach(T -> lend_fields(T, Dict{Symbol,Any}()), keys(OPTIONS))
    # No pointer may be stored with the package.
    foreach(finalize, values(CONTEXTS))
    empty!(CONTEXTS)
    LIBRARY[] = C_NULL
end

if ccall(:jl_generating_output, Cint, ()) == 1
    # Also keeps what is compiled of Base's methods, which are reached by dynamic dispatch.
    VERSION >= v"1.12" && ccall(:jl_tag_newly_inferred_enable, Cvoid, ())
    warm_up()
    VERSION >= v"1.12" && ccall(:jl_tag_newly_inferred_disable, Cvoid, ())
end
